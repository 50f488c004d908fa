#include "base/temp_file_set.hpp"

#include <format>
#include <map>
#include <mutex>
#include <random>

#include "base/platform/platform.hpp"
#include "relief/error.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

fs::path get_lock_path(fs::path stem) {
    return stem += ".lock";
}

void remove_orphaned_files(const fs::path& stem) {
    std::error_code error_code;
    for (const fs::directory_entry& entry : fs::directory_iterator(stem.parent_path(), error_code)) {
        const std::string name = entry.path().filename().string();
        if (name.starts_with(stem.filename().string() + '-') && name.ends_with(".part")) fs::remove(entry, error_code);
    }
}

}  // namespace

std::shared_ptr<const TempFileSet> TempFileSet::get_shared(const fs::path& directory) {
    static std::mutex mutex;
    static std::map<fs::path, std::weak_ptr<const TempFileSet>> active_sets;
    const std::scoped_lock lock(mutex);
    std::erase_if(active_sets, [](const auto& entry) { return entry.second.expired(); });
    const fs::path absolute_path = fs::absolute(directory / ".");
    std::shared_ptr<const TempFileSet> file_set = active_sets[absolute_path].lock();
    if (!file_set) active_sets[absolute_path] = file_set = std::make_shared<const TempFileSet>(absolute_path);
    return file_set;
}

TempFileSet::TempFileSet(const fs::path& directory) : stem_(directory / ".relief") {
    try {
        for (int index = 0;; ++index) {
            const fs::path stem = directory / std::format(".relief-{}", index);
            std::error_code error_code;
            const bool has_lock_file = fs::exists(get_lock_path(stem), error_code);
            if (lock_ && !has_lock_file) return;
            std::shared_ptr<void> lock = try_lock_file(get_lock_path(stem));
            if (!lock) continue;
            if (has_lock_file) remove_orphaned_files(stem);
            if (lock_) {
                fs::remove(get_lock_path(stem), error_code);
            } else {
                lock_ = std::move(lock);
                stem_ = stem;
            }
        }
    } catch (const Error&) {
        return;  // the directory is not writable, which the write itself reports
    }
}

TempFileSet::~TempFileSet() {
    std::error_code error_code;
    if (lock_) fs::remove(get_lock_path(stem_), error_code);
}

fs::path TempFileSet::make_path() const {
    std::random_device random;
    return std::format("{}-{:08x}{:08x}.part", stem_.string(), random(), random());
}

}  // namespace relief

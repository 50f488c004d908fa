#include "base/files.hpp"

#include <cerrno>
#include <format>
#include <fstream>
#include <ranges>
#include <system_error>

#include "base/parallel.hpp"
#include "base/platform/platform.hpp"
#include "base/temp_file_set.hpp"
#include "relief/error.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

fs::path get_canonical_path(const fs::path& path) {
    std::error_code error_code;
    // The first pass only normalizes the part that does not exist; "missing/../link" needs the second.
    return fs::weakly_canonical(fs::weakly_canonical(fs::absolute(path, error_code), error_code), error_code);
}

}  // namespace

std::string get_errno_message() {
    return std::generic_category().message(errno);
}

std::string read_file(const fs::path& path) {
    std::error_code error_code;
    const std::uintmax_t size = fs::file_size(path, error_code);
    if (error_code) throw Error(path, "cannot read: " + error_code.message());
    std::ifstream file(path, std::ios::binary);
    std::string bytes(size, '\0');
    if (!file.read(bytes.data(), std::ssize(bytes))) throw Error(path, "cannot read: " + get_errno_message());
    return bytes;
}

InputFiles::InputFiles(const std::set<fs::path>& paths)
    : canonical_paths_(paths | std::views::transform(get_canonical_path) | std::ranges::to<std::set>()) {}

bool InputFiles::contains(const fs::path& path) const {
    if (canonical_paths_.empty()) return false;
    const fs::path canonical_path = get_canonical_path(path);
    std::error_code error_code;
    return canonical_paths_.contains(canonical_path) && fs::exists(canonical_path, error_code);
}

void InputFiles::check_output(const fs::path& output) const {
    if (contains(output)) throw Error(output, "is also an input, and would be overwritten; choose another output");
}

void check_not_overwriting(const fs::path& input, const fs::path& output) {
    InputFiles(std::set{input}).check_output(output);
}

CreatedDirectories::~CreatedDirectories() {
    std::error_code error_code;
    for (const fs::path& directory : directories_ | std::views::reverse) fs::remove(directory, error_code);
}

void CreatedDirectories::create(const fs::path& directory, const fs::path& output) {
    std::error_code error_code;
    if (directory.empty() || fs::is_directory(directory, error_code)) return;
    create(directory.parent_path(), output);
    if (fs::create_directory(directory, error_code)) directories_.push_back(directory);
    // A concurrent writer that failed may have removed the parent that it created.
    if (error_code == std::errc::no_such_file_or_directory && directory.has_parent_path() &&
        !fs::exists(fs::symlink_status(directory.parent_path()))) {
        return create(directory, output);
    }
    if (error_code) {
        throw Error(output,
                    std::format("cannot create the directory {}: {}", directory.string(), error_code.message()));
    }
}

StagedFiles::~StagedFiles() {
    std::error_code error_code;
    for (const Rename& rename : renames_) fs::remove(rename.temporary, error_code);
}

fs::path StagedFiles::stage(const fs::path& output) {
    std::error_code error_code;
    const fs::file_status status = fs::status(output, error_code);
    if (fs::exists(status) && !fs::is_regular_file(status)) throw Error(output, "cannot write: it is not a file");
    if (is_read_only(output)) throw Error(output, "cannot write: the file is read-only");

    const std::scoped_lock lock(mutex_);
    created_directories_.create(output.parent_path(), output);
    const std::shared_ptr<const TempFileSet> owner = TempFileSet::get_shared(output.parent_path());
    const fs::path temporary = owner->make_path();
    if (!std::ofstream(temporary, std::ios::binary)) throw Error(output, "cannot write: " + get_errno_message());
    renames_.push_back({temporary, output, owner});
    // Before any data is written, so that a private file's contents are never readable by others.
    copy_permissions(output, temporary);
    return temporary;
}

void StagedFiles::write(const fs::path& output, std::string_view bytes) {
    std::ofstream file(stage(output), std::ios::binary);
    file << bytes;
    file.close();
    if (!file) throw Error(output, "cannot write: " + get_errno_message());
}

void StagedFiles::discard(const fs::path& output) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(renames_, [&](const Rename& rename) {
        std::error_code error_code;
        return rename.output == output && fs::remove(rename.temporary, error_code);
    });
}

void StagedFiles::commit() {
    const std::scoped_lock lock(mutex_);
    const auto check = [](const Rename& rename, const std::error_code& error_code) {
        if (error_code) throw Error(rename.output, "cannot write: " + error_code.message());
    };
    if (durability_ == Durability::synced) {
        parallel_each(static_cast<int>(renames_.size()),
                      [&](int index) { check(renames_[index], sync_file(renames_[index].temporary)); });
    }
    for (const Rename& rename : renames_) {
        std::error_code error_code;
        fs::rename(rename.temporary, rename.output, error_code);
        check(rename, error_code);
    }
    renames_.clear();
}

void write_file(const fs::path& output, std::string_view bytes, Durability durability) {
    StagedFiles files(durability);
    files.write(output, bytes);
    files.commit();
}

}  // namespace relief

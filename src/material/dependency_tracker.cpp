#include "material/dependency_tracker.hpp"

#include <format>

#include "base/files.hpp"
#include "relief/error.hpp"

namespace relief {
namespace fs = std::filesystem;

void DependencyTracker::add_dependency(const fs::path& file) {
    const FileStat stamp = stat_file(file);
    const std::scoped_lock lock(mutex_);
    files_.emplace(file, stamp);
}

void DependencyTracker::require_file(const fs::path& file, const SourceLocation& referenced_from) {
    add_dependency(file);
    std::error_code error_code;
    if (fs::exists(file, error_code)) return;
    if (referenced_from.file.empty()) SourceLocation{file}.fail("cannot read: No such file or directory");
    referenced_from.fail(std::format("cannot read {}: No such file or directory", file.string()));
}

std::string DependencyTracker::read(const fs::path& file, const SourceLocation& referenced_from) {
    require_file(file, referenced_from);
    return read_file(file);
}

TomlValue DependencyTracker::read_toml(const fs::path& file, const SourceLocation& referenced_from) {
    constexpr int max_mebibytes = 64;
    if (stat_file(file).size > max_mebibytes << 20)
        SourceLocation{file}.fail(std::format("is larger than {} MiB", max_mebibytes));
    return TomlValue::parse(read(file, referenced_from), file);
}

std::shared_ptr<const std::string> DependencyTracker::read(const MapEntry& map, std::size_t face) {
    return map.embedded_data ? map.embedded_data
                             : std::make_shared<const std::string>(read(map.files.at(face), map.location));
}

TomlFileLoader DependencyTracker::make_toml_loader() {
    return [this](const fs::path& file, const SourceLocation& referenced_from) {
        return read_toml(file, referenced_from);
    };
}

void DependencyTracker::add_warning(const fs::path& file, const std::string& message) {
    const std::scoped_lock lock(mutex_);
    warnings_.insert(std::format("{}: {}", file.string(), message));
}

bool is_valid_toml(const std::string& text) {
    try {
        TomlValue::parse(text, {});
        return true;
    } catch (const Error&) {
        return false;
    }
}

fs::path get_parent_directory(const fs::path& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

bool has_toml_extension(const fs::path& file) {
    return to_lower(file.extension().string()) == ".toml";
}

}  // namespace relief

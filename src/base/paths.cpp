#include "base/paths.hpp"

#include <algorithm>
#include <format>

#include "base/names.hpp"
#include "relief/error.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

fs::path find_case_insensitive(const fs::path& directory, const fs::path& name) {
    std::error_code error_code;
    if (fs::exists(directory / name, error_code)) return name;
    const std::string lowercase_name = to_lower(name.string());
    fs::path found;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory.empty() ? "." : directory, error_code)) {
        const fs::path candidate = entry.path().filename();
        if (to_lower(candidate.string()) != lowercase_name) continue;
        if (!found.empty()) {
            throw Error(directory / name, std::format("could mean {} or {}, which differ only in letter case",
                                                      found.string(), candidate.string()));
        }
        found = candidate;
    }
    return found.empty() ? name : found;
}

}  // namespace

fs::path resolve_path(const fs::path& directory, std::string_view input) {
    std::string normalized(input);
    std::ranges::replace(normalized, '\\', '/');
    fs::path resolved = directory;
    for (const fs::path& component : fs::path(normalized).lexically_normal()) {
        if (component != "." && !component.empty()) resolved /= find_case_insensitive(resolved, component);
    }
    return resolved.empty() ? "." : resolved;
}

bool is_within(const fs::path& path, const fs::path& directory) {
    const fs::path relative_path = path.lexically_normal().lexically_relative(directory);
    return !relative_path.empty() && *relative_path.begin() != "..";
}

fs::path make_unused_path(const fs::path& stem, const std::string& suffix,
                          const std::function<bool(const fs::path&)>& is_replaceable) {
    std::error_code error_code;
    for (int number = 1;; ++number) {
        fs::path path = stem.string() + (number > 1 ? "-" + std::to_string(number) : "") + suffix;
        if (!fs::exists(fs::symlink_status(path, error_code)) || (is_replaceable && is_replaceable(path))) return path;
    }
}

}  // namespace relief

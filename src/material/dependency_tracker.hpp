// Every asset step reads input files through a DependencyTracker, which records them as its dependencies.
#pragma once

#include <mutex>
#include <set>

#include "base/platform/platform.hpp"
#include "material/effect.hpp"
#include "material/toml_value.hpp"

namespace relief {

/// Thread safe.
class DependencyTracker {
public:
    /// Records a file that another library reads, a path that was only probed, or a directory that was listed.
    void add_dependency(const std::filesystem::path& file);

    /// Records `file`, and throws an Error at `referenced_from` if it does not exist.
    void require_file(const std::filesystem::path& file, const SourceLocation& referenced_from);

    std::string read(const std::filesystem::path& file, const SourceLocation& referenced_from);
    TomlValue read_toml(const std::filesystem::path& file, const SourceLocation& referenced_from);
    /// Returns the contents of map.files[face], or the map's embedded data.
    std::shared_ptr<const std::string> read(const MapEntry& map, std::size_t face = 0);

    [[nodiscard]] TomlFileLoader make_toml_loader();

    /// Records a non-fatal warning about `file`.
    void add_warning(const std::filesystem::path& file, const std::string& message);

    /// Each stamp was taken just before the file was first read. Call only while no step is running.
    [[nodiscard]] const std::map<std::filesystem::path, FileStat>& get_files() const { return files_; }
    [[nodiscard]] const std::set<std::string>& get_warnings() const { return warnings_; }

private:
    std::mutex mutex_;
    std::map<std::filesystem::path, FileStat> files_;
    std::set<std::string> warnings_;
};

bool has_toml_extension(const std::filesystem::path& file);

/// Whether `text` parses as TOML. The output of to_toml() does, unless it contains a name that is not UTF-8.
bool is_valid_toml(const std::string& text);

/// Returns "." if `file` has no parent path.
std::filesystem::path get_parent_directory(const std::filesystem::path& file);

}  // namespace relief

// Format-preserving TOML edits: comments, key order, whitespace and line endings are left unchanged.
#pragma once

#include "material/param.hpp"

namespace relief {

struct TomlEdit {
    std::string key;  ///< in the syntax of SourceLocation::key: "params.depth", "light[1].position"
    Param::Value value;
};

/// Replaces the value of each key, or inserts the key at the end of its table. Creates a missing table, or the next
/// element of an array of tables. Throws an Error that names `file` if a key cannot be set.
std::string edit_toml(std::string text, const std::filesystem::path& file, const std::vector<TomlEdit>& edits);

/// Applies `edits` to the current contents of `file` and writes it atomically. Preserves a symbolic link.
void save_edits(const std::filesystem::path& file, const std::vector<TomlEdit>& edits);

}  // namespace relief

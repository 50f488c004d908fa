#include "material/merge_toml.hpp"

#include <algorithm>

#include "material/edit_toml.hpp"
#include "material/toml_value.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

/// The values of a document that are not tables or arrays of tables, by key path.
using Leaves = std::map<std::string, TomlValue>;

void collect_leaves(const TomlValue& table, Leaves& leaves) {
    for (const auto& [name, value] : table.get_entries()) {
        const std::vector<TomlValue> elements = table.get_items(name);
        if (elements.empty() || !std::ranges::all_of(elements, &TomlValue::is_table)) {
            leaves.emplace(value.get_location().key, value);
            continue;
        }
        for (const TomlValue& element : elements) collect_leaves(element, leaves);
    }
}

Leaves parse_leaves(const std::string& text, const fs::path& file) {
    Leaves leaves;
    collect_leaves(TomlValue::parse(text, file), leaves);
    return leaves;
}

std::optional<Param::Value> find_value(const Leaves& leaves, const std::string& key) {
    const auto found = leaves.find(key);
    return found == leaves.end() ? std::nullopt : std::optional(found->second.to_param().value);
}

/// Removes a key-value pair with its line, or with one adjacent comma if it is in an inline table.
void erase_pair(std::string& text, TomlValue::ByteRange value) {
    const std::size_t separator = text.find_last_of("\n{,", value.begin);
    std::size_t begin = separator + 1;  // 0 for npos
    std::size_t end = value.end;
    if (begin == 0 || text[separator] == '\n') {
        end = std::min(text.find('\n', end), text.size() - 1) + 1;
    } else if (text[separator] == ',') {
        begin = separator;
    } else if (const std::size_t next = text.find_first_not_of(" \t", end); text[next] == ',') {
        end = next + 1;
    }
    text.erase(begin, end - begin);
}

}  // namespace

std::string merge_toml(const std::string& base, std::string edited, const std::string& generated, const fs::path& file,
                       const std::set<std::string>& preferred_keys) {
    const Leaves base_leaves = parse_leaves(base, file);
    const Leaves edited_leaves = parse_leaves(edited, file);
    const Leaves generated_leaves = parse_leaves(generated, file);

    std::vector<TomlEdit> edits;
    for (const auto& [key, value] : generated_leaves) {
        const std::optional<Param::Value> base_value = find_value(base_leaves, key);
        if (base_value == value.to_param().value) continue;
        // `color = "a.png"` and `color = { file = "a.png", filter = "nearest" }` name the same file.
        const std::string edited_key = edited_leaves.contains(key + ".file") ? key + ".file" : key;
        if (find_value(edited_leaves, edited_key) == base_value || preferred_keys.contains(key)) {
            edits.push_back({edited_key, value.to_param().value});
        }
    }
    for (const auto& [key, value] : base_leaves) {
        if (generated_leaves.contains(key) || find_value(edited_leaves, key) != value.to_param().value) continue;
        erase_pair(edited, parse_leaves(edited, file).at(key).get_byte_range());
    }
    return edit_toml(std::move(edited), file, edits);
}

MergeOptions make_toml_merge_options(const std::string& generated, const fs::path& file) {
    return {[=](const std::string& base, std::string edited) {
        return merge_toml(base, std::move(edited), generated, file);
    }};
}

}  // namespace relief

#include "material/edit_toml.hpp"

#include <algorithm>
#include <format>

#include "base/files.hpp"
#include "base/text.hpp"
#include "material/toml_writer.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

/// A value on the path from the root table to a key.
struct PathNode {
    TomlValue value;
    std::string name;  ///< quoted as required in a table header
};

/// Returns the longest prefix of the path to `key` that exists. Names may contain dots, so `key` is matched against
/// the existing names instead of being split.
std::vector<PathNode> find_key_path(const TomlValue& root, const std::string& key) {
    std::vector<PathNode> key_path{{root, ""}};
    while (key_path.back().value.is_table() && key_path.back().value.get_location().key != key) {
        const TomlValue table = key_path.back().value;
        std::optional<PathNode> next;
        const auto match_child = [&](const TomlValue& value, const std::string& name) {
            if ((key + ".").starts_with(value.get_location().key + ".")) next = {value, format_toml_key(name)};
        };
        for (const auto& [name, value] : table.get_entries()) {
            match_child(value, name);
            if (!value.is_array() || !key.starts_with(value.get_location().key + "[")) continue;
            for (const TomlValue& item : table.get_items(name)) match_child(item, name);
        }
        if (!next) break;
        key_path.push_back(*next);
    }
    return key_path;
}

class TomlEditor {
public:
    TomlEditor(std::string& text, const fs::path& file)
        : text_(text), file_(file), newline_(text.contains("\r\n") ? "\r\n" : "\n") {}

    void apply(const TomlEdit& edit) {
        const std::string value = to_toml(edit.value);
        const std::vector<PathNode> key_path = find_key_path(TomlValue::parse(text_, file_), edit.key);
        const TomlValue& last = key_path.back().value;
        if (last.get_location().key == edit.key && !last.is_table()) {
            if (last.to_param().value == edit.value) return;
            text_.replace(last.get_byte_range().begin, last.get_byte_range().end - last.get_byte_range().begin, value);
        } else if (last.is_table() && last.get_location().key != edit.key) {
            insert_key(key_path, edit.key.substr(key_path.size() == 1 ? 0 : last.get_location().key.size() + 1), value);
        }
        if (!verify_edit(edit)) throw Error(file_, std::format("{} cannot be set to {} in this file", edit.key, value));
    }

private:
    [[nodiscard]] bool verify_edit(const TomlEdit& edit) const {
        try {
            const Param found = find_key_path(TomlValue::parse(text_, file_), edit.key).back().value.to_param();
            return found.location.key == edit.key && found.value == edit.value;
        } catch (const Error&) {
            return false;
        }
    }

    /// Returns '{' for an inline table, '[' for a table with a header, and otherwise the start of a dotted key.
    [[nodiscard]] char get_opening_character(const TomlValue& value) const {
        return text_[value.get_byte_range().begin];
    }

    /// Returns the end offset of the last value in `table`, excluding subtables with their own headers; 0 if none.
    [[nodiscard]] std::size_t find_last_value_end(const TomlValue& table) const {
        std::size_t end = 0;
        for (const auto& [name, value] : table.get_entries()) {
            if (value.is_table() && get_opening_character(value) != '{') {
                if (get_opening_character(value) != '[') end = std::max(end, find_last_value_end(value));
            } else if (!value.is_array() || !has_table_headers(table.get_items(name))) {
                end = std::max(end, value.get_byte_range().end);
            }
        }
        return end;
    }

    [[nodiscard]] bool has_table_headers(const std::vector<TomlValue>& items) const {
        return !items.empty() && items[0].is_table() && get_opening_character(items[0]) == '[';
    }

    [[nodiscard]] bool is_implicit_table(const TomlValue& table) const {
        const auto shares_header = [&](const std::pair<std::string, TomlValue>& entry) {
            return entry.second.get_byte_range().begin == table.get_byte_range().begin;
        };
        return get_opening_character(table) == '[' && std::ranges::any_of(table.get_entries(), shares_header);
    }

    void insert_key(std::vector<PathNode> key_path, std::string key, const std::string& value) {
        // An implicit table, defined only by the headers of its subtables, has no text to insert into.
        while (key_path.size() > 1 && is_implicit_table(key_path.back().value)) {
            key.insert(0, key_path.back().name + ".");
            key_path.pop_back();
        }
        if (const std::size_t dot = key.find('.'); key_path.size() == 1 && dot != std::string::npos) {
            const std::size_t bracket = key.find('[');
            const std::string header =
                bracket < dot ? "[[" + key.substr(0, bracket) + "]]" : "[" + key.substr(0, dot) + "]";
            if (!text_.empty() && !text_.ends_with('\n')) text_ += newline_;
            text_ += std::format("{0}{1}{0}{2} = {3}{0}", newline_, header, key.substr(dot + 1), value);
            return;
        }
        std::size_t end = find_last_value_end(key_path.back().value);
        for (; key_path.size() > 1 && get_opening_character(key_path.back().value) != '{' &&
               get_opening_character(key_path.back().value) != '[';
             key_path.pop_back()) {
            key.insert(0, key_path.back().name + ".");
        }
        const TomlValue& table = key_path.back().value;
        const std::string assignment = key + " = " + value;
        if (key_path.size() > 1 && get_opening_character(table) == '{') {
            text_.insert(end == 0 ? table.get_byte_range().begin + 1 : end,
                         end == 0 ? " " + assignment + " " : ", " + assignment);
        } else if (key_path.size() == 1 && end == 0) {
            text_.insert(find_content_start(), assignment + newline_);
        } else {
            end = text_.find_first_of("\r\n", end == 0 ? table.get_byte_range().begin : end);
            text_.insert(std::min(end, text_.size()), newline_ + assignment);
        }
    }

    /// Returns the offset after the file's leading comments.
    [[nodiscard]] std::size_t find_content_start() const {
        std::size_t offset = get_bom_size(text_);
        while (text_[offset] == '#' && text_.find('\n', offset) != std::string::npos)
            offset = text_.find('\n', offset) + 1;
        return offset;
    }

    std::string& text_;
    const fs::path& file_;
    std::string newline_;
};

}  // namespace

std::string edit_toml(std::string text, const fs::path& file, const std::vector<TomlEdit>& edits) {
    TomlEditor editor(text, file);
    for (const TomlEdit& edit : edits) editor.apply(edit);
    return text;
}

void save_edits(const fs::path& file, const std::vector<TomlEdit>& edits) {
    const std::string old_text = read_file(file);
    const std::string new_text = edit_toml(old_text, file, edits);
    if (new_text != old_text) write_file(fs::canonical(file), new_text);
}

}  // namespace relief

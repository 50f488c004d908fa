#include "material/toml_value.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <toml++/toml.h>

#include "base/paths.hpp"
#include "base/text.hpp"
#include "relief/error.hpp"

namespace relief {
namespace fs = std::filesystem;

struct TomlValue::Document {
    fs::path file;
    std::string text;
    toml::table root;
    std::map<std::string, fs::path> paths;  ///< resolve_path() cache; many entities share a few files
};

namespace {

const toml::node& as_node(const void* node) {
    return *static_cast<const toml::node*>(node);
}

/// Replaces backslashes with slashes, so that "maps\normal.png" is a Windows path and contains no newline. Preserves
/// escaped quotes, escaped backslashes, line continuations and \uXXXX escapes.
std::string convert_backslashes(std::string_view source) {
    std::string text(source);
    for (std::size_t offset = text.find('\\'); offset != std::string::npos && offset + 1 < text.size();
         offset = text.find('\\', offset + 1)) {
        const char next = text[offset + 1];
        const bool is_unicode_escape =
            next == 'u' && text.find_first_not_of("0123456789abcdefABCDEF", offset + 2) >= offset + 6;
        if (next == '\\') {
            ++offset;
        } else if (next != '"' && next != '\n' && next != '\r' && !is_unicode_escape) {
            text[offset] = '/';
        }
    }
    return text;
}

/// Returns the offset of the final closing quote of the string that starts at `offset`.
std::size_t find_string_end(std::string_view text, std::size_t offset) {
    const char quote = text[offset];
    const std::string delimiter(text.substr(offset).starts_with(std::string(3, quote)) ? 3 : 1, quote);
    for (offset += delimiter.size(); offset < text.size() && !text.substr(offset).starts_with(delimiter); ++offset) {
        if (quote == '"' && text[offset] == '\\') ++offset;
    }
    return std::min(delimiter.size() == 1 ? offset + 1 : text.find_first_not_of(quote, offset), text.size()) - 1;
}

/// Prevents a stack overflow: toml++ limits the nesting of values, but recurses for each component of a dotted key.
void check_key_depth(std::string_view text, const fs::path& file) {
    constexpr int max_components = 32;
    int component_count = 1;
    for (std::size_t offset = 0; offset < text.size(); ++offset) {
        if (text[offset] == '#') offset = std::min(text.find('\n', offset), text.size() - 1);
        if (text[offset] == '\n' || text[offset] == '=' || text[offset] == ',') component_count = 1;
        const char character = text[offset];
        if (character == '"' || character == '\'') offset = find_string_end(text, offset);
        if (character != '.' || ++component_count <= max_components) continue;
        const auto line = static_cast<int>(std::ranges::count(text.substr(0, offset), '\n') + 1);
        throw Error(file, line, std::format("dotted key has more than {} components", max_components));
    }
}

bool append_numbers(const toml::node& node, std::vector<float>& numbers) {
    if (const toml::array* array = node.as_array()) {
        return std::all_of(array->begin(), array->end(),
                           [&](const toml::node& item) { return append_numbers(item, numbers); });
    }
    if (!node.is_number()) return false;
    numbers.push_back(node.is_integer() ? static_cast<float>(node.as_integer()->get())
                                        : static_cast<float>(node.as_floating_point()->get()));
    return true;
}

/// Converts to a byte offset. toml++ counts lines and code points from 1, after any byte order mark.
std::size_t to_byte_offset(std::string_view text, toml::source_position position) {
    std::size_t offset = get_bom_size(text);
    for (toml::source_index line = 1; line < position.line; ++line)
        offset = std::min(text.find('\n', offset), text.size() - 1) + 1;
    for (toml::source_index column = 1; column < position.column && offset < text.size(); ++column) {
        ++offset;
        while (offset < text.size() && (text[offset] & 0xC0) == 0x80) ++offset;
    }
    return offset;
}

const toml::table& as_checked_table(const void* node, const TomlValue& value) {
    if (!value.is_table()) value.get_location().fail(value.get_location().key + " must be a table");
    return *as_node(node).as_table();
}

}  // namespace

TomlValue TomlValue::parse(std::string_view text, const fs::path& file) {
    if (text.contains('\0')) throw Error(file, "is not UTF-8 text");
    auto document = std::make_shared<Document>(file, convert_backslashes(text));
    check_key_depth(document->text, file);
    try {
        document->root = toml::parse(document->text);
    } catch (const toml::parse_error& error) {
        std::string message(error.description());
        std::ranges::replace(message, '\n', ' ');
        if (message.ends_with("saw ','")) message += " (a decimal point is '.')";
        throw Error(file, static_cast<int>(error.source().begin.line), message);
    }
    const toml::node* root = &document->root;
    return {std::move(document), root, ""};
}

TomlValue TomlValue::make_child(const void* node, std::string_view key) const {
    return {document_, node, key_.empty() ? std::string(key) : std::format("{}.{}", key_, key)};
}

SourceLocation TomlValue::get_location() const {
    return {document_->file, key_.empty() ? 0 : static_cast<int>(as_node(node_).source().begin.line), key_};
}

bool TomlValue::is_table() const {
    return as_node(node_).is_table();
}

bool TomlValue::is_array() const {
    return as_node(node_).is_array();
}

void TomlValue::check_keys(std::initializer_list<std::string_view> known_keys) const {
    const toml::key* first_unknown = nullptr;
    for (const auto& [key, node] : as_checked_table(node_, *this)) {
        if (std::ranges::contains(known_keys, key.str())) continue;
        if (first_unknown == nullptr || key.source().begin < first_unknown->source().begin) first_unknown = &key;
    }
    if (first_unknown == nullptr) return;
    const SourceLocation key_location{document_->file, static_cast<int>(first_unknown->source().begin.line)};
    key_location.check_known_name("key", std::string(first_unknown->str()), {known_keys.begin(), known_keys.end()});
}

std::optional<TomlValue> TomlValue::operator[](std::string_view key) const {
    const toml::node* node = as_checked_table(node_, *this).get(key);
    if (node == nullptr) return std::nullopt;
    return make_child(node, key);
}

TomlValue TomlValue::get_required(std::string_view key) const {
    std::optional<TomlValue> value = (*this)[key];
    if (!value) get_location().fail(std::format("missing required key '{}'{}", key, key_.empty() ? "" : " in " + key_));
    return *value;
}

std::vector<std::pair<std::string, TomlValue>> TomlValue::get_entries(std::string_view key) const {
    const std::optional<TomlValue> table = (*this)[key];
    return table ? table->get_entries() : decltype(get_entries())();
}

std::vector<std::pair<std::string, TomlValue>> TomlValue::get_entries() const {
    std::vector<std::pair<std::string, TomlValue>> result;
    for (const auto& [name, node] : as_checked_table(node_, *this))
        result.emplace_back(name.str(), make_child(&node, name.str()));
    return result;
}

std::vector<TomlValue> TomlValue::get_items(std::string_view key) const {
    const std::optional<TomlValue> array = (*this)[key];
    if (!array) return {};
    if (!array->is_array()) return {*array};
    std::vector<TomlValue> result;
    for (const toml::node& node : *as_node(array->node_).as_array()) {
        result.push_back({document_, &node, std::format("{}[{}]", array->key_, result.size())});
    }
    return result;
}

Param TomlValue::to_param() const {
    const toml::node& node = as_node(node_);
    if (node.is_boolean()) return {node.as_boolean()->get(), get_location()};
    if (node.is_string()) return {node.as_string()->get(), get_location()};
    std::vector<float> numbers;
    if (!append_numbers(node, numbers))
        get_location().fail(key_ + " must be a number, an array of numbers, a boolean or a string");
    if (!std::ranges::all_of(numbers, [](float number) { return std::isfinite(number); })) {
        get_location().fail(key_ + " must be finite");
    }
    return {std::move(numbers), get_location()};
}

std::string TomlValue::to_macro_value() const {
    const toml::node& node = as_node(node_);
    if (node.is_boolean()) return node.as_boolean()->get() ? "1" : "0";
    if (node.is_integer()) return std::to_string(node.as_integer()->get());
    if (node.is_floating_point()) {
        const std::string literal = std::format("{}", to_param().as_float());
        return literal.find_first_of(".e") == std::string::npos ? literal + ".0" : literal;
    }
    std::string text = to_param().as_string();
    if (text.find_first_of("\r\n") != std::string::npos) get_location().fail(key_ + " must not contain a line break");
    return text;
}

TomlValue::ByteRange TomlValue::get_byte_range() const {
    const toml::source_region& region = as_node(node_).source();
    return {to_byte_offset(document_->text, region.begin), to_byte_offset(document_->text, region.end)};
}

fs::path TomlValue::to_path() const {
    const std::string path_text = to_param().as_string();
    if (path_text.empty()) get_location().fail(key_ + " must not be an empty path");
    auto cached = document_->paths.find(path_text);
    if (cached == document_->paths.end()) {
        cached = document_->paths.emplace(path_text, resolve_path(document_->file.parent_path(), path_text)).first;
    }
    return cached->second;
}

}  // namespace relief

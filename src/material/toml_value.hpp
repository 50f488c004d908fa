// A TOML document tree in which every value has a source location. Hides toml++ from the rest of the code.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>

#include "material/param.hpp"

namespace relief {

/// The supported value of the optional `format` key.
inline constexpr int file_format_version = 1;

/// The longest chain of entity files, or of material files, that reference each other through `file` keys.
inline constexpr int max_reference_depth = 32;

/// Each accessor throws an Error with the value's file and line if the value has a different type.
class TomlValue {
public:
    /// Throws an Error with the line of a syntax error. An unescaped backslash in a string is read as a slash.
    static TomlValue parse(std::string_view text, const std::filesystem::path& file);

    [[nodiscard]] SourceLocation get_location() const;
    [[nodiscard]] bool is_table() const;
    [[nodiscard]] bool is_array() const;

    /// Throws at the first key, in file order, that is not in `known_keys`, and suggests the closest known key.
    void check_keys(std::initializer_list<std::string_view> known_keys) const;
    [[nodiscard]] std::optional<TomlValue> operator[](std::string_view key) const;
    [[nodiscard]] TomlValue get_required(std::string_view key) const;
    /// Returns the key-value pairs of the table at `key`; empty if the key is absent.
    [[nodiscard]] std::vector<std::pair<std::string, TomlValue>> get_entries(std::string_view key) const;
    [[nodiscard]] std::vector<std::pair<std::string, TomlValue>> get_entries() const;
    /// Returns the elements of the array at `key`. A non-array value is treated as an array of size 1.
    [[nodiscard]] std::vector<TomlValue> get_items(std::string_view key) const;

    /// Nested arrays of numbers are flattened.
    [[nodiscard]] Param to_param() const;
    /// Returns a preprocessor macro body: an integer or float literal keeps its type, and a boolean becomes 1 or 0.
    [[nodiscard]] std::string to_macro_value() const;
    /// Resolves the string with resolve_path(), relative to the document's directory.
    [[nodiscard]] std::filesystem::path to_path() const;

    /// A value's byte range in the file. For a non-inline table, that of its header or its component of a dotted key.
    struct ByteRange {
        std::size_t begin = 0;
        std::size_t end = 0;
    };
    [[nodiscard]] ByteRange get_byte_range() const;

private:
    struct Document;

    TomlValue(std::shared_ptr<Document> document, const void* node, std::string key)
        : document_(std::move(document)), node_(node), key_(std::move(key)) {}

    [[nodiscard]] TomlValue make_child(const void* node, std::string_view key) const;

    std::shared_ptr<Document> document_;
    const void* node_;  ///< a toml::node
    std::string key_;
};

/// Loads the file that a `file` key references.
using TomlFileLoader =
    std::function<TomlValue(const std::filesystem::path& file, const SourceLocation& referenced_from)>;

}  // namespace relief

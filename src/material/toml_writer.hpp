// Serializes values, materials and effects to TOML that round-trips.
#pragma once

#include <format>

#include <glm/vec3.hpp>

#include "base/text.hpp"
#include "material/material_desc.hpp"

namespace relief {

/// Serialize one value and one key, with quotes where TOML requires them.
std::string to_toml(const Param::Value& value);
std::string format_toml_key(std::string_view name);

/// Paths are written relative to `directory`.
std::string to_toml(const MaterialDesc& material, const std::filesystem::path& directory);
std::string to_toml(const Effect& effect, const std::filesystem::path& directory);

/// Accumulates the key-value lines of one table. Nested tables are written inline.
class TableWriter {
public:
    /// `directory` must outlive this object.
    explicit TableWriter(const std::filesystem::path& directory) : directory_(directory) {}

    template <typename Value>
    TableWriter& set(std::string_view key, const Value& value) {
        lines_.push_back(std::format("{} = {}", format_toml_key(key), format_value(value)));
        return *this;
    }

    template <typename Value>
    TableWriter& set(std::string_view key, const std::optional<Value>& value) {
        return value ? set(key, *value) : *this;
    }

    template <typename Value, typename Order>
    TableWriter& set(std::string_view key, const std::map<std::string, Value, Order>& values) {
        TableWriter table(directory_);
        for (const auto& [name, value] : values) table.set(name, value);
        return values.empty() ? *this : set(key, table);
    }

    TableWriter& add_keys(const SamplerOverrides& overrides);
    TableWriter& add_keys(const MaterialDesc& material);
    TableWriter& add_keys(const Pass& pass);

    /// Returns the lines preceded by `header` or, if it is empty, by the `format` key that starts a file.
    [[nodiscard]] std::string format_lines(std::string_view header = "") const;

    [[nodiscard]] std::string format_value(const Param& param) const;

private:
    static std::string format_value(bool flag) { return flag ? "true" : "false"; }
    static std::string format_value(float number);
    static std::string format_value(const std::string& text);
    static std::string format_value(glm::vec3 vector);
    static std::string format_value(const TableWriter& table);
    [[nodiscard]] std::string format_value(const std::filesystem::path& path) const;
    [[nodiscard]] std::string format_value(const ShaderFile& shader) const;
    [[nodiscard]] std::string format_value(const MapEntry& map) const;
    [[nodiscard]] std::string format_value(const MaterialDesc& material) const;
    [[nodiscard]] std::string format_value(const MaterialDesc::FarVariant& far) const;

    template <typename Enum>
        requires std::is_enum_v<Enum>
    static std::string format_value(Enum value) {
        return format_value(std::string(to_string(value)));
    }

    template <typename Item>
    [[nodiscard]] std::string format_value(const std::vector<Item>& items) const {
        std::vector<std::string> formatted;
        formatted.reserve(items.size());
        for (const Item& item : items) formatted.push_back(format_value(item));
        return items.size() == 1 ? formatted[0] : std::format("[{}]", join(formatted, ", "));
    }

    const std::filesystem::path& directory_;
    std::vector<std::string> lines_;
};

}  // namespace relief

// Conversion between enums and strings. Each enum's names are listed once, for files, flags and messages.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "relief/array2d.hpp"

namespace relief {

/// Specialize with the enum's names in value order. Values must be consecutive from 0.
template <typename Enum>
inline constexpr auto enum_names = nullptr;

template <>
inline constexpr auto enum_names<WrapMode> =
    std::to_array<std::string_view>({"wrap", "clamp", "clip", "mirror", "border"});

/// The modes accepted by `--edge` and cone map metadata, by a material's `edge`, and by a sampler's `address`.
inline constexpr std::array bake_wrap_modes{WrapMode::wrap, WrapMode::clamp};
inline constexpr std::array surface_wrap_modes{WrapMode::wrap, WrapMode::clamp, WrapMode::clip};
inline constexpr std::array sampler_wrap_modes{WrapMode::wrap, WrapMode::clamp, WrapMode::mirror, WrapMode::border};

template <typename Enum>
constexpr std::string_view to_string(Enum value) {
    return enum_names<Enum>.at(static_cast<std::size_t>(value));
}

template <typename Enum>
constexpr std::optional<Enum> parse_enum(std::string_view name) {
    for (std::size_t i = 0; i < enum_names<Enum>.size(); ++i) {
        if (enum_names<Enum>[i] == name) return static_cast<Enum>(i);
    }
    return std::nullopt;
}

template <typename Enum>
std::vector<std::string> get_enum_names() {
    return {enum_names<Enum>.begin(), enum_names<Enum>.end()};
}

template <typename Enum, std::size_t Count>
constexpr std::optional<Enum> parse_enum(std::string_view name, const std::array<Enum, Count>& accepted_values) {
    for (const Enum value : accepted_values) {
        if (to_string(value) == name) return value;
    }
    return std::nullopt;
}

template <typename Enum, std::size_t Count>
std::vector<std::string> get_enum_names(const std::array<Enum, Count>& values) {
    std::vector<std::string> names;
    names.reserve(Count);
    for (const Enum value : values) names.emplace_back(to_string(value));
    return names;
}

/// The format is one mode for both axes, or "U,V" as in "wrap,clamp". Parsing accepts only bake_wrap_modes.
std::string to_string(WrapModes wrap_modes);
std::optional<WrapModes> parse_wrap_modes(std::string_view name);

/// Returns the element of `known_names` with the smallest case-insensitive edit distance to `input`; "" if it is empty.
std::string find_closest_name(std::string_view input, const std::vector<std::string>& known_names);

/// Converts only ASCII letters, independent of the locale.
std::string to_lower(std::string_view text);

}  // namespace relief

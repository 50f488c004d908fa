// Per-component conversion, for code that is generic over the three component types.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "relief/image.hpp"

namespace relief {

/// The component value that represents 1.
template <typename T>
inline constexpr T unorm_max = std::is_integral_v<T> ? std::numeric_limits<T>::max() : T{1};

template <typename T>
inline constexpr ComponentType component_type_v =
    sizeof(T) == 1 ? ComponentType::u8 : (sizeof(T) == 2 ? ComponentType::u16 : ComponentType::f32);

template <typename To, typename From>
constexpr To convert_component(From value) {
    if constexpr (std::is_same_v<To, From>) {
        return value;
    } else if constexpr (std::is_same_v<To, float>) {
        return static_cast<float>(value) / unorm_max<From>;
    } else if constexpr (std::is_same_v<From, float>) {
        const float positive = value > 0 ? value : 0.0F;  // NaN fails the comparison
        const float biased = (positive < 1 ? positive : 1.0F) * unorm_max<To> + 0.5F;
        return static_cast<To>(static_cast<int>(biased));
    } else if constexpr (sizeof(To) == 2) {
        return static_cast<To>(value * 257);
    } else {
        return static_cast<To>((value + 128) / 257);
    }
}

/// Rounds to the nearest value that is representable in 8 bits.
constexpr std::uint16_t round_to_8_bits(std::uint16_t value) {
    return convert_component<std::uint16_t>(convert_component<std::uint8_t>(value));
}

/// Calls `visitor` with a value of the C++ type for `component_type`.
template <typename Job>
auto visit_component_type(ComponentType component_type, Job&& visitor) {
    if (component_type == ComponentType::u8) return visitor(std::uint8_t{});
    if (component_type == ComponentType::u16) return visitor(std::uint16_t{});
    return visitor(float{});
}

/// Convert row `y` to and from floats. With ColorSpace::srgb, the floats are linear.
void load_row(const Image& image, int y, ColorSpace color_space, float* values);
void store_row(Image& image, int y, ColorSpace color_space, const float* values);

}  // namespace relief

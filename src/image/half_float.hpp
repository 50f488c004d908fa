// Conversion of half-float arrays, which may be unaligned.
#pragma once

#include <cstdint>
#include <cstring>

#include <half.h>

namespace relief::codec {

inline void floats_from_halves(const std::uint8_t* halves, float* floats, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) floats[i] = imath_half_to_float(halves[2 * i] | halves[2 * i + 1] << 8);
}

inline void halves_from_floats(const float* floats, std::uint8_t* halves, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        const imath_half_bits_t bits = imath_float_to_half(floats[i]);
        std::memcpy(halves + 2 * i, &bits, 2);
    }
}

}  // namespace relief::codec

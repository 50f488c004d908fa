// The binary scalar types of glTF and PLY files.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace relief::mesh_import {

enum class NumberType { i8, u8, i16, u16, i32, u32, f32, f64 };

constexpr std::size_t get_byte_size(NumberType type) {
    return std::array{1, 1, 2, 2, 4, 4, 4, 8}[static_cast<int>(type)];
}

/// Returns the stored value that represents 1.0 in a color or other normalized attribute.
constexpr double get_normalization_scale(NumberType type) {
    return std::array{127.0, 255.0, 32767.0, 65535.0, 255.0, 255.0, 1.0, 1.0}[static_cast<int>(type)];
}

/// Loads a little-endian scalar. `bytes` need not be aligned.
inline double load_number(const char* bytes, NumberType type) {
    const auto load = [bytes](auto value) {
        std::memcpy(&value, bytes, sizeof value);
        return static_cast<double>(value);
    };
    switch (type) {
    case NumberType::i8:
        return load(std::int8_t{});
    case NumberType::u8:
        return load(std::uint8_t{});
    case NumberType::i16:
        return load(std::int16_t{});
    case NumberType::u16:
        return load(std::uint16_t{});
    case NumberType::i32:
        return load(std::int32_t{});
    case NumberType::u32:
        return load(std::uint32_t{});
    case NumberType::f32:
        return load(float{});
    default:
        return load(double{});
    }
}

/// Converts `number` to an index. A negative, too large or NaN value gives ~0U, which fails every bounds check.
inline std::uint32_t to_index(double number) {
    return number >= 0 && number < ~0U ? static_cast<std::uint32_t>(number) : ~0U;
}

}  // namespace relief::mesh_import

// Bounds-checked binary reading and writing for file headers.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "image/codecs/codecs.hpp"

namespace relief::codec {

static_assert(std::endian::native == std::endian::little);

/// Sequential reader. A read past the end calls fail_truncated().
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes, std::size_t offset = 0) : remaining_(bytes) { take(offset); }

    std::string_view take(std::size_t count) {
        if (count > remaining_.size()) fail_truncated();
        const std::string_view taken = remaining_.substr(0, count);
        remaining_.remove_prefix(count);
        return taken;
    }

    /// Reads a little-endian scalar or a packed struct of scalars.
    template <typename T>
    T read() {
        T value{};
        take(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
        return value;
    }

    std::uint32_t read_big_endian() { return std::byteswap(read<std::uint32_t>()); }

    [[nodiscard]] std::string_view get_remaining() const { return remaining_; }

private:
    std::string_view remaining_;
};

template <typename T>
void append(std::string& bytes, const T& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

inline void append_big_endian(std::string& bytes, std::uint32_t value) {
    append(bytes, std::byteswap(value));
}

/// Appends `count` zero bytes and returns a pointer to the first.
inline std::uint8_t* append_zeros(std::string& bytes, std::size_t count) {
    bytes.resize(bytes.size() + count);
    return reinterpret_cast<std::uint8_t*>(bytes.data()) + bytes.size() - count;
}

inline const std::uint8_t* as_uint8_pointer(std::string_view bytes) {
    return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

/// Copies 16-bit values, converting between big-endian and native byte order.
inline void swap_byte_pairs(const std::uint8_t* __restrict src, std::uint8_t* __restrict dst, std::size_t bytes) {
    for (std::size_t i = 0; i < bytes / 2; ++i) {
        std::uint16_t pair;
        std::memcpy(&pair, src + 2 * i, 2);
        pair = static_cast<std::uint16_t>(pair << 8 | pair >> 8);
        std::memcpy(dst + 2 * i, &pair, 2);
    }
}

/// Returns value `index` of a row of 1-, 2-, 4- or 8-bit values, packed most significant bit first.
inline unsigned read_packed_value(const std::uint8_t* row, int index, int bits) {
    return row[index * bits / 8] >> (8 - bits - index * bits % 8) & ((1U << bits) - 1);
}

}  // namespace relief::codec

// Texel formats defined by a bit mask per channel of a little-endian integer, as in BMP, TGA and legacy DDS.
#pragma once

#include <array>
#include <cstdint>

#include "relief/image.hpp"

namespace relief::codec {

struct MaskedFormat {
    int texel_bytes = 0;
    int channels = 0;
    std::array<std::uint32_t, 4> masks{};  ///< in the image's channel order; a mask of 0 reads as 0

    /// Returns u16 if any mask is wider than 8 bits, otherwise u8.
    [[nodiscard]] ComponentType get_component_type() const;

    /// Writes row `y` of `image`, which must have this format's channel count and component type.
    void unpack_row(const std::uint8_t* encoded, Image& image, int y) const;

    /// Requires byte-aligned 8-bit masks. Bytes outside the masks are left unchanged.
    void pack_row(const Image& image, int y, std::uint8_t* encoded) const;
};

/// Returns an 8-bit BGR(A) or gray(-alpha) format.
MaskedFormat make_byte_format(int channels, int texel_bytes);

inline constexpr MaskedFormat rgb555_format{2, 3, {0x7c00, 0x3e0, 0x1f}};

}  // namespace relief::codec

// The GPU texel formats of DDS and KTX2 files, with their DXGI_FORMAT and VkFormat values.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "image/codecs/block_compression.hpp"
#include "image/codecs/masks.hpp"

namespace relief::codec {

enum class ScalarFormat { unorm8, unorm16, half, single };

struct TexelFormat {
    std::uint32_t dxgi = 0;    ///< DXGI_FORMAT, or 0
    std::uint32_t vulkan = 0;  ///< VkFormat, or 0
    int channels = 0;          ///< 2 means RG, not gray and alpha
    ScalarFormat scalar = ScalarFormat::unorm8;
    BlockFormat block_format = BlockFormat::none;
    bool srgb = false;
    MaskedFormat masked;  ///< used instead of `scalar` if its texel_bytes is nonzero

    [[nodiscard]] int get_scalar_size() const {
        return scalar == ScalarFormat::single ? 4 : (scalar == ScalarFormat::unorm8 ? 1 : 2);
    }
    [[nodiscard]] std::size_t get_level_size(int width, int height) const;
};

/// Returns the format whose `id_field` (dxgi or vulkan) equals `id`. Throws if it is unsupported.
const TexelFormat& find_texel_format(std::uint32_t TexelFormat::* id_field, std::uint32_t id);

/// Returns the uncompressed format for `image`. RGB is padded to RGBA, because GPUs have few three-channel formats.
const TexelFormat& select_texel_format(const Image& image, const EncodeOptions& options);

/// Returns an image with no pixel storage for mip `level` of a `width` × `height` texture.
Image make_unallocated_level(const TexelFormat& format, std::uint32_t width, std::uint32_t height, int level);

/// Allocates `image`, a result of make_unallocated_level(), and decodes it from the start of `encoded`.
void decode_level(const TexelFormat& format, std::string_view encoded, Image& image);

void append_level(std::string& file, const TexelFormat& format, const Image& image);

/// Clamps `declared_count` to [1, length of the full mip chain of `base`].
int clamp_level_count(std::uint32_t declared_count, const Image& base);

}  // namespace relief::codec

// Block compression, BC1 to BC5 (Khronos Data Format Specification 1.3, S3TC and RGTC).
#pragma once

#include <cstdint>

#include "relief/image.hpp"

namespace relief::codec {

enum class BlockFormat { none, bc1, bc2, bc3, bc3_red_in_alpha, bc4, bc4_signed, bc5, bc5_signed };

/// Returns the size of one 4 × 4 block in bytes.
int get_block_size(BlockFormat block_format);

/// Decodes into an allocated 8-bit `image`. Signed values are biased by 128.
void decode_blocks(BlockFormat block_format, const std::uint8_t* encoded, Image& image);

}  // namespace relief::codec

#include "image/codecs/block_compression.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/parallel.hpp"

namespace relief::codec {
namespace {

using Texel = std::array<std::uint8_t, 4>;
using Block = std::array<Texel, 16>;

std::uint64_t load_u64(const std::uint8_t* bytes) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes, sizeof bits);
    return bits;
}

Texel expand_565(unsigned color) {
    const auto expand_bits = [](unsigned value, int bits) {
        return static_cast<std::uint8_t>(value << (8 - bits) | value >> (2 * bits - 8));
    };
    return {expand_bits(color >> 11, 5), expand_bits(color >> 5 & 63, 6), expand_bits(color & 31, 5), 255};
}

void decode_colors(std::uint64_t bits, bool allows_punch_through, Block& block) {
    const unsigned first = bits & 0xffff;
    const unsigned second = bits >> 16 & 0xffff;
    std::array<Texel, 4> palette{expand_565(first), expand_565(second)};
    for (int c = 0; c < 4; ++c) {
        const int a = palette[0][c];
        const int b = palette[1][c];
        const bool three_colors = allows_punch_through && first <= second;
        palette[2][c] = three_colors ? (a + b) / 2 : (2 * a + b) / 3;
        palette[3][c] = three_colors ? 0 : (a + 2 * b) / 3;
    }
    for (int i = 0; i < 16; ++i) block[i] = palette[bits >> (32 + 2 * i) & 3];
}

void decode_channel(std::uint64_t bits, bool is_signed, int channel, Block& block) {
    const int bias = is_signed ? 128 : 0;
    const int a = (bits ^ bias) & 255;
    const int b = (bits >> 8 ^ bias) & 255;
    std::array<int, 8> palette{a, b, 0, 0, 0, 0, 0, 255};
    const int steps = a > b ? 7 : 5;
    for (int i = 1; i < steps; ++i) palette[i + 1] = ((steps - i) * a + i * b) / steps;
    for (int i = 0; i < 16; ++i) block[i][channel] = palette[bits >> (16 + 3 * i) & 7];
}

Block decode_block(BlockFormat block_format, const std::uint8_t* encoded) {
    const bool is_signed = block_format == BlockFormat::bc4_signed || block_format == BlockFormat::bc5_signed;
    const std::uint64_t first = load_u64(encoded);
    Block block{};
    if (block_format == BlockFormat::bc1) {
        decode_colors(first, true, block);
    } else if (block_format == BlockFormat::bc2) {
        decode_colors(load_u64(encoded + 8), false, block);
        for (int i = 0; i < 16; ++i) block[i][3] = (first >> 4 * i & 15) * 17;
    } else if (block_format == BlockFormat::bc3 || block_format == BlockFormat::bc3_red_in_alpha) {
        decode_colors(load_u64(encoded + 8), false, block);
        decode_channel(first, false, block_format == BlockFormat::bc3 ? 3 : 0, block);
    } else {
        decode_channel(first, is_signed, 0, block);
        if (get_block_size(block_format) == 16) decode_channel(load_u64(encoded + 8), is_signed, 1, block);
        if (block_format == BlockFormat::bc5_signed) {
            for (Texel& texel : block) texel[2] = 128;
        }
    }
    return block;
}

void store_block(const Block& block, int left, int top, Image& image) {
    const int channels = image.channels;
    const int width = std::min(4, image.width - left);
    for (int y = 0; y < std::min(4, image.height - top); ++y) {
        std::uint8_t* dst = image.row(top + y) + left * channels;
        for (int x = 0; x < width; ++x) {
            for (int c = 0; c < 4; ++c) {
                if (c < channels) *dst++ = block[4 * y + x][c];
            }
        }
    }
}

}  // namespace

int get_block_size(BlockFormat block_format) {
    return block_format == BlockFormat::bc1 || block_format == BlockFormat::bc4 ||
                   block_format == BlockFormat::bc4_signed
               ? 8
               : 16;
}

void decode_blocks(BlockFormat block_format, const std::uint8_t* encoded, Image& image) {
    const int columns = (image.width + 3) / 4;
    parallel_ranges((image.height + 3) / 4, [&](int begin, int end) {
        for (int row = begin; row < end; ++row) {
            for (int column = 0; column < columns; ++column) {
                const std::size_t index = static_cast<std::size_t>(row) * columns + column;
                store_block(decode_block(block_format, encoded + index * get_block_size(block_format)), 4 * column,
                            4 * row, image);
            }
        }
    });
}

}  // namespace relief::codec

// Windows and OS/2 bitmaps: palettes, bit fields and run-length coding.
#include <cstdlib>
#include <format>

#include "image/codecs/bytes.hpp"
#include "image/codecs/masks.hpp"

namespace relief::codec {
namespace {

enum Compression : std::uint32_t { none = 0, rle8 = 1, rle4 = 2, bit_fields = 3, alpha_bit_fields = 6 };

struct Header {
    std::uint32_t pixel_offset = 0;
    std::int64_t width = 0;
    std::int64_t height = 0;  ///< negative for top-down row order
    int bits = 0;
    std::uint32_t compression = none;
    MaskedFormat format;  ///< of a texel, or of a palette entry
    std::string_view palette;
};

MaskedFormat read_masks(ByteReader& reader, int bits, bool has_alpha_mask) {
    MaskedFormat format{.texel_bytes = bits / 8};
    for (int c = 0; c < (has_alpha_mask ? 4 : 3); ++c) format.masks[c] = reader.read<std::uint32_t>();
    format.channels = format.masks[3] == 0 ? 3 : 4;
    return format;
}

Header read_header(std::string_view bytes) {
    constexpr std::size_t file_header_bytes = 14;
    ByteReader reader(bytes, 10);
    Header header{.pixel_offset = reader.read<std::uint32_t>()};
    const auto header_bytes = reader.read<std::uint32_t>();
    const bool os2 = header_bytes == 12;
    if (!os2 && (header_bytes < 40 || header_bytes > 124))
        fail_corrupt(std::format("invalid BMP header size {}", header_bytes));
    header.width = os2 ? reader.read<std::uint16_t>() : reader.read<std::int32_t>();
    header.height = os2 ? reader.read<std::uint16_t>() : reader.read<std::int32_t>();
    reader.take(2);
    const int bits = header.bits = reader.read<std::uint16_t>();
    if (!os2) header.compression = reader.read<std::uint32_t>();

    if ((header.compression == bit_fields || header.compression == alpha_bit_fields) && (bits == 16 || bits == 32)) {
        reader.take(20);
        header.format = read_masks(reader, bits, header_bytes >= 56 || header.compression == alpha_bit_fields);
    } else if (header.compression == none && (bits == 16 || bits == 24 || bits == 32)) {
        header.format = bits == 16 ? rgb555_format : make_byte_format(3, bits / 8);
    } else if ((header.compression == none && (bits == 1 || bits == 2 || bits == 4 || bits == 8)) ||
               (header.compression == rle8 && bits == 8) || (header.compression == rle4 && bits == 4)) {
        header.format = make_byte_format(3, os2 ? 3 : 4);
        header.palette =
            ByteReader(bytes.substr(0, header.pixel_offset), file_header_bytes + header_bytes).get_remaining();
    } else {
        throw Error(std::format("unsupported BMP variant (compression={}, bits per pixel={}); save it as PNG",
                                header.compression, bits));
    }
    return header;
}

/// Texels skipped by a delta escape keep index 0.
Array2D<std::uint8_t> decode_rle(ByteReader reader, int width, int height, int bits) {
    enum Escape { end_of_row = 0, end_of_image = 1, delta = 2 };
    Array2D<std::uint8_t> indices(width, height);
    std::int64_t x = 0;
    std::int64_t y = 0;
    const auto write_index = [&](unsigned index) {
        if (x < width && y < height) indices(x, y) = index;
        ++x;
    };
    while (true) {
        const auto [count, value] = reader.read<std::array<std::uint8_t, 2>>();
        if (count > 0) {
            for (int i = 0; i < count; ++i) write_index(read_packed_value(&value, i % (8 / bits), bits));
        } else if (value == end_of_image) {
            return indices;
        } else if (value == end_of_row) {
            x = 0;
            ++y;
        } else if (value == delta) {
            x += reader.read<std::uint8_t>();
            y += reader.read<std::uint8_t>();
        } else {
            const std::uint8_t* literals = as_uint8_pointer(reader.take((value * bits + 15) / 16 * 2));
            for (int i = 0; i < value; ++i) write_index(read_packed_value(literals, i, bits));
        }
    }
}

void unpack_indices(const Header& header, const std::uint8_t* indices, int bits, Image& image, int y) {
    const std::size_t entry_bytes = header.format.texel_bytes;
    std::string entries;
    for (int x = 0; x < image.width; ++x) {
        const std::size_t offset = read_packed_value(indices, x, bits) * entry_bytes;
        if (offset + entry_bytes > header.palette.size()) fail_corrupt("palette index out of range");
        entries += header.palette.substr(offset, entry_bytes);
    }
    header.format.unpack_row(as_uint8_pointer(entries), image, y);
}

}  // namespace

Image decode_bmp(std::string_view bytes, DecodeScope scope) {
    const Header header = read_header(bytes);
    Image image = make_unallocated_image(header.width, std::abs(header.height), header.format.channels,
                                         header.format.get_component_type());
    if (scope == DecodeScope::header) return image;

    ByteReader reader(bytes, header.pixel_offset);
    if (header.compression == rle8 || header.compression == rle4) {
        allocate_pixels(image, bytes.size(), 4096);
        const Array2D<std::uint8_t> indices = decode_rle(reader, image.width, image.height, header.bits);
        for (int y = 0; y < image.height; ++y) unpack_indices(header, indices.row(y), 8, image, y);
    } else {
        allocate_pixels(image, bytes.size(), 24);
        for (int y = 0; y < image.height; ++y) {
            const std::uint8_t* row = as_uint8_pointer(reader.take((image.width * header.bits + 31) / 32 * 4));
            if (header.bits <= 8) {
                unpack_indices(header, row, header.bits, image, y);
            } else {
                header.format.unpack_row(row, image, y);
            }
        }
    }
    flip_image(image, header.height > 0, false);
    return image;
}

}  // namespace relief::codec

// Truevision TGA 2.0: grayscale, color-mapped and true-color, raw or run-length encoded, with any origin.
#include <format>

#include "image/codecs/bytes.hpp"
#include "image/codecs/masks.hpp"

namespace relief::codec {
namespace {

enum ImageType { indexed = 1, true_color = 2, gray = 3, run_length = 8 };
enum Descriptor { alpha_bits = 0x0f, from_right = 0x10, from_top = 0x20, interleaved = 0xc0 };

#pragma pack(push, 1)
struct Header {
    std::uint8_t id_bytes, has_palette, type;
    std::uint16_t palette_first, palette_size;
    std::uint8_t palette_bits;
    std::uint16_t x, y, width, height;
    std::uint8_t bits, descriptor;
};
#pragma pack(pop)

bool is_color_depth(int bits) {
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

MaskedFormat get_masked_format(const Header& header) {
    const int type = header.type & ~run_length;
    const int bytes = ((type == indexed ? header.palette_bits : header.bits) + 7) / 8;
    return bytes == 2 && type != gray ? rgb555_format : make_byte_format(bytes, bytes);
}

/// Runs may cross rows.
std::string decode_rle(ByteReader& reader, std::size_t size, std::size_t texel_bytes) {
    std::string texels;
    texels.reserve(size);
    while (texels.size() < size) {
        const auto packet = reader.read<std::uint8_t>();
        const std::size_t count = (packet & 127) + 1;
        if (packet < 128) {
            texels += reader.take(count * texel_bytes);
            continue;
        }
        const std::string_view texel = reader.take(texel_bytes);
        for (std::size_t i = 0; i < count; ++i) texels += texel;
    }
    return texels;
}

std::string apply_palette(std::string_view indices, const Header& header, std::string_view palette,
                          std::size_t entry_bytes) {
    std::string texels;
    for (ByteReader reader(indices); !reader.get_remaining().empty();) {
        const int index = header.bits == 8 ? reader.read<std::uint8_t>() : reader.read<std::uint16_t>();
        const int entry = index - header.palette_first;
        if (entry < 0 || entry >= header.palette_size)
            fail_corrupt(std::format("palette index {} out of range", index));
        texels += palette.substr(entry * entry_bytes, entry_bytes);
    }
    return texels;
}

/// Many writers store valid alpha but declare 0 alpha bits, so undeclared alpha is padding only if it is all zeros.
void fill_unused_alpha(Image& image) {
    for (std::size_t i = 3; i < image.bytes.size(); i += 4) {
        if (image.bytes[i] != 0) return;
    }
    for (std::size_t i = 3; i < image.bytes.size(); i += 4) image.bytes[i] = 255;
}

}  // namespace

bool is_plausible_tga(std::string_view bytes) {
    if (bytes.size() < sizeof(Header)) return false;
    const auto header = ByteReader(bytes).read<Header>();
    if (header.has_palette > 1 || (header.descriptor & interleaved) != 0) return false;
    const int type = header.type & ~run_length;
    if (type == true_color) return is_color_depth(header.bits);
    if (header.bits != 8 && header.bits != 16) return false;
    return type == gray || (type == indexed && header.has_palette == 1 && is_color_depth(header.palette_bits));
}

Image decode_tga(std::string_view bytes, DecodeScope scope) {
    ByteReader reader(bytes);
    const auto header = reader.read<Header>();
    const MaskedFormat format = get_masked_format(header);
    Image image = make_unallocated_image(header.width, header.height, format.channels, ComponentType::u8);
    if (scope == DecodeScope::header) return image;

    unpack_metadata(reader.take(header.id_bytes), image);
    const std::string_view palette =
        reader.take(header.has_palette * header.palette_size * ((header.palette_bits + 7) / 8));
    const bool is_rle = (header.type & run_length) != 0;
    allocate_pixels(image, bytes.size(), is_rle ? 256 : 4);
    const std::size_t stored_bytes = (header.bits + 7) / 8;
    const std::size_t size = stored_bytes * image.width * image.height;
    std::string expanded;
    std::string_view texels = is_rle ? expanded = decode_rle(reader, size, stored_bytes) : reader.take(size);
    if ((header.type & ~run_length) == indexed) {
        texels = expanded = apply_palette(texels.substr(0, size), header, palette, format.texel_bytes);
    }
    for (int y = 0; y < image.height; ++y) {
        format.unpack_row(as_uint8_pointer(texels) + std::size_t{header.width} * format.texel_bytes * y, image, y);
    }
    flip_image(image, (header.descriptor & from_top) == 0, (header.descriptor & from_right) != 0);
    if (image.channels == 4 && (header.descriptor & alpha_bits) == 0) fill_unused_alpha(image);
    return image;
}

/// Writes uncompressed data with a bottom-left origin, the only variant that all older engines read.
std::string encode_tga(const Image& image) {
    std::string id = pack_metadata(image);
    if (id.size() > 255) id.clear();
    std::string file;
    append(file, Header{.id_bytes = static_cast<std::uint8_t>(id.size()),
                        .type = static_cast<std::uint8_t>(image.channels < 3 ? gray : true_color),
                        .width = static_cast<std::uint16_t>(image.width),
                        .height = static_cast<std::uint16_t>(image.height),
                        .bits = static_cast<std::uint8_t>(8 * image.channels),
                        .descriptor = static_cast<std::uint8_t>(image.has_alpha() ? 8 : 0)});
    file += id;
    std::uint8_t* row = append_zeros(file, image.bytes.size());
    const MaskedFormat format = make_byte_format(image.channels, image.channels);
    for (int y = image.height - 1; y >= 0; --y, row += image.row_bytes()) format.pack_row(image, y, row);
    return file;
}

}  // namespace relief::codec

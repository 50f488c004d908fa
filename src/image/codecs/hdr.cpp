// Radiance RGBE images (Ward, "Real Pixels", Graphics Gems II).
#include <array>
#include <cmath>
#include <sstream>

#include "image/codecs/bytes.hpp"

namespace relief::codec {
namespace {

std::string_view read_line(ByteReader& reader) {
    const std::string_view line = reader.take(reader.get_remaining().find('\n'));
    reader.take(1);
    return line.ends_with('\r') ? line.substr(0, line.size() - 1) : line;
}

/// A run-length encoded scanline stores R, G, B and E as four consecutive planes.
void read_rle_scanline(ByteReader& reader, std::vector<std::uint8_t>& row) {
    for (std::size_t c = 0; c < 4; ++c) {
        for (std::size_t i = c; i < row.size();) {
            const auto code = reader.read<std::uint8_t>();
            const bool repeated = code > 128;
            const std::size_t count = repeated ? code - 128 : code;
            if (count == 0 || i + 4 * (count - 1) >= row.size())
                fail_corrupt("RLE run is empty or overflows the scanline");
            const std::uint8_t* values = as_uint8_pointer(reader.take(repeated ? 1 : count));
            for (std::size_t k = 0; k < count; ++k, i += 4) row[i] = values[repeated ? 0 : k];
        }
    }
}

void read_row(ByteReader& reader, std::vector<std::uint8_t>& row) {
    const auto start = ByteReader(reader).read<std::array<std::uint8_t, 4>>();
    if (start[0] == 2 && start[1] == 2 && 4 * (256U * start[2] + start[3]) == row.size()) {
        reader.take(4);
        read_rle_scanline(reader, row);
    } else {
        std::memcpy(row.data(), reader.take(row.size()).data(), row.size());
    }
}

}  // namespace

Image decode_hdr(std::string_view bytes, DecodeScope scope) {
    ByteReader reader(bytes);
    for (std::string_view line; !(line = read_line(reader)).empty();) {
        if (line.starts_with("FORMAT=32-bit_rle_xyze"))
            throw Error("the XYZE pixel format is not supported; save it as RGB");
    }
    std::string y_axis;
    std::string x_axis;
    std::int64_t width = 0;
    std::int64_t height = 0;
    std::istringstream(std::string(read_line(reader))) >> y_axis >> height >> x_axis >> width;
    if (!y_axis.ends_with('Y') || !x_axis.ends_with('X')) fail_corrupt("missing or column-major resolution string");
    Image image = make_unallocated_image(width, height, 3, ComponentType::f32);
    if (scope == DecodeScope::header) return image;

    allocate_pixels(image, bytes.size(), 256);
    std::array<float, 256> scales{};
    for (int exponent = 1; exponent < 256; ++exponent) scales[exponent] = std::ldexp(1.0F, exponent - 136);
    std::vector<std::uint8_t> row(4 * width);
    for (int y = 0; y < image.height; ++y) {
        read_row(reader, row);
        auto* texels = image.row<float>(y);
        for (int x = 0; x < image.width; ++x) {
            for (int c = 0; c < 3; ++c) texels[3 * x + c] = row[4 * x + c] * scales[row[4 * x + 3]];
        }
    }
    flip_image(image, y_axis == "+Y", x_axis == "-X");
    return image;
}

}  // namespace relief::codec

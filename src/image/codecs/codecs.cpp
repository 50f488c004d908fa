#include "image/codecs/codecs.hpp"

#include <algorithm>
#include <format>

namespace relief::codec {
namespace {

constexpr std::string_view metadata_header = "relief text 1\n";

}  // namespace

void fail_truncated() {
    throw Error("is truncated: unexpected end of image data");
}

void fail_corrupt(std::string_view detail) {
    throw Error(std::format("is damaged: {}", detail));
}

Image make_unallocated_image(std::int64_t width, std::int64_t height, int channels, ComponentType component_type) {
    if (width <= 0 || height <= 0) fail_corrupt(std::format("invalid dimensions {} x {}", width, height));
    if (width > max_image_dimension || height > max_image_dimension) {
        throw ImageTooLargeError(std::format("is too large: {} x {} exceeds the maximum dimension of {}", width, height,
                                             max_image_dimension));
    }
    Image image;
    static_cast<ImageInfo&>(image) = {static_cast<int>(width), static_cast<int>(height), channels, component_type};
    return image;
}

void allocate_pixels(Image& image, std::size_t file_bytes, std::size_t max_compression_ratio) {
    const std::size_t size = image.row_bytes() * image.height;
    if (size / max_compression_ratio > file_bytes) fail_truncated();
    image.bytes.resize(size);
}

std::string pack_metadata(const Image& image) {
    std::string lines;
    for (const auto& [key, value] : image.metadata) {
        if (key.find_first_of("=\n") == std::string::npos && !value.contains('\n')) {
            lines += std::format("{}={}\n", key, value);
        }
    }
    return lines.empty() ? lines : std::string(metadata_header) + lines;
}

void unpack_metadata(std::string_view packed, Image& image) {
    if (!packed.starts_with(metadata_header)) return;
    packed.remove_prefix(metadata_header.size());
    for (std::size_t end = 0; (end = packed.find('\n')) != std::string_view::npos; packed.remove_prefix(end + 1)) {
        const std::size_t equals = packed.substr(0, end).find('=');
        if (equals < end)
            image.metadata[std::string(packed.substr(0, equals))] = packed.substr(equals + 1, end - equals - 1);
    }
}

void flip_image(Image& image, bool vertically, bool horizontally) {
    for (int y = 0; vertically && y < image.height / 2; ++y) {
        std::swap_ranges(image.row(y), image.row(y + 1), image.row(image.height - 1 - y));
    }
    const int texel_bytes = image.channels * get_component_size(image.component_type);
    for (int y = 0; horizontally && y < image.height; ++y) {
        std::uint8_t* row = image.row(y);
        for (int x = 0; x < image.width / 2; ++x) {
            std::swap_ranges(row + x * texel_bytes, row + (x + 1) * texel_bytes,
                             row + (image.width - 1 - x) * texel_bytes);
        }
    }
}

}  // namespace relief::codec

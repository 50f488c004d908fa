#include "image/codecs/texel_formats.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "base/parallel.hpp"
#include "image/codecs/bytes.hpp"
#include "image/components.hpp"
#include "image/half_float.hpp"

namespace relief::codec {
namespace {

constexpr MaskedFormat bgra{4, 4, {0xff0000, 0xff00, 0xff, 0xff000000}};
constexpr MaskedFormat bgrx{4, 3, {0xff0000, 0xff00, 0xff}};
constexpr MaskedFormat rgb10_a2{4, 4, {0x3ff, 0xffc00, 0x3ff00000, 0xc0000000}};

// Writable formats come first, so that select_texel_format() finds them.
constexpr auto formats = std::to_array<TexelFormat>({
    {61, 9, 1},
    {49, 16, 2},
    {28, 37, 4},
    {29, 43, 4, ScalarFormat::unorm8, BlockFormat::none, true},
    {56, 70, 1, ScalarFormat::unorm16},
    {35, 77, 2, ScalarFormat::unorm16},
    {11, 91, 4, ScalarFormat::unorm16},
    {54, 76, 1, ScalarFormat::half},
    {34, 83, 2, ScalarFormat::half},
    {10, 97, 4, ScalarFormat::half},
    {41, 100, 1, ScalarFormat::single},
    {16, 103, 2, ScalarFormat::single},
    {2, 109, 4, ScalarFormat::single},
    {0, 23, 3},
    {0, 29, 3},
    {0, 84, 3, ScalarFormat::unorm16},
    {0, 90, 3, ScalarFormat::half},
    {6, 106, 3, ScalarFormat::single},
    {.dxgi = 87, .vulkan = 44, .masked = bgra},
    {.dxgi = 91, .vulkan = 50, .masked = bgra},
    {.dxgi = 88, .masked = bgrx},
    {.dxgi = 93, .masked = bgrx},
    {.dxgi = 24, .vulkan = 64, .masked = rgb10_a2},
    {0, 131, 3, ScalarFormat::unorm8, BlockFormat::bc1},
    {0, 132, 3, ScalarFormat::unorm8, BlockFormat::bc1},
    {71, 133, 4, ScalarFormat::unorm8, BlockFormat::bc1},
    {72, 134, 4, ScalarFormat::unorm8, BlockFormat::bc1},
    {74, 135, 4, ScalarFormat::unorm8, BlockFormat::bc2},
    {75, 136, 4, ScalarFormat::unorm8, BlockFormat::bc2},
    {77, 137, 4, ScalarFormat::unorm8, BlockFormat::bc3},
    {78, 138, 4, ScalarFormat::unorm8, BlockFormat::bc3},
    {80, 139, 1, ScalarFormat::unorm8, BlockFormat::bc4},
    {81, 140, 1, ScalarFormat::unorm8, BlockFormat::bc4_signed},
    {82, 0, 2, ScalarFormat::unorm8, BlockFormat::bc5},
    {83, 141, 2, ScalarFormat::unorm8, BlockFormat::bc5},
    {84, 142, 2, ScalarFormat::unorm8, BlockFormat::bc5_signed},
});

/// Copies the first min(src_channels, dst_channels) channels of `count` texels.
void copy_texels(const void* src, int src_channels, void* dst, int dst_channels, ComponentType component_type,
                 int count) {
    visit_component_type(component_type, [&]<typename T>(T) {
        for (int c = 0; c < std::min(src_channels, dst_channels); ++c) {
            for (int x = 0; x < count; ++x) {
                std::memcpy(static_cast<char*>(dst) + (x * dst_channels + c) * sizeof(T),
                            static_cast<const char*>(src) + (x * src_channels + c) * sizeof(T), sizeof(T));
            }
        }
    });
}

}  // namespace

std::size_t TexelFormat::get_level_size(int width, int height) const {
    if (block_format != BlockFormat::none)
        return std::size_t(get_block_size(block_format)) * ((width + 3) / 4) * ((height + 3) / 4);
    return std::size_t(masked.texel_bytes != 0 ? masked.texel_bytes : channels * get_scalar_size()) * width * height;
}

const TexelFormat& find_texel_format(std::uint32_t TexelFormat::* id_field, std::uint32_t id) {
    const auto* format = std::ranges::find(formats, id, id_field);
    if (id != 0 && format != formats.end()) return *format;
    throw Error(std::format("unsupported texel format ({} {}); save it uncompressed, or as BC1 to BC5",
                            id_field == &TexelFormat::dxgi ? "DXGI_FORMAT" : "VkFormat", id));
}

const TexelFormat& select_texel_format(const Image& image, const EncodeOptions& options) {
    const int channels = image.channels == 1 ? 1 : (options.red_green ? 2 : 4);
    const ScalarFormat floats = options.half_floats ? ScalarFormat::half : ScalarFormat::single;
    const ScalarFormat scalar =
        std::array{ScalarFormat::unorm8, ScalarFormat::unorm16, floats}.at(std::to_underlying(image.component_type));
    const bool srgb = options.srgb && channels == 4 && scalar == ScalarFormat::unorm8;
    return *std::ranges::find_if(formats, [&](const TexelFormat& format) {
        return format.channels == channels && format.scalar == scalar && format.srgb == srgb;
    });
}

Image make_unallocated_level(const TexelFormat& format, std::uint32_t width, std::uint32_t height, int level) {
    if (level > 0)
        return make_unallocated_level(format, std::max(width >> level, 1U), std::max(height >> level, 1U), 0);
    if (format.masked.texel_bytes != 0) {
        return make_unallocated_image(width, height, format.masked.channels, format.masked.get_component_type());
    }
    const ComponentType component_type =
        std::array{ComponentType::u8, ComponentType::u16, ComponentType::f32, ComponentType::f32}.at(
            std::to_underlying(format.scalar));
    return make_unallocated_image(width, height, format.channels == 2 ? 3 : format.channels, component_type);
}

void decode_level(const TexelFormat& format, std::string_view encoded, Image& image) {
    const std::uint8_t* bytes =
        as_uint8_pointer(ByteReader(encoded).take(format.get_level_size(image.width, image.height)));
    image.bytes.resize(image.row_bytes() * image.height);
    if (format.block_format != BlockFormat::none) return decode_blocks(format.block_format, bytes, image);
    std::vector<float> floats(format.scalar == ScalarFormat::half ? image.width * format.channels : 0);
    for (int y = 0; y < image.height; ++y, bytes += format.get_level_size(image.width, 1)) {
        if (format.masked.texel_bytes != 0) {
            format.masked.unpack_row(bytes, image, y);
            continue;
        }
        floats_from_halves(bytes, floats.data(), floats.size());
        const void* row = floats.empty() ? static_cast<const void*>(bytes) : floats.data();
        copy_texels(row, format.channels, image.row(y), image.channels, image.component_type, image.width);
    }
}

void append_level(std::string& file, const TexelFormat& format, const Image& image) {
    if (format.channels == 4 && image.channels != 4) {
        return append_level(file, format, convert_image(image, 4, image.component_type));
    }
    std::uint8_t* const level = append_zeros(file, format.get_level_size(image.width, image.height));
    parallel_ranges(image.height, [&](int begin, int end) {
        std::vector<float> floats(format.scalar == ScalarFormat::half ? image.width * format.channels : 0);
        for (int y = begin; y < end; ++y) {
            std::uint8_t* const bytes = level + format.get_level_size(image.width, y);
            if (format.masked.texel_bytes != 0) {
                format.masked.pack_row(image, y, bytes);
                continue;
            }
            void* row = floats.empty() ? static_cast<void*>(bytes) : floats.data();
            if (format.channels == image.channels) {
                std::memcpy(row, image.row(y), image.row_bytes());
            } else {
                copy_texels(image.row(y), image.channels, row, format.channels, image.component_type, image.width);
            }
            halves_from_floats(floats.data(), bytes, floats.size());
        }
    });
}

int clamp_level_count(std::uint32_t declared_count, const Image& base) {
    const std::uint32_t max_count = std::bit_width(static_cast<std::uint32_t>(std::max(base.width, base.height)));
    return static_cast<int>(std::clamp(declared_count, 1U, max_count));
}

}  // namespace relief::codec

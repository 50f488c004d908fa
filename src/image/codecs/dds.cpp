// DirectDraw Surface files, with a legacy or DX10 header. Metadata follows the last level, where loaders ignore it.
#include <algorithm>
#include <format>

#include "image/codecs/bytes.hpp"
#include "image/codecs/texel_formats.hpp"

namespace relief::codec {
namespace {

constexpr std::uint32_t four_cc(std::string_view code) {
    return code[0] | code[1] << 8 | code[2] << 16 | code[3] << 24;
}

enum PixelFlags : std::uint32_t {
    has_alpha = 0x1,
    alpha_only = 0x2,
    has_four_cc = 0x4,
    rgb = 0x40,
    luminance = 0x20000
};

struct PixelFormat {
    std::uint32_t size = 32, flags, code, bits;
    std::array<std::uint32_t, 4> masks;
};

struct Header {
    std::uint32_t signature = four_cc("DDS "), size = 124, flags, height, width, pitch, depth, levels;
    std::array<std::uint32_t, 11> reserved;
    PixelFormat pixel_format;
    std::uint32_t caps, caps2;
    std::array<std::uint32_t, 3> unused;
};

struct Header10 {
    std::uint32_t dxgi, dimension = 3, flags, layers = 1, alpha_mode;
};

/// Maps legacy FourCC codes and D3DFORMAT values to DXGI_FORMAT.
constexpr auto four_cc_to_dxgi = std::to_array<std::pair<std::uint32_t, std::uint32_t>>({{four_cc("DXT1"), 71},
                                                                                         {four_cc("DXT2"), 74},
                                                                                         {four_cc("DXT3"), 74},
                                                                                         {four_cc("DXT4"), 77},
                                                                                         {four_cc("DXT5"), 77},
                                                                                         {four_cc("ATI1"), 80},
                                                                                         {four_cc("BC4U"), 80},
                                                                                         {four_cc("BC4S"), 81},
                                                                                         {four_cc("ATI2"), 83},
                                                                                         {four_cc("BC5U"), 83},
                                                                                         {four_cc("BC5S"), 84},
                                                                                         {36, 11},
                                                                                         {111, 54},
                                                                                         {112, 34},
                                                                                         {113, 10},
                                                                                         {114, 41},
                                                                                         {115, 16},
                                                                                         {116, 2}});

TexelFormat get_dds_masked_format(const PixelFormat& pixel_format) {
    const auto [red, green, blue, alpha] = pixel_format.masks;
    const int texel_bytes = static_cast<int>(pixel_format.bits / 8);
    if (texel_bytes < 1 || texel_bytes > 4 || (pixel_format.flags & (rgb | luminance | alpha_only)) == 0) {
        throw Error(
            std::format("unsupported DDS pixel format (flags={:#x}, bits per pixel={}); save it as RGBA or BC1 to BC5",
                        pixel_format.flags, pixel_format.bits));
    }
    const int alpha_count = (pixel_format.flags & has_alpha) != 0 && alpha != 0 ? 1 : 0;
    if ((pixel_format.flags & (rgb | luminance)) == 0) return {.masked = {texel_bytes, 1, {alpha}}};
    if ((pixel_format.flags & luminance) != 0 || (green | blue) == 0)
        return {.masked = {texel_bytes, 1 + alpha_count, {red, alpha}}};
    return {.masked = {texel_bytes, 3 + alpha_count, pixel_format.masks}};
}

TexelFormat read_format(const Header& header, ByteReader& reader) {
    constexpr std::uint32_t cube_or_volume = 0x200200;
    const PixelFormat& pixel_format = header.pixel_format;
    if ((header.caps2 & cube_or_volume) != 0) throw Error("is a cube or volume texture, not a 2D texture");
    if ((pixel_format.flags & has_four_cc) == 0) return get_dds_masked_format(pixel_format);
    if (pixel_format.code == four_cc("DX10")) {
        const auto extension = reader.read<Header10>();
        if (extension.layers > 1) throw Error("is a texture array, not a single 2D texture");
        return find_texel_format(&TexelFormat::dxgi, extension.dxgi);
    }
    if (pixel_format.code == four_cc("RXGB"))
        return {.channels = 3, .block_format = BlockFormat::bc3_red_in_alpha};  // Doom 3 normal maps
    const auto* mapping =
        std::ranges::find_if(four_cc_to_dxgi, [&](const auto& entry) { return entry.first == pixel_format.code; });
    return find_texel_format(&TexelFormat::dxgi, mapping == four_cc_to_dxgi.end() ? 0 : mapping->second);
}

}  // namespace

std::vector<Image> decode_dds(std::string_view bytes, DecodeScope scope) {
    ByteReader reader(bytes);
    const auto header = reader.read<Header>();
    if (header.size != Header().size) fail_corrupt(std::format("invalid DDS header size {}", header.size));
    const TexelFormat format = read_format(header, reader);
    const Image base = make_unallocated_level(format, header.width, header.height, 0);
    if (scope == DecodeScope::header) return {base};

    std::vector<Image> levels;
    for (int i = 0; i < clamp_level_count(header.levels, base); ++i) {
        Image level = make_unallocated_level(format, header.width, header.height, i);
        const std::string_view encoded = reader.take(format.get_level_size(level.width, level.height));
        if (i == 0 || scope == DecodeScope::mips) decode_level(format, encoded, levels.emplace_back(std::move(level)));
    }
    unpack_metadata(reader.get_remaining(), levels.front());
    return levels;
}

std::string encode_dds(std::span<const Image> levels, const EncodeOptions& options) {
    constexpr std::uint32_t required_fields = 0x100f;  // caps, height, width, pitch, pixel format
    constexpr std::uint32_t level_count_field = 0x20000;
    constexpr std::uint32_t texture_cap = 0x1000;
    constexpr std::uint32_t mip_caps = 0x400008;
    const Image& base = levels.front();
    const bool has_mips = levels.size() > 1;

    // Older engines support only the legacy header, which can describe every 8-bit format except RG.
    TexelFormat format = select_texel_format(base, options);
    PixelFormat pixel_format{.flags = has_four_cc, .code = four_cc("DX10")};
    if (base.component_type == ComponentType::u8 && format.channels != 2) {
        const bool gray = base.channels < 3;
        format = {.masked = make_byte_format(base.channels, base.channels)};
        const auto& masks = format.masked.masks;
        pixel_format = {
            .flags = (gray ? luminance : rgb) | (base.has_alpha() ? has_alpha : 0U),
            .bits = 8U * format.masked.texel_bytes,
            .masks = {masks[0], gray ? 0 : masks[1], masks[2], base.has_alpha() ? masks[base.channels - 1] : 0}};
    }
    std::string file;
    file.reserve(format.get_level_size(base.width, base.height) / 2 * 3);
    append(file, Header{.flags = required_fields | (has_mips ? level_count_field : 0),
                        .height = static_cast<std::uint32_t>(base.height),
                        .width = static_cast<std::uint32_t>(base.width),
                        .pitch = static_cast<std::uint32_t>(format.get_level_size(base.width, 1)),
                        .levels = static_cast<std::uint32_t>(levels.size()),
                        .pixel_format = pixel_format,
                        .caps = texture_cap | (has_mips ? mip_caps : 0)});
    if (pixel_format.flags == has_four_cc) append(file, Header10{.dxgi = format.dxgi});
    for (const Image& level : levels) append_level(file, format, level);
    file += pack_metadata(base);
    return file;
}

}  // namespace relief::codec

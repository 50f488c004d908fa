#include "pipeline/assets/texture_packing.hpp"

#include <algorithm>
#include <cmath>

#include <glm/gtc/packing.hpp>

#include "base/archive.hpp"
#include "base/parallel.hpp"

namespace relief {
namespace {

struct Header {
    TexelFormat format;
    int width;
    int height;
    int face_count;
};

/// Indexed by TexelFormat.
constexpr std::array<std::size_t, 7> texel_bytes{1, 2, 4, 4, 4, 8, 8};

constexpr float max_half_float = 65504;

int get_mip_extent(int extent, std::size_t level) {
    return std::max(extent >> level, 1);
}

TexelFormat select_texel_format(const Image& image, ColorSpace color_space) {
    if (image.component_type == ComponentType::f32) return TexelFormat::rgba16_float;
    if (image.channels == 1) return image.component_type == ComponentType::u8 ? TexelFormat::r8 : TexelFormat::r16;
    if (image.component_type == ComponentType::u16) return TexelFormat::rgba16;
    return color_space == ColorSpace::srgb ? TexelFormat::rgba8_srgb : TexelFormat::rgba8;
}

/// Appends `count` 16-bit values to `bytes`, and returns a pointer to the first.
std::uint16_t* append_uint16(std::string& bytes, std::size_t count) {
    bytes.resize(bytes.size() + 2 * count);
    return reinterpret_cast<std::uint16_t*>(bytes.data() + bytes.size()) - count;
}

void append_half_floats(std::string& bytes, const Image& image) {
    const std::size_t row_length = image.row_bytes() / sizeof(float);
    std::uint16_t* half_floats = append_uint16(bytes, row_length * image.height);
    parallel_ranges(image.height, [&](int begin, int end) {
        std::transform(
            image.row<float>(begin), image.row<float>(end), half_floats + begin * row_length, [](float value) {
                return glm::packHalf1x16(std::isnan(value) ? 0 : std::clamp(value, -max_half_float, max_half_float));
            });
    });
}

}  // namespace

std::string pack_texture(const std::vector<std::vector<Image>>& faces, ColorSpace color_space) {
    const Image& first = faces[0][0];
    const Header header{select_texel_format(first, color_space), first.width, first.height,
                        static_cast<int>(faces.size())};
    std::string bytes = serialize(header);
    bytes.reserve(texel_bytes[static_cast<int>(header.format)] * first.width * first.height * faces.size() * 7 / 5);
    for (std::size_t level = 0; level < faces[0].size(); ++level) {
        for (const std::vector<Image>& face : faces) {
            const Image& image = face[level];
            if (image.component_type == ComponentType::f32) {
                append_half_floats(bytes, image);
            } else {
                bytes.append(reinterpret_cast<const char*>(image.bytes.data()), image.bytes.size());
            }
        }
    }
    return bytes;
}

std::string pack_texture(const std::vector<ConeMap>& levels) {
    std::string bytes = serialize(Header{TexelFormat::rg16, levels[0].heights.width, levels[0].heights.height, 1});
    for (const ConeMap& level : levels) {
        std::uint16_t* texels = append_uint16(bytes, 2 * level.cones.texels.size());
        for (std::size_t i = 0; i < level.cones.texels.size(); ++i) {
            texels[2 * i] = level.heights.texels[i];
            texels[2 * i + 1] = 257 * level.cones.texels[i];
        }
    }
    return bytes;
}

Texture unpack_texture(std::string bytes, std::size_t offset, std::string name) {
    const auto storage = std::make_shared<const std::string>(std::move(bytes));
    Header header{};
    std::string_view rest = deserialize(std::string_view(*storage).substr(offset), header);
    Texture texture{std::move(name), header.format, header.width, header.height, header.face_count, {}, storage};
    for (std::size_t level = 0; !rest.empty(); ++level) {
        const std::size_t size = texel_bytes[static_cast<int>(header.format)] * get_mip_extent(header.width, level) *
                                 get_mip_extent(header.height, level) * header.face_count;
        texture.levels.push_back(rest.substr(0, size));
        rest = rest.substr(size);
    }
    return texture;
}

std::vector<Image> to_images(const Texture& texture_2d) {
    const TexelFormat format = texture_2d.format;
    const int channels = format == TexelFormat::r8 || format == TexelFormat::r16 ? 1 : 4;
    const ComponentType integer_type =
        texel_bytes[static_cast<int>(format)] / channels == 1 ? ComponentType::u8 : ComponentType::u16;
    std::vector<Image> images;
    for (const std::string_view texels : texture_2d.levels) {
        Image image(get_mip_extent(texture_2d.width, images.size()), get_mip_extent(texture_2d.height, images.size()),
                    channels, format == TexelFormat::rgba16_float ? ComponentType::f32 : integer_type);
        if (image.component_type == ComponentType::f32) {
            const auto* half_floats = reinterpret_cast<const std::uint16_t*>(texels.data());
            std::transform(half_floats, half_floats + texels.size() / 2, image.row<float>(0), glm::unpackHalf1x16);
        } else {
            std::memcpy(image.bytes.data(), texels.data(), texels.size());
        }
        images.push_back(std::move(image));
    }
    return images;
}

std::vector<ConeMap> to_cone_maps(const Texture& texture, const ConeOptions& options) {
    std::vector<ConeMap> levels;
    for (const std::string_view bytes : texture.levels) {
        const int width = get_mip_extent(texture.width, levels.size());
        const int height = get_mip_extent(texture.height, levels.size());
        ConeMap& level = levels.emplace_back(HeightMap(width, height), ConeCodes(width, height), options);
        const auto* texels = reinterpret_cast<const std::uint16_t*>(bytes.data());
        for (std::size_t i = 0; i < level.cones.texels.size(); ++i) {
            level.heights.texels[i] = texels[2 * i];
            level.cones.texels[i] = texels[2 * i + 1] / 257;
        }
    }
    return levels;
}

}  // namespace relief

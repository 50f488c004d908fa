#include "city/build/textures.hpp"

#include <glm/glm.hpp>

#include "base/parallel.hpp"
#include "relief/cone.hpp"

namespace relief::city {

TextureSet make_texture_set(std::span<const CityMaterial> materials, const Progress& progress) {
    TextureSet set;
    set.size = {static_cast<std::uint32_t>(materials[0].color.width),
                static_cast<std::uint32_t>(materials[0].color.height), static_cast<std::uint32_t>(materials.size())};
    const std::vector<std::size_t> level_offsets = set.get_level_offsets();
    set.colors.resize(level_offsets.back());
    if (materials[0].heights.width > 0) {
        set.cones.resize(level_offsets.back());
        for (const CityMaterial& material : materials) set.depths.push_back(material.depth);
    }
    parallel_each(static_cast<int>(materials.size()), [&](int layer) {
        const CityMaterial& material = materials[layer];
        const std::vector<Image> colors = generate_mips(material.color, ColorSpace::srgb);
        std::vector<Image> gloss;
        if (material.gloss.width > 0) gloss = generate_mips(to_image(material.gloss), ColorSpace::linear);
        std::vector<ConeMap> cones;
        if (!set.cones.empty()) {
            cones =
                generate_cone_mips({material.heights, find_cones(material.heights, {}, progress.without_reporting())},
                                   progress.without_reporting());
        }
        for (std::size_t level = 0; level < colors.size(); ++level) {
            const std::size_t texel_count = colors[level].bytes.size() / 3;
            const std::size_t layer_offset = level_offsets[level] + layer * texel_count;
            for (std::size_t i = 0; i < texel_count; ++i) {
                const std::uint8_t* rgb = &colors[level].bytes[3 * i];
                const std::uint32_t alpha = gloss.empty() ? 0 : gloss[level].bytes[i];
                set.colors[layer_offset + i] = rgb[0] | rgb[1] << 8 | rgb[2] << 16 | alpha << 24;
                if (cones.empty()) continue;
                set.cones[layer_offset + i] = cones[level].heights.texels[i] | cones[level].cones.texels[i] * 257U
                                                                                   << 16;
            }
        }
    });
    return set;
}

TextureSet extract_color_mip_tail(const TextureSet& set, std::uint32_t max_size) {
    int level = 0;
    while (std::max(set.size[0], set.size[1]) >> level > max_size) ++level;
    return {
        .size = {std::max(set.size[0] >> level, 1U), std::max(set.size[1] >> level, 1U), set.size[2]},
        .colors = {set.colors.begin() + static_cast<std::ptrdiff_t>(set.get_level_offsets()[level]), set.colors.end()}};
}

ColorSampler::ColorSampler(const TextureSet& set)
    : set_(extract_color_mip_tail(set, 512)), level_offsets_(set_.get_level_offsets()) {}

glm::vec3 ColorSampler::sample(int layer, glm::vec2 uv, float filter_width) const {
    static const auto srgb_to_linear = [] {
        std::array<float, 256> table{};
        for (int code = 0; code < 256; ++code) table.at(code) = linear_from_srgb(static_cast<float>(code) / 255);
        return table;
    }();
    const glm::ivec2 base_size(set_.size[0], set_.size[1]);
    const float width_in_texels = filter_width * static_cast<float>(std::max(base_size.x, base_size.y));
    const int level =
        width_in_texels >= 1 ? std::min(std::ilogb(width_in_texels), static_cast<int>(level_offsets_.size()) - 2) : 0;
    const glm::ivec2 size = glm::max(base_size >> level, 1);
    const glm::ivec2 texel = glm::clamp(glm::ivec2(glm::fract(uv) * glm::vec2(size)), glm::ivec2(0), size - 1);
    const std::uint32_t color = set_.colors[level_offsets_[level] + (layer * size.y + texel.y) * size.x + texel.x];
    return {srgb_to_linear[color & 255], srgb_to_linear[color >> 8 & 255], srgb_to_linear[color >> 16 & 255]};
}

}  // namespace relief::city

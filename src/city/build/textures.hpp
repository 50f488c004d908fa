// Builds a city's texture sets, and the low-resolution copies from which the colors of distant LODs are sampled.
#pragma once

#include <cstdint>

#include "city/format/city_file.hpp"
#include "relief/image.hpp"
#include "relief/progress.hpp"

namespace relief::city {

/// One layer of a texture set.
struct CityMaterial {
    Image color;                  ///< 8-bit RGB
    Array2D<std::uint8_t> gloss;  ///< may be empty
    HeightMap heights;            ///< may be empty
    float depth = 0;              ///< relief depth, as a fraction of the texture's edge
    glm::vec2 tile_meters{1};     ///< world size of one tile
    bool has_stories = false;
};

/// Generates mipmaps, and cone maps if the materials have heights. `materials` must be non-empty and of one resolution.
TextureSet make_texture_set(std::span<const CityMaterial> materials, const Progress& progress = {});

/// Returns only the colors, starting at the first mip level whose dimensions are at most `max_size`.
TextureSet extract_color_mip_tail(const TextureSet& set, std::uint32_t max_size);

/// Samples a texture set's colors on the CPU.
class ColorSampler {
public:
    ColorSampler() = default;
    explicit ColorSampler(const TextureSet& set);

    /// Returns the nearest texel's linear color, from the mip whose texels are `filter_width` wide in UV. UVs wrap.
    [[nodiscard]] glm::vec3 sample(int layer, glm::vec2 uv, float filter_width) const;
    [[nodiscard]] bool is_constant_color() const { return set_.colors.size() == 1; }

private:
    TextureSet set_;
    std::vector<std::size_t> level_offsets_;
};

}  // namespace relief::city

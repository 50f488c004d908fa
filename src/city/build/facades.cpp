// Procedural materials. Each maps a position on the tile, in meters from its lower left corner, to a MaterialSample.
#include "city/build/facades.hpp"

#include <algorithm>

#include <glm/glm.hpp>

#include "base/parallel.hpp"
#include "city/build/footprints.hpp"
#include "relief/height.hpp"

namespace relief::city {
namespace {

using glm::vec2;
using glm::vec3;

constexpr float bay_size = story_height;
constexpr float facade_tile_size = bays_per_tile * bay_size;
constexpr float facade_depth = 0.32F;
constexpr float roof_tile_size = 19.2F;
constexpr float roof_depth = 0.5F;

struct MaterialSample {
    vec3 color;
    float depth = 0;  ///< meters behind the polygon
    float gloss = 0;
};

constexpr vec3 white_paint(0.78F, 0.77F, 0.73F);
constexpr vec3 dark_metal(0.035F, 0.038F, 0.042F);
constexpr vec3 limestone(0.6F, 0.56F, 0.47F);
constexpr float wall_depth = 0.08F;

/// Tile positions are non-negative, so the implicit conversion to `cell` rounds down.
float hash_cell(glm::ivec2 cell, std::uint32_t seed) {
    return hash_to_float(hash_uint(cell.x, cell.y), seed);
}

/// Tileable value noise in [0, 1], with `cell_count` lattice cells across the tile.
float sample_value_noise(vec2 uv, vec2 cell_count, std::uint32_t seed) {
    const vec2 position = uv * cell_count;
    const glm::ivec2 base_cell = position;
    const vec2 t = glm::smoothstep(vec2(0), vec2(1), position - vec2(base_cell));
    const auto hash_corner = [&](int x, int y) {
        return hash_cell((base_cell + glm::ivec2(x, y)) % glm::ivec2(cell_count), seed);
    };
    return glm::mix(glm::mix(hash_corner(0, 0), hash_corner(1, 0), t.x),
                    glm::mix(hash_corner(0, 1), hash_corner(1, 1), t.x), t.y);
}

/// Blocks in a running bond.
MaterialSample sample_masonry(vec2 position, vec2 block_size, vec3 color, float color_variation, vec3 mortar) {
    vec2 cell = position / block_size;
    cell.x = glm::mod(cell.x + 0.5F * std::floor(cell.y), std::round(facade_tile_size / block_size.x));
    const vec2 block_position = glm::fract(cell) * block_size;
    if (std::min(block_position.x, block_position.y) < facade_tile_size / 512) return {mortar, wall_depth + 0.008F};
    return {color * (1 + color_variation * (hash_cell(cell, 1) - 0.5F)), wall_depth};
}

/// A rectangle that is horizontally centered in a bay.
struct Opening {
    float half_width;
    float bottom;
    float top;

    /// Returns the signed distance from `bay_position` to the border: positive inside, negative outside.
    [[nodiscard]] float get_signed_distance(vec2 bay_position) const {
        return std::min({half_width - std::abs(bay_position.x), bay_position.y - bottom, top - bay_position.y});
    }
};

/// Glass panes in a frame, with a dark room or a lowered blind behind them.
MaterialSample sample_glazing(const Opening& opening, vec2 bay_position, vec2 pane_count, vec3 frame_color,
                              std::uint32_t room_seed) {
    const vec2 size(2 * opening.half_width, opening.top - opening.bottom);
    const vec2 uv = (bay_position - vec2(-opening.half_width, opening.bottom)) / size;
    const vec2 bar_distance = glm::abs(glm::fract(uv * pane_count + 0.5F) - 0.5F) * size / pane_count;
    if (opening.get_signed_distance(bay_position) < 0.06F) return {frame_color, 0.24F};
    if (std::min(bar_distance.x, bar_distance.y) < 0.019F) return {frame_color, 0.275F};
    const bool is_blind = 1 - uv.y < hash_to_float(room_seed, 2) * 1.2F - 0.55F;
    return {is_blind ? vec3(0.3F, 0.29F, 0.26F) : vec3(0.026F, 0.036F, 0.048F) * (0.6F + hash_to_float(room_seed, 3)),
            0.3F, 1};
}

MaterialSample sample_door(vec2 bay_position, const Opening& opening, vec3 paint_color) {
    if (opening.get_signed_distance(bay_position) < 0.07F) return {white_paint, 0.22F};
    if (bay_position.y > 2.1F)
        return sample_glazing({opening.half_width, 2.1F, opening.top}, bay_position, {3, 1}, white_paint, 0);
    const vec2 panel_offset =
        glm::abs(vec2(std::abs(bay_position.x) - 0.24F, glm::mod(bay_position.y - 0.1F, 1.0F) - 0.5F));
    return {paint_color, panel_offset.x < 0.14F && panel_offset.y < 0.36F ? 0.315F : 0.29F, 0.2F};
}

/// A residential facade: sash windows above sills, and a door in the center bay.
MaterialSample sample_residential_facade(Facade kind, vec2 position, vec2 bay_position, glm::ivec2 bay_index) {
    const bool is_door = bay_index == glm::ivec2(1, 0);
    const Opening opening = is_door ? Opening{0.58F, -0.1F, 2.6F} : Opening{0.6F, 0.85F, 2.6F};
    const float signed_distance = opening.get_signed_distance(bay_position);
    if (signed_distance > 0 && is_door) {
        const std::array paint_colors{vec3(0.015F, 0.06F, 0.035F), vec3(0.16F, 0.012F, 0.012F),
                                      vec3(0.012F, 0.02F, 0.06F)};
        return sample_door(bay_position, opening, paint_colors.at(static_cast<std::size_t>(kind)));
    }
    if (signed_distance > 0)
        return sample_glazing(opening, bay_position, {2, 2}, white_paint,
                              bay_index.x + 3 * bay_index.y + 9 * int(kind));
    if (!is_door && Opening{0.72F, 0.75F, 0.86F}.get_signed_distance(bay_position) > 0) return {white_paint, 0};
    // Gives the window reveal, which spans two texels, a uniform color.
    if (signed_distance > -0.025F) return {white_paint, wall_depth};
    if (bay_position.y > bay_size - 0.14F) return {kind == Facade::stucco ? white_paint : limestone, 0.02F};
    if (kind == Facade::stucco) {
        constexpr vec3 stucco_color(0.7F, 0.66F, 0.57F);
        if (signed_distance > -0.13F) return {white_paint, 0.035F};
        const bool is_groove = bay_index.y == 0 && glm::mod(position.y, 0.4F) < 0.035F;
        return {is_groove ? stucco_color * 0.8F : stucco_color, is_groove ? wall_depth + 0.03F : wall_depth};
    }
    const bool is_red = kind == Facade::red_brick;
    if (Opening{0.72F, 2.59F, 2.84F}.get_signed_distance(bay_position) > 0)
        return {is_red ? limestone : vec3(0.3F, 0.11F, 0.06F), 0.06F};
    return sample_masonry(position, {0.24F, 0.075F}, is_red ? vec3(0.29F, 0.095F, 0.055F) : vec3(0.39F, 0.28F, 0.14F),
                          0.5F, is_red ? vec3(0.3F, 0.23F, 0.18F) : vec3(0.33F, 0.29F, 0.22F));
}

/// A commercial facade: stone piers, with shops below offices.
MaterialSample sample_commercial_facade(vec2 position, vec2 bay_position, glm::ivec2 bay_index) {
    const bool is_shop = bay_index.y == 0;
    const Opening opening =
        is_shop ? Opening{1.2F, bay_index.x == 1 ? 0.02F : 0.45F, 2.4F} : Opening{0.92F, 0.75F, 2.7F};
    if (opening.get_signed_distance(bay_position) > 0) {
        return sample_glazing(opening, bay_position, {is_shop ? 2 : 3, is_shop ? 1 : 2}, dark_metal,
                              40 + bay_index.x + 3 * bay_index.y);
    }
    if (is_shop && Opening{1.2F, 2.39F, 2.85F}.get_signed_distance(bay_position) > 0) {
        const std::array sign_colors{vec3(0.02F, 0.05F, 0.11F), vec3(0.17F, 0.025F, 0.025F),
                                     vec3(0.025F, 0.08F, 0.05F)};
        return {sign_colors.at(bay_index.x), 0.1F};
    }
    if (bay_position.y > bay_size - 0.2F) return {limestone * 1.08F, 0};
    MaterialSample sample =
        sample_masonry(position, {0.8F, 0.4F}, limestone * (position.y < 0.4F ? 0.55F : 1), 0.14F, limestone * 0.7F);
    if (std::abs(bay_position.x) > 1.3F) sample.depth -= 0.05F;
    return sample;
}

/// A glass curtain wall.
MaterialSample sample_curtain_wall(vec2 position, vec2 bay_position, glm::ivec2 bay_index) {
    constexpr vec3 aluminum(0.36F, 0.38F, 0.4F);
    if (std::abs(glm::mod(position.x + 0.8F, 1.6F) - 0.8F) < 0.05F) return {aluminum, 0};
    if (std::abs(bay_position.y - 2.4F) < 0.035F || bay_position.y > bay_size - 0.06F) return {aluminum, 0.07F};
    if (bay_position.y > 2.4F) return {vec3(0.17F, 0.22F, 0.26F), 0.12F, 0.5F};
    const float pane_brightness = 0.7F + 0.6F * hash_cell(position / vec2(1.6F, bay_size), 5);
    return {vec3(0.06F, 0.115F, 0.165F) * (bay_index.y == 0 ? 0.4F * pane_brightness : pane_brightness),
            bay_index.y == 0 ? 0.3F : 0.16F, 1};
}

MaterialSample sample_facade(Facade kind, vec2 position) {
    const glm::ivec2 bay_index = position / bay_size;
    const vec2 bay_position = position - vec2(bay_index) * bay_size - vec2(bay_size / 2, 0);
    if (kind == Facade::glass) return sample_curtain_wall(position, bay_position, bay_index);
    MaterialSample sample = kind == Facade::stone ? sample_commercial_facade(position, bay_position, bay_index)
                                                  : sample_residential_facade(kind, position, bay_position, bay_index);
    const float streaks = sample_value_noise(position / facade_tile_size, {40, 3}, 6) +
                          sample_value_noise(position / facade_tile_size, {7, 6}, 7);
    sample.color *= (0.88F + 0.12F * streaks) * glm::mix(0.7F, 1.0F, glm::smoothstep(0.0F, 0.7F, position.y));
    return sample;
}

MaterialSample sample_roof(Roof kind, vec2 position) {
    const bool is_metal = kind == Roof::sheet_metal;
    const vec2 cell = position / (roof_tile_size / 4);
    const std::uint32_t seed = is_metal ? 10 : 20;
    const float feature_selector = hash_cell(cell, seed);
    const vec2 center = vec2(hash_cell(cell, seed + 1), hash_cell(cell, seed + 2)) * 0.4F + 0.3F;
    const vec2 offset = (glm::fract(cell) - center) * (roof_tile_size / 4);
    const auto get_box_distance = [&](vec2 half_size) {
        return std::min(half_size.x - std::abs(offset.x), half_size.y - std::abs(offset.y));
    };
    if (const float skylight_distance = get_box_distance({0.45F, 0.7F});
        feature_selector < 0.25F && skylight_distance > 0) {
        return skylight_distance < 0.09F ? MaterialSample{vec3(0.7F), 0.3F}
                                         : MaterialSample{vec3(0.12F, 0.17F, 0.22F), 0.33F, 1};
    }
    if (feature_selector > 0.8F && get_box_distance(is_metal ? vec2(0.7F, 0.3F) : vec2(1.1F, 0.7F)) > 0) {
        const bool is_vent =
            glm::length(vec2(std::abs(offset.x) - (is_metal ? 0.3F : 0.52F), offset.y)) < (is_metal ? 0.14F : 0.4F);
        return {is_vent ? vec3(0.1F) : is_metal ? vec3(0.75F, 0.5F, 0.36F) : vec3(0.85F), is_vent ? 0.1F : 0};
    }
    const float stains = 0.78F + 0.16F * sample_value_noise(position / roof_tile_size, vec2(5), seed) +
                         0.1F * sample_value_noise(position / roof_tile_size, vec2(23), 9);
    if (!is_metal) return {vec3(0.6F * stains * (0.85F + 0.3F * hash_cell(position * 26.0F, 4))), roof_depth};
    const bool is_seam = glm::mod(position.x, 0.6F) < 0.075F;
    const float strip_brightness = 0.93F + 0.14F * hash_cell(position / vec2(0.6F, 4.8F), 8);
    return {vec3(0.6F * stains * strip_brightness), is_seam ? roof_depth - 0.05F : roof_depth};
}

CityMaterial generate_material(int resolution, float tile_meters, float depth,
                               const std::function<MaterialSample(vec2)>& sample_material) {
    CityMaterial material{.gloss = {resolution, resolution},
                          .heights = {resolution, resolution},
                          .depth = depth / tile_meters,
                          .tile_meters = vec2(tile_meters)};
    Image linear(resolution, resolution, 3, ComponentType::f32);
    parallel_each(resolution, [&](int y) {
        for (int x = 0; x < resolution; ++x) {
            const MaterialSample sample =
                sample_material((vec2(x, resolution - 1 - y) + 0.5F) * (tile_meters / static_cast<float>(resolution)));
            linear.row<vec3>(y)[x] = sample.color;
            material.gloss(x, y) = static_cast<std::uint8_t>(sample.gloss * 255);
            material.heights(x, y) = static_cast<std::uint16_t>((1 - sample.depth / depth) * 65535);
        }
    });
    // Bakes ambient occlusion into the color, so that window reveals stay dark where the relief has faded out.
    const Array2D<std::uint8_t> ambient_occlusion = occlusion_from_height(material.heights, material.depth, {});
    for (int y = 0; y < resolution; ++y) {
        for (int x = 0; x < resolution; ++x)
            linear.row<vec3>(y)[x] *= 0.35F + 0.65F / 255 * static_cast<float>(ambient_occlusion(x, y));
    }
    material.color = convert_image(linear, 3, ComponentType::u8, ColorSpace::srgb);
    return material;
}

}  // namespace

CityMaterial make_facade(Facade kind, int resolution) {
    CityMaterial material = generate_material(resolution, facade_tile_size, facade_depth,
                                              [kind](vec2 position) { return sample_facade(kind, position); });
    material.has_stories = true;
    return material;
}

CityMaterial make_roof(Roof kind, int resolution) {
    return generate_material(resolution, roof_tile_size, roof_depth,
                             [kind](vec2 position) { return sample_roof(kind, position); });
}

}  // namespace relief::city

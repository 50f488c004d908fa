// Packs prisms into the block map encoding that shaders/city/shared.h defines.
#include <algorithm>

#include <glm/glm.hpp>

#include "city/build/prisms.hpp"
#include "city/format/shared.hpp"

namespace relief::city {
namespace {

constexpr int wall_grid_size = block_map_size / 2;

std::uint32_t pack_color(glm::vec3 linear, glm::uvec3 bits) {
    const glm::uvec3 quantized =
        glm::round(glm::sqrt(glm::clamp(linear, 0.0F, 1.0F)) * glm::vec3((glm::uvec3(1) << bits) - 1U));
    return quantized.r | quantized.g << bits.r | quantized.b << (bits.r + bits.g);
}

std::uint32_t pack_snorm4x2(glm::vec2 value) {
    const glm::uvec2 quantized = glm::round(glm::clamp(value, -1.0F, 1.0F) * 7.0F + 7.0F);
    return quantized.x | quantized.y << 4;
}

/// Returns the mean height if the height range is small relative to the prism's `width`. Otherwise it tends to min_y or
/// max_y, whichever covers more of the prism, because an intermediate height would render as a ledge.
float get_prism_height(const TopSums& top, float width) {
    const float mean = top.height / top.coverage;
    const float height_range = top.max_y - top.min_y;
    if (height_range <= width / 2) return mean;
    return std::clamp(top.min_y + height_range / 2 + (mean - top.min_y - height_range / 2) * (2 * height_range / width),
                      top.min_y, top.max_y);
}

/// One pass of a separable max filter of radius CITY_HEIGHT_BOUND_RADIUS. The result is transposed.
Array2D<std::uint8_t> dilate_and_transpose(const Array2D<std::uint8_t>& heights) {
    Array2D<std::uint8_t> result(block_map_size, block_map_size);
    for (int z = 0; z < block_map_size; ++z) {
        for (int x = 0; x < block_map_size; ++x) {
            result(z, x) =
                *std::max_element(heights.row(z) + std::max(x - CITY_HEIGHT_BOUND_RADIUS, 0),
                                  heights.row(z) + std::min(x + CITY_HEIGHT_BOUND_RADIUS + 1, block_map_size));
        }
    }
    return result;
}

/// Packs the 2 × 2 prisms from (x, z). A wall's height step may fall in an adjacent prism, so those have weight 0.25.
std::uint32_t pack_walls(const PrismGrid& prisms, const std::vector<TopSums>& tops, int x, int z) {
    WallSums walls;
    TopSums top;
    for (int row = std::max(z - 1, 0); row < std::min(z + 3, block_map_size); ++row) {
        for (int column = std::max(x - 1, 0); column < std::min(x + 3, block_map_size); ++column) {
            const bool is_in_block = (row ^ z) < 2 && (column ^ x) < 2;
            walls.add(prisms[row * block_map_size + column].walls, is_in_block ? 1 : 0.25F);
            if (is_in_block) top.add(tops[row * block_map_size + column], 1);
        }
    }
    const glm::vec3 normal = glm::normalize(top.normal + glm::vec3(0, 1e-6F, 0));
    const std::uint32_t packed_normal = pack_snorm4x2({normal.x, normal.z}) << 24;
    if (walls.area < 0.005F)
        return pack_color(top.color / std::max(top.coverage, 1e-6F), {5, 6, 5}) | CITY_NO_WALLS << 16 | packed_normal;
    const glm::vec2 normal_moments =
        glm::vec2(walls.normal_moments.x - walls.normal_moments.z, 2 * walls.normal_moments.y) / walls.area;
    return pack_color(walls.color / walls.area, {5, 6, 5}) | pack_snorm4x2(normal_moments) << 16 | packed_normal;
}

}  // namespace

std::vector<std::uint32_t> pack_block_map(const PrismGrid& prisms, float width, float min_y, float max_y) {
    std::vector<TopSums> tops;
    Array2D<std::uint8_t> heights(block_map_size, block_map_size);
    for (const Prism& prism : prisms) {
        const TopSums& top = prism.gap_height > width ? prism.lower : prism.upper;
        const float normalized_height =
            std::clamp((get_prism_height(top, width) - min_y) / (max_y - min_y), 0.0F, 1.0F);
        heights.texels[tops.size()] = top.coverage < 0.5F ? 0 : 1 + std::lround(normalized_height * 254);
        tops.push_back(top);
    }
    const Array2D<std::uint8_t> max_heights = dilate_and_transpose(dilate_and_transpose(heights));

    std::vector<std::uint32_t> words;
    words.reserve(block_map_size * CITY_BLOCK_ROWS);
    for (std::size_t i = 0; i < tops.size(); ++i) {
        std::uint32_t height_bound_code = 0;
        while (height_bound_code < 15 && city_decode_height_bound(static_cast<float>(height_bound_code)) <
                                             static_cast<float>(max_heights.texels[i]))
            ++height_bound_code;
        const std::uint32_t color = pack_color(tops[i].color / std::max(tops[i].coverage, 1e-6F), {7, 7, 6});
        words.push_back(heights.texels[i] | height_bound_code << 8 | color << 12);
    }
    for (int i = 0; i < wall_grid_size * wall_grid_size; ++i)
        words.push_back(pack_walls(prisms, tops, i % wall_grid_size * 2, i / wall_grid_size * 2));
    return words;
}

}  // namespace relief::city

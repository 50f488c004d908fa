#include "city/build/ground.hpp"

#include <algorithm>

#include <glm/glm.hpp>

#include "city/build/outline.hpp"
#include "city/format/shared.hpp"

namespace relief::city {
namespace {

using glm::vec2;

/// Calls `visit(index, position)` for each grid point in the rectangle from `min_corner` to `max_corner`.
void for_each_point(vec2 min_corner, vec2 max_corner, float spacing, const auto& visit) {
    const glm::ivec2 first = glm::max(glm::ceil(min_corner / spacing), 0.0F);
    const glm::ivec2 last = glm::min(glm::floor(max_corner / spacing), float{block_map_size});
    for (int z = first.y; z <= last.y; ++z) {
        for (int x = first.x; x <= last.x; ++x) visit(z * ground_map_size + x, vec2(x, z) * spacing);
    }
}

}  // namespace

GroundMap compute_ground_map(std::span<const Triangle> triangles, float tile_size) {
    const float spacing = tile_size / block_map_size;
    std::vector<float> squared_distances(ground_map_size * ground_map_size,
                                         CITY_GROUND_MAX_DISTANCE * CITY_GROUND_MAX_DISTANCE);
    std::vector<bool> is_inside(squared_distances.size());
    for (const Triangle& triangle : triangles) {
        const auto& [first, second, third] = triangle.vertices;
        const vec2 a(first.position.x, first.position.z);
        const vec2 b(second.position.x, second.position.z);
        const vec2 c(third.position.x, third.position.z);
        if (first.normal.y > 0.5F) {
            for_each_point(glm::min(a, glm::min(b, c)), glm::max(a, glm::max(b, c)), spacing,
                           [&](int i, vec2 position) {
                               if (std::min({compute_signed_area(a, b, position), compute_signed_area(b, c, position),
                                             compute_signed_area(c, a, position)}) >= 0)
                                   is_inside[i] = true;
                           });
        } else if (first.position.y == 0 && second.position.y == 0 && a != b) {
            const vec2 scaled_edge = (b - a) / glm::dot(b - a, b - a);
            for_each_point(glm::min(a, b) - CITY_GROUND_MAX_DISTANCE, glm::max(a, b) + CITY_GROUND_MAX_DISTANCE,
                           spacing, [&](int i, vec2 position) {
                               const vec2 offset =
                                   position - a - (b - a) * glm::clamp(glm::dot(position - a, scaled_edge), 0.0F, 1.0F);
                               squared_distances[i] = std::min(squared_distances[i], glm::dot(offset, offset));
                           });
        }
    }
    GroundMap map(squared_distances.size());
    for (std::size_t i = 0; i < map.size(); ++i) {
        const float distance = std::max(
            is_inside[i] ? -std::sqrt(squared_distances[i]) : std::sqrt(squared_distances[i]), -CITY_GROUND_MAX_INSET);
        map[i] =
            std::lround((distance + CITY_GROUND_MAX_INSET) / (CITY_GROUND_MAX_INSET + CITY_GROUND_MAX_DISTANCE) * 255);
    }
    return map;
}

GroundMap merge_ground_maps(const std::array<const GroundMap*, 4>& children) {
    const auto get_child_texel = [&](int x, int z) {
        const int child_x = x > block_map_size ? 1 : 0;
        const int child_z = z > block_map_size ? 1 : 0;
        const GroundMap* child = children.at(child_x + 2 * child_z);
        return child == nullptr
                   ? 255
                   : (*child)[(z - child_z * block_map_size) * ground_map_size + x - child_x * block_map_size];
    };
    // A tent filter. On the border it runs only along the border, so that adjacent tiles compute identical values.
    const auto get_filter_radius = [](int i) { return i % block_map_size == 0 ? 0 : 1; };
    GroundMap map(ground_map_size * ground_map_size);
    for (int z = 0; z < ground_map_size; ++z) {
        for (int x = 0; x < ground_map_size; ++x) {
            int sum = 8;
            for (const int dz : {-get_filter_radius(z), 0, 0, get_filter_radius(z)}) {
                for (const int dx : {-get_filter_radius(x), 0, 0, get_filter_radius(x)})
                    sum += get_child_texel(2 * x + dx, 2 * z + dz);
            }
            map[z * ground_map_size + x] = sum / 16;
        }
    }
    return map;
}

glm::vec3 sample_ground_color(const GroundMap& map, vec2 position, float filter_width_meters) {
    const glm::ivec2 cell = position;
    const vec2 t = position - vec2(cell);
    const std::uint8_t* texels = &map[cell.y * ground_map_size + cell.x];
    const float encoded_distance =
        glm::mix(glm::mix<float>(texels[0], texels[1], t.x),
                 glm::mix<float>(texels[ground_map_size], texels[ground_map_size + 1], t.x), t.y);
    return city_ground_color(city_decode_distance(encoded_distance / 255), filter_width_meters);
}

}  // namespace relief::city

// Ground maps: signed distance fields of the walls. shaders/city/shared.h defines the encoding.
#pragma once

#include <cstdint>

#include "city/build/geometry_source.hpp"

namespace relief::city {

/// ground_map_size² encoded distances, row-major with rows in increasing z.
using GroundMap = std::vector<std::uint8_t>;

/// Computes the map of the tile from (0, 0) to (tile_size, tile_size). `triangles` must include every triangle within
/// CITY_GROUND_MAX_DISTANCE of the tile.
GroundMap compute_ground_map(std::span<const Triangle> triangles, float tile_size);

/// Downsamples four children, indexed by x + 2 z. A null child is empty ground.
GroundMap merge_ground_maps(const std::array<const GroundMap*, 4>& children);

/// Returns the linear ground color at `position`, which is in prism widths from the map's origin.
glm::vec3 sample_ground_color(const GroundMap& map, glm::vec2 position, float filter_width_meters);

}  // namespace relief::city

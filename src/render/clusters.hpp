// Clustered light culling on a world-space grid, with one light list per cell. The grid wraps around, so its size is
// independent of the lights' spread. It does not depend on the camera, so it is rebuilt only when a light changes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "render/shared.hpp"

namespace relief::render {

struct ClusterGrid {
    vec3 origin{0};
    float cells_per_meter = 0;
    ivec3 cell_counts{1};  ///< powers of two
    /// Cluster i's light indices are entries[entries[i] .. entries[i + 1]). In cluster order, x varies fastest.
    std::vector<std::int32_t> entries{2, 2};
};

/// Each sphere is (center, radius). spheres[i] is stored as light index `first_index` + i.
ClusterGrid cluster_lights(std::span<const vec4> spheres, int first_index);

}  // namespace relief::render

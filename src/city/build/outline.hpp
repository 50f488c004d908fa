// Repairs and triangulates a footprint's polygons.
#pragma once

#include <span>

#include "city/build/footprints.hpp"

namespace relief::city {

/// Points are (x, z). Seen from above, the interior is to the left of each ring, and triangles are counterclockwise.
struct Outline {
    std::vector<std::vector<glm::vec2>> rings;  ///< the first point is not repeated at the end
    std::vector<glm::vec2> triangles;           ///< three points each; empty if the area is zero
    float area = 0;
    bool was_repaired = false;
    bool has_excess_intersections = false;  ///< exceeds max_self_intersections; the outline is then empty

    [[nodiscard]] bool contains(glm::vec2 point) const;
};

/// Returns one outline per footprint, computed in parallel. Rings may be open, have either winding order, repeat points
/// and self-intersect.
std::vector<Outline> triangulate_footprints(std::span<const Footprint> footprints, const Progress& progress = {});

/// Positive if the vertices are counterclockwise, seen from above.
inline float compute_signed_area(glm::vec2 a, glm::vec2 b, glm::vec2 c) {
    return ((b.y - a.y) * (c.x - a.x) - (b.x - a.x) * (c.y - a.y)) / 2;
}

}  // namespace relief::city

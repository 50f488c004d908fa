// The bounding hierarchy that the cone search traverses. Each node has 4 × 4 children, one per SIMD lane.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "bake/cone_rule.h"
#include "relief/cone.hpp"

namespace relief {

inline constexpr int cone_fanout = 4;
inline constexpr int cone_lanes = cone_fanout * cone_fanout;

/// A leaf of 4 × 4 texels, row-major. Texels past the map's border have an empty limit mask.
struct ConeBlock {
    std::array<std::uint16_t, cone_lanes> heights;
    std::array<std::uint8_t, cone_lanes> limit_masks;  ///< the quadrants in which each texel limits cones
};

/// Two upper bounds on the limiting texels of each child, per quadrant. The flat bound is tight on rough terrain and at
/// discontinuities. The tilted bound is tight on slopes, where all uphill texels give nearly the same ratio.
struct alignas(64) ConeNode {
    using Lanes = std::array<float, cone_lanes>;
    static constexpr float empty_bound = -1e9F;

    std::array<Lanes, 4> flat;    ///< maximum height, or `empty_bound`
    std::array<Lanes, 4> tilted;  ///< height of a bounding plane at the child's center
    Lanes slope_x;                ///< gradient of that plane, per texel
    Lanes slope_y;
};

/// Cells are uninitialized, so that page faults occur in parallel on the threads that fill them.
template <typename Cell>
struct ConeGrid {
    int columns = 0;
    int rows = 0;
    std::unique_ptr<Cell[]> cells;

    ConeGrid(int column_count, int row_count)
        : columns(column_count),
          rows(row_count),
          cells(std::make_unique_for_overwrite<Cell[]>(std::size_t(column_count) * row_count)) {}
    Cell& operator()(int x, int y) const { return cells[y * columns + x]; }
};

struct ConePyramid {
    ConePyramid(const HeightMap& heights, const ConeOptions& cone_options);

    /// Returns the width, in texels, of the nodes in levels[level].
    static constexpr int get_node_size(int level) { return 16 << 2 * level; }

    [[nodiscard]] float get_radius_scale() const {
        return get_cone_radius_scale(std::max(width, height), options.max_height_value);
    }

    int width;
    int height;
    ConeOptions options;
    ConeGrid<ConeBlock> blocks;
    std::vector<ConeGrid<ConeNode>> levels;  ///< from the parents of blocks up to a single root
    float max_height = 0;                    ///< maximum limiting height
};

}  // namespace relief

#include "heightfield/cone_pyramid.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "bake/cone_rule.h"
#include "base/parallel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "heightfield/cone_pyramid.cpp"
#include <hwy/foreach_target.h>

#include "heightfield/cone_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relief::HWY_NAMESPACE {
namespace {

/// Copies row `y` with one wrapped or clamped texel of padding at each end.
void copy_padded_row(const HeightMap& heights, WrapModes wrap_modes, int y, std::uint16_t* row) {
    const std::uint16_t* source = heights.row(wrap_index(y, heights.height, wrap_modes.v));
    row[0] = source[wrap_index(-1, heights.width, wrap_modes.u)];
    std::copy_n(source, heights.width, row + 1);
    row[heights.width + 1] = source[wrap_index(heights.width, heights.width, wrap_modes.u)];
}

void compute_limit_masks(const std::uint16_t* HWY_RESTRICT north, const std::uint16_t* HWY_RESTRICT center,
                         const std::uint16_t* HWY_RESTRICT south, int width, std::uint8_t* HWY_RESTRICT limit_masks) {
    for (int x = 0; x < width; ++x) {
        limit_masks[x] = get_limiting_quadrants(north[x], north[x + 1], north[x + 2], center[x], center[x + 1],
                                                center[x + 2], south[x], south[x + 1], south[x + 2]);
    }
}

void fill_blocks(const HeightMap& heights, ConePyramid& pyramid, int node_row) {
    const int width = heights.width;
    const int padded_width = pyramid.blocks.columns * cone_fanout;
    std::array<std::vector<std::uint16_t>, 3> rows;
    for (auto& row : rows) row.resize(padded_width + 2);
    std::vector<std::uint8_t> limit_masks(padded_width);
    std::fill_n(limit_masks.begin(), width, all_quadrants);

    const int top = node_row * ConePyramid::get_node_size(0);
    copy_padded_row(heights, pyramid.options.edge, top - 1, rows[1].data());
    copy_padded_row(heights, pyramid.options.edge, top, rows[2].data());
    for (int y = top; y < top + ConePyramid::get_node_size(0); ++y) {
        std::ranges::rotate(rows, rows.begin() + 1);
        copy_padded_row(heights, pyramid.options.edge, y + 1, rows[2].data());
        if (y >= heights.height) {
            std::ranges::fill(limit_masks, 0);
        } else if (pyramid.options.kind == ConeKind::relaxed) {
            compute_limit_masks(rows[0].data(), rows[1].data(), rows[2].data(), width, limit_masks.data());
        }
        ConeBlock* block = &pyramid.blocks(0, y / cone_fanout);
        const int lane = y % cone_fanout * cone_fanout;
        for (int x = 0; x < padded_width; x += cone_fanout, ++block) {
            std::memcpy(&block->heights[lane], &rows[1][x + 1], cone_fanout * sizeof(std::uint16_t));
            std::memcpy(&block->limit_masks[lane], &limit_masks[x], cone_fanout);
        }
    }
}

/// Computes the bounds of a node's 16 blocks, one per lane.
void compute_block_bounds(const ConePyramid& pyramid, int node_x, int node_y, ConeNode& node) {
    alignas(64) std::array<Lanes<std::int32_t>, cone_lanes> texels;
    for (int child = 0; child < cone_lanes; ++child) {
        const ConeBlock& block =
            pyramid.blocks(node_x * cone_fanout + child % cone_fanout, node_y * cone_fanout + child / cone_fanout);
        for (int i = 0; i < cone_lanes; ++i) texels[i][child] = block.heights[i] << 4 | block.limit_masks[i];
    }
    for_each_vector([&](int first_lane) HWY_ATTR {
        const auto height = [&](int i) HWY_ATTR {
            return ConvertTo(float_tag, hn::ShiftRight<4>(load(texels[i], first_lane)));
        };
        Floats slope_x = Zero(float_tag);
        Floats slope_y = Zero(float_tag);
        // Least-squares plane fit. The squared offsets from the center along one axis sum to 20.
        for (int i = 0; i < cone_lanes; ++i) {
            slope_x = MulAdd(height(i), splat((lane_x[i] - 1.5F) / 20), slope_x);
            slope_y = MulAdd(height(i), splat((lane_y[i] - 1.5F) / 20), slope_y);
        }
        store(slope_x, node.slope_x, first_lane);
        store(slope_y, node.slope_y, first_lane);
        for (int quadrant = 0; quadrant < 4; ++quadrant) {
            Floats flat = splat(ConeNode::empty_bound);
            Floats tilted = flat;
            for (int i = 0; i < cone_lanes; ++i) {
                const auto limit_masks =
                    RebindMask(float_tag, TestBit(load(texels[i], first_lane), Set(int_tag, 1 << quadrant)));
                const Floats plane_offset = MulAdd(slope_x, splat(lane_x[i] - 1.5F), slope_y * splat(lane_y[i] - 1.5F));
                flat = IfThenElse(limit_masks, Max(flat, height(i)), flat);
                tilted = IfThenElse(limit_masks, Max(tilted, height(i) - plane_offset), tilted);
            }
            store(flat, node.flat[quadrant], first_lane);
            store(tilted, node.tilted[quadrant], first_lane);
        }
    });
}

}  // namespace

void build_node_row(const HeightMap& heights, ConePyramid& pyramid, int node_row) {
    fill_blocks(heights, pyramid, node_row);
    const ConeGrid<ConeNode>& nodes = pyramid.levels.front();
    for (int x = 0; x < nodes.columns; ++x) compute_block_bounds(pyramid, x, node_row, nodes(x, node_row));
}

/// Writes the bounds of `node`, whose children are `child_size` texels wide, to `lane` of `parent`.
void bound_node(const ConeNode& node, int child_size, ConeNode& parent, int lane) {
    const float slope_x =
        reduce_sum([&](int first_lane) HWY_ATTR { return load(node.slope_x, first_lane); }) / cone_lanes;
    const float slope_y =
        reduce_sum([&](int first_lane) HWY_ATTR { return load(node.slope_y, first_lane); }) / cone_lanes;
    parent.slope_x[lane] = slope_x;
    parent.slope_y[lane] = slope_y;
    const Floats half_extent = splat(0.5F * (child_size - 1));
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
        parent.flat[quadrant][lane] =
            reduce_max([&](int first_lane) HWY_ATTR { return load(node.flat[quadrant], first_lane); });
        parent.tilted[quadrant][lane] = reduce_max([&](int first_lane) HWY_ATTR {
            const Floats slope_difference = Abs(load(node.slope_x, first_lane) - splat(slope_x)) +
                                            Abs(load(node.slope_y, first_lane) - splat(slope_y));
            const Floats from_tilted = MulAdd(slope_difference, half_extent, load(node.tilted[quadrant], first_lane));
            const Floats from_flat = MulAdd(splat(std::abs(slope_x) + std::abs(slope_y)), half_extent,
                                            load(node.flat[quadrant], first_lane));
            const Floats plane_offset = (load(lane_x, first_lane) - splat(1.5F)) * splat(slope_x * child_size) +
                                        (load(lane_y, first_lane) - splat(1.5F)) * splat(slope_y * child_size);
            return Min(from_tilted, from_flat) - plane_offset;
        });
    }
}

}  // namespace relief::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relief {
namespace {

HWY_EXPORT(build_node_row);
HWY_EXPORT(bound_node);

int get_node_count(int texels, int level) {
    return (texels + ConePyramid::get_node_size(level) - 1) / ConePyramid::get_node_size(level);
}

void compute_child_bounds(const ConeGrid<ConeNode>& children, int grandchild_size, int x, int y, ConeNode& node) {
    node = {};
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
        node.flat[quadrant].fill(ConeNode::empty_bound);
        node.tilted[quadrant].fill(ConeNode::empty_bound);
    }
    for (int lane = 0; lane < cone_lanes; ++lane) {
        const int child_x = x * cone_fanout + lane % cone_fanout;
        const int child_y = y * cone_fanout + lane / cone_fanout;
        if (child_x >= children.columns || child_y >= children.rows) continue;
        HWY_DYNAMIC_DISPATCH(bound_node)(children(child_x, child_y), grandchild_size, node, lane);
    }
}

}  // namespace

ConePyramid::ConePyramid(const HeightMap& heights, const ConeOptions& cone_options)
    : width(heights.width),
      height(heights.height),
      options(cone_options),
      blocks(get_node_count(width, 0) * cone_fanout, get_node_count(height, 0) * cone_fanout) {
    levels.emplace_back(get_node_count(width, 0), get_node_count(height, 0));
    parallel_each(levels[0].rows, [&](int row) { HWY_DYNAMIC_DISPATCH(build_node_row)(heights, *this, row); });
    for (int level = 1; levels.back().columns * levels.back().rows > 1; ++level) {
        const ConeGrid<ConeNode>& nodes =
            levels.emplace_back(get_node_count(width, level), get_node_count(height, level));
        parallel_each(nodes.rows, [&](int y) {
            for (int x = 0; x < nodes.columns; ++x) {
                compute_child_bounds(levels[level - 1], get_node_size(level - 1) / cone_fanout, x, y, nodes(x, y));
            }
        });
    }
    for (const auto& flat : levels.back()(0, 0).flat) max_height = std::max(max_height, std::ranges::max(flat));
}

}  // namespace relief
#endif

// A packet is the 16 cones of one block, one per lane, with the tests that narrow them or cull a node.
#if defined(RELIEF_CONE_PACKET_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELIEF_CONE_PACKET_INL
#undef RELIEF_CONE_PACKET_INL
#else
#define RELIEF_CONE_PACKET_INL
#endif

#include <cstdint>
#include <cstring>
#include <span>

#include "heightfield/cone_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relief::HWY_NAMESPACE {

inline constexpr int max_columns = max_image_dimension / cone_fanout;

/// Identifies a block or a node in one periodic copy of the map.
struct NodeRef {
    int cell;  ///< row × max_columns + column, in its grid
    int x;     ///< position of its first texel
    int y;

    template <typename Cell>
    [[nodiscard]] const Cell& lookup(const ConeGrid<Cell>& grid) const {
        return grid(static_cast<unsigned>(cell) % max_columns, static_cast<unsigned>(cell) / max_columns);
    }
};

/// Number of nodes expanded at a time.
inline constexpr int batch_size = 32;
inline constexpr int max_children = batch_size * cone_lanes;

struct NodeList {
    std::array<NodeRef, max_children + 1> node_refs;
    int count = 0;

    void add(const NodeRef& node_ref) { node_refs[count++] = node_ref; }
    void add_if(bool condition, const NodeRef& node_ref) {
        node_refs[count] = node_ref;
        count += static_cast<int>(condition);
    }
    [[nodiscard]] std::span<const NodeRef> span() const { return {node_refs.data(), static_cast<std::size_t>(count)}; }
};

/// The bounds of one child of a ConeNode, reduced over the quadrants that it overlaps.
struct Bound {
    float x;  ///< center
    float y;
    float flat;
    float tilted;
    float slope_x;
    float slope_y;
};

/// Returns the squared distance to a square with the given center offset and `half_extent`, clamped to lie outside
/// cone_near_radius.
HWY_INLINE Floats get_far_distance_squared(Floats offset_x, Floats offset_y, Floats half_extent) {
    const Floats distance_x = Max(Abs(offset_x), half_extent) - half_extent;
    const Floats distance_y = Max(Abs(offset_y), half_extent) - half_extent;
    return Max(MulAdd(distance_x, distance_x, distance_y * distance_y), splat(cone_near_radius * cone_near_radius + 1));
}

struct alignas(64) Packet {
    Lanes<float> height;
    Lanes<float> code;
    Lanes<float> slope;  ///< height per texel of the cone's side, underestimated by `max_relative_error`
    int x;
    int y;
    float radius_scale;

    HWY_INLINE void load_codes(const ConePyramid& pyramid, const ConeCodes& codes, int left, int top) {
        x = left;
        y = top;
        radius_scale = pyramid.get_radius_scale();
        // Lanes past the border get minimal cones far above the map, which nothing intersects.
        alignas(16) Lanes<std::uint8_t> bytes{};
        for_each_row(codes,
                     [&](int row, auto count) { std::memcpy(&bytes[row * cone_fanout], &codes(x, y + row), count); });
        for_each_vector([&](int first_lane) HWY_ATTR {
            const Floats stored =
                ConvertTo(float_tag, load(pyramid.blocks(x / cone_fanout, y / cone_fanout).heights, first_lane));
            const Floats current_codes = ConvertTo(float_tag, load(bytes, first_lane));
            store(IfThenElse(current_codes > Zero(float_tag), stored, splat(1e6F)), height, first_lane);
            set_code(Max(current_codes, splat(1)), first_lane);
        });
    }

    HWY_INLINE void store_codes(ConeCodes& codes) const {
        alignas(16) Lanes<std::uint8_t> bytes;
        for_each_vector([&](int first_lane) HWY_ATTR { store(to_bytes(load(code, first_lane)), bytes, first_lane); });
        for_each_row(codes,
                     [&](int row, auto count) { std::memcpy(&codes(x, y + row), &bytes[row * cone_fanout], count); });
    }

    /// Computes per lane the maximum slope to a limiting texel of `block`, to within `max_relative_error`.
    HWY_INLINE void compute_max_slope(const ConePyramid& pyramid, const NodeRef& block, Lanes<float>& max_slope) const {
        const bool on_axis = std::min(std::abs(block.x - x), std::abs(block.y - y)) < cone_fanout;
        if (on_axis && pyramid.options.kind == ConeKind::relaxed) {
            compute_block_max_slope<true>(block.lookup(pyramid.blocks), block.x - x, block.y - y, max_slope);
        } else {
            compute_block_max_slope<false>(block.lookup(pyramid.blocks), block.x - x, block.y - y, max_slope);
        }
    }

    /// Narrows the cones as far as the approximate `max_slope` proves. Lanes where it still exceeds `slope` are
    /// ambiguous.
    HWY_INLINE void narrow_codes(const Lanes<float>& max_slope) {
        for_each_vector([&](int first_lane) HWY_ATTR {
            set_code(Min(load(code, first_lane),
                         Floor(Sqrt(splat((1 + max_relative_error) / radius_scale) / load(max_slope, first_lane)))),
                     first_lane);
        });
    }

    [[nodiscard]] HWY_INLINE bool is_ambiguous(const Lanes<float>& max_slope) const {
        return any_lane([&](int first_lane) HWY_ATTR { return load(max_slope, first_lane) > load(slope, first_lane); });
    }

    /// Resolves the ambiguous lanes with the exact test, cone_contains().
    HWY_NOINLINE void resolve_exactly(const ConePyramid& pyramid, const NodeRef& node_ref,
                                      const Lanes<float>& max_slope) {
        const ConeBlock& block = node_ref.lookup(pyramid.blocks);
        for (int lane = 0; lane < cone_lanes; ++lane) {
            if (max_slope[lane] <= slope[lane]) continue;
            int exact = static_cast<int>(code[lane]);
            for (int i = 0; i < cone_lanes; ++i) {
                const int dx = node_ref.x + i % cone_fanout - (x + lane % cone_fanout);
                const int dy = node_ref.y + i / cone_fanout - (y + lane / cone_fanout);
                const int height_delta = block.heights[i] - static_cast<int>(height[lane]);
                while (cone_contains(exact, radius_scale, height_delta, dx, dy) &&
                       (block.limit_masks[i] & get_overlapped_quadrants(dx, dy, dx, dy)) != 0)
                    --exact;
            }
            code[lane] = static_cast<float>(exact);
        }
        for_each_vector([&](int first_lane) HWY_ATTR { set_code(load(code, first_lane), first_lane); });
    }

    /// Returns whether both the flat and the tilted bound of a square with `half_extent` intersect one of the cones.
    [[nodiscard]] HWY_INLINE bool may_intersect(const Bound& bound, Floats half_extent) const {
        return any_lane([&](int first_lane) HWY_ATTR {
            const Floats dx = splat(bound.x) - (load(lane_x, first_lane) + splat(x));
            const Floats dy = splat(bound.y) - (load(lane_y, first_lane) + splat(y));
            const Floats cone_slope = load(slope, first_lane);
            const Floats height_delta = splat(bound.flat) - load(height, first_lane);
            const auto intersects_flat = height_delta * Abs(height_delta) >
                                         get_far_distance_squared(dx, dy, half_extent) * (cone_slope * cone_slope);

            // The cone is convex, so it is above its tangent plane at the square's center, and the two planes are
            // closest at a corner. The slack of this test is quadratic, not linear, in the square's size.
            const Floats distance_squared = MulAdd(dx, dx, dy * dy);
            const Floats tangent_scale = cone_slope * ApproximateReciprocalSqrt(distance_squared);
            const Floats slope_difference = Abs(NegMulAdd(tangent_scale, dx, splat(bound.slope_x))) +
                                            Abs(NegMulAdd(tangent_scale, dy, splat(bound.slope_y)));
            return And(intersects_flat, MulAdd(slope_difference, half_extent, splat(bound.tilted)) >
                                            MulAdd(tangent_scale, distance_squared, load(height, first_lane)));
        });
    }

private:
    HWY_INLINE void set_code(Floats codes, int first_lane) {
        store(codes, code, first_lane);
        store(splat((1 - max_relative_error) / radius_scale) / (codes * codes), slope, first_lane);
    }

    /// Calls `copy(row, texel_count)` for each row inside the map. Away from the border, the count is a constant.
    template <typename Copy>
    HWY_INLINE void for_each_row(const ConeCodes& codes, const Copy& copy) const {
        if (x + cone_fanout <= codes.width && y + cone_fanout <= codes.height) {
            HWY_UNROLL(4)
            for (int row = 0; row < cone_fanout; ++row) copy(row, std::integral_constant<int, cone_fanout>());
        } else {
            for (int row = 0; row < std::min(cone_fanout, codes.height - y); ++row)
                copy(row, std::min(cone_fanout, codes.width - x));
        }
    }

    /// With `OnAxis`, the block overlaps an axis of the packet, so a texel's quadrant varies per lane.
    template <bool OnAxis>
    HWY_INLINE void compute_block_max_slope(const ConeBlock& block, int offset_x, int offset_y,
                                            Lanes<float>& max_slope) const {
        alignas(64) Lanes<float> tops;
        alignas(64) Lanes<std::int32_t> limit_masks;
        const Ints block_quadrants =
            Set(int_tag, OnAxis ? all_quadrants : get_overlapped_quadrants(offset_x, offset_y, offset_x, offset_y));
        for_each_vector([&](int first_lane) HWY_ATTR {
            const Ints quadrants = And(load(block.limit_masks, first_lane), block_quadrants);
            store(quadrants, limit_masks, first_lane);
            store(ConvertTo(float_tag, IfThenZeroElse(quadrants == Zero(int_tag), load(block.heights, first_lane))),
                  tops, first_lane);
        });
        // Broadcasts from memory are free; without this fence the compiler shuffles registers instead.
        HWY_FENCE;
        const auto select_quadrants = [](Floats offset, int positive_mask, int negative_mask) HWY_ATTR {
            return Or(IfThenElseZero(RebindMask(int_tag, offset >= Zero(float_tag)), Set(int_tag, positive_mask)),
                      IfThenElseZero(RebindMask(int_tag, offset <= Zero(float_tag)), Set(int_tag, negative_mask)));
        };
        for_each_vector([&](int first_lane) HWY_ATTR {
            const Floats apex = load(height, first_lane);
            Floats lane_max = Zero(float_tag);
            HWY_UNROLL(4)
            for (int i = 0; i < cone_fanout; ++i) {
                const Floats dx = splat(offset_x) - (load(lane_x, first_lane) - splat(i));
                // The epsilon avoids 0 × infinity at the apex itself.
                const Floats dx_squared = MulAdd(dx, dx, splat(1e-12F));
                Floats column_max = Zero(float_tag);
                HWY_UNROLL(4)
                for (int j = 0; j < cone_fanout; ++j) {
                    const Floats dy = splat(offset_y) - (load(lane_y, first_lane) - splat(j));
                    Floats height_delta = splat(tops[j * cone_fanout + i]) - apex;
                    if constexpr (OnAxis) {
                        const Ints lane_quadrants = And(select_quadrants(dx, quadrants_right, quadrants_left),
                                                        select_quadrants(dy, quadrants_below, quadrants_above));
                        height_delta = IfThenZeroElse(
                            RebindMask(float_tag, And(lane_quadrants, Set(int_tag, limit_masks[j * cone_fanout + i])) ==
                                                      Zero(int_tag)),
                            height_delta);
                    }
                    column_max = Max(column_max, height_delta * ApproximateReciprocalSqrt(MulAdd(dy, dy, dx_squared)));
                }
                lane_max = Max(lane_max, column_max);
            }
            store(lane_max, max_slope, first_lane);
        });
    }
};

}  // namespace relief::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

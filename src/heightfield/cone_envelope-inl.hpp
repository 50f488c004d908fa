// Coarse culling for the far search: a lower envelope of many cones, tested against 16 nodes at a time, one per lane.
#if defined(RELIEF_CONE_ENVELOPE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef RELIEF_CONE_ENVELOPE_INL
#undef RELIEF_CONE_ENVELOPE_INL
#else
#define RELIEF_CONE_ENVELOPE_INL
#endif

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "heightfield/cone_packet-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relief::HWY_NAMESPACE {

/// Equal-sized nodes as a structure of arrays. `selected` lists the slots that passed culling.
struct Candidates {
    using Field = std::array<float, max_children>;
    alignas(64) Field x, y, flat, tilted, slope_x, slope_y, cell;
    std::array<std::int32_t, max_children + cone_lanes> selected;
    int selected_count;
    float half_extent;  ///< distance from a node's center to its outermost texels

    [[nodiscard]] Bound get_bound(int slot) const {
        return {x[slot], y[slot], flat[slot], tilted[slot], slope_x[slot], slope_y[slot]};
    }
    [[nodiscard]] NodeRef get_node_ref(int slot) const {
        return {static_cast<int>(cell[slot]), static_cast<int>(x[slot] - half_extent),
                static_cast<int>(y[slot] - half_extent)};
    }

    /// Compacts the selected slots of `source`, and pads the last vector with empty nodes.
    void compact(const Candidates& source) {
        half_extent = source.half_extent;
        for (const auto field : {&Candidates::x, &Candidates::y, &Candidates::flat, &Candidates::tilted,
                                 &Candidates::slope_x, &Candidates::slope_y, &Candidates::cell}) {
            for (int i = 0; i < source.selected_count; ++i) (this->*field)[i] = (source.*field)[source.selected[i]];
            std::fill_n(&(this->*field)[source.selected_count], cone_lanes, ConeNode::empty_bound);
        }
    }
};

/// A lower bound on all cones of a square of apexes, as a function of the distance from that square. The minimum over
/// the cones' sides is concave, so chords between a few knots are below it.
class Envelope {
public:
    HWY_INLINE Envelope(std::span<const Packet> packets, int size, float max_height)
        : x_(packets[0].x), y_(packets[0].y), size_(size) {
        const auto reduce_min_over_packets = [&](const auto& function) HWY_ATTR {
            return reduce_min([&](int first_lane) HWY_ATTR {
                Floats min_height = splat(hwy::HighestValue<float>());
                for (const Packet& packet : packets)
                    min_height =
                        Min(min_height, function(load(packet.height, first_lane), load(packet.slope, first_lane)));
                return min_height;
            });
        };
        std::array<float, knots.size()> min_height;
        for (std::size_t i = 0; i < knots.size(); ++i) {
            min_height[i] = reduce_min_over_packets([&](Floats height, Floats slope)
                                                        HWY_ATTR { return MulAdd(slope, splat(knots[i]), height); });
        }
        for (std::size_t i = 0; i + 1 < knots.size(); ++i)
            slope_[i] = (min_height[i + 1] - min_height[i]) * (1 / (knots[i + 1] - knots[i]));
        slope_.back() = reduce_min_over_packets([](Floats, Floats slope) HWY_ATTR { return slope; });
        for (std::size_t i = 0; i < knots.size(); ++i) base_[i] = min_height[i] - slope_[i] * knots[i];
        for (std::size_t i = 0; i < knots.size(); ++i)
            max_distance_ = std::max(max_distance_, (max_height - base_[i]) / slope_[i]);
    }

    /// Returns whether a texel beyond cone_near_radius could intersect a cone.
    [[nodiscard]] bool extends_past_near_radius() const { return max_distance_ > cone_near_radius; }

    /// Fills `roots` with the nodes within `max_distance_`. Returns their level: the lowest, from `level` up, whose
    /// node size is at least that distance, or else the root level.
    int find_roots(const ConePyramid& pyramid, int level, NodeList& roots) const {
        const int max_distance = static_cast<int>(std::min<float>(max_distance_, max_image_dimension)) + 1;
        while (level + 1 < std::ssize(pyramid.levels) && ConePyramid::get_node_size(level) < max_distance) ++level;
        const NodeRange range_x(x_ - max_distance, x_ + size_ - 1 + max_distance, pyramid.width, pyramid.options.edge.u,
                                level);
        const NodeRange range_y(y_ - max_distance, y_ + size_ - 1 + max_distance, pyramid.height,
                                pyramid.options.edge.v, level);
        roots.count = 0;
        for (int j = 0; j < range_y.count; ++j) {
            for (int i = 0; i < range_x.count; ++i) {
                roots.add({range_y.node[j] * max_columns + range_x.node[i], range_x.texel[i], range_y.texel[j]});
            }
        }
        return level;
    }

    /// Writes the children of `nodes` (at most `batch_size`) to `children`, and selects those that exceed the envelope.
    HWY_INLINE void expand(const ConePyramid& pyramid, int level, std::span<const NodeRef> nodes,
                           Candidates& children) const {
        const int size = ConePyramid::get_node_size(level) / cone_fanout;
        const float half_extent = children.half_extent = 0.5F * (size - 1);
        int slot = 0;
        for (const NodeRef& node_ref : nodes) {
            const ConeNode& node = node_ref.lookup(pyramid.levels[level]);
            for_each_vector([&](int first_lane) HWY_ATTR {
                const Floats x = MulAdd(load(lane_x, first_lane), splat(size), splat(node_ref.x + half_extent));
                const Floats y = MulAdd(load(lane_y, first_lane), splat(size), splat(node_ref.y + half_extent));
                const auto right = x >= splat(x_ - half_extent);
                const auto left = x <= splat(x_ + size_ - 1 + half_extent);
                const auto below = y >= splat(y_ - half_extent);
                const auto above = y <= splat(y_ + size_ - 1 + half_extent);
                const auto select_quadrant_max = [&](const std::array<Lanes<float>, 4>& bounds) HWY_ATTR {
                    return masked_max(
                        below, masked_max(right, load(bounds[0], first_lane), left, load(bounds[1], first_lane)), above,
                        masked_max(right, load(bounds[2], first_lane), left, load(bounds[3], first_lane)));
                };
                Store(x, float_tag, &children.x[slot + first_lane]);
                Store(y, float_tag, &children.y[slot + first_lane]);
                Store(select_quadrant_max(node.flat), float_tag, &children.flat[slot + first_lane]);
                Store(select_quadrant_max(node.tilted) + splat(tilted_bound_margin), float_tag,
                      &children.tilted[slot + first_lane]);
                Store(load(node.slope_x, first_lane), float_tag, &children.slope_x[slot + first_lane]);
                Store(load(node.slope_y, first_lane), float_tag, &children.slope_y[slot + first_lane]);
                const Floats cell = MulAdd(load(lane_y, first_lane), splat(max_columns),
                                           load(lane_x, first_lane) + splat(node_ref.cell * cone_fanout));
                Store(cell, float_tag, &children.cell[slot + first_lane]);
            });
            slot += cone_lanes;
        }
        select(children, slot);
    }

    /// Selects, among the first `count` candidates, those whose flat bound exceeds the envelope.
    HWY_INLINE void select(Candidates& candidates, int count) const {
        const float apex_half_extent = 0.5F * (size_ - 1);
        const Floats combined_half_extent = splat(candidates.half_extent + apex_half_extent);
        int selected_count = 0;
        for (int slot = 0; slot < count; slot += vector_lanes) {
            const Floats distance_squared = get_far_distance_squared(
                Load(float_tag, &candidates.x[slot]) - splat(x_ + apex_half_extent),
                Load(float_tag, &candidates.y[slot]) - splat(y_ + apex_half_extent), combined_half_extent);
            const Floats distance = distance_squared * ApproximateReciprocalSqrt(distance_squared);
            Floats min_height = MulAdd(distance, splat(slope_[0]), splat(base_[0]));
            HWY_UNROLL(4)
            for (std::size_t i = 1; i < knots.size(); ++i)
                min_height = Min(min_height, MulAdd(distance, splat(slope_[i]), splat(base_[i])));
            const auto is_above = RebindMask(int_tag, Load(float_tag, &candidates.flat[slot]) > min_height);
            // Compress, then store: some CPUs implement a compressing store in slow microcode.
            StoreU(Compress(Iota(int_tag, 0) + Set(int_tag, slot), is_above), int_tag,
                   &candidates.selected[selected_count]);
            selected_count += CountTrue(int_tag, is_above);
        }
        candidates.selected_count = selected_count;
    }

private:
    static constexpr std::array<float, 3> knots{cone_near_radius, 3 * cone_near_radius, 10 * cone_near_radius};

    /// The nodes of a level that cover texels `first` to `last` along one axis, in the map and its adjacent periodic
    /// copies. A texel in a more distant copy is never closer than its equivalent in the same quadrant.
    struct NodeRange {
        std::array<int, 8> node;
        std::array<int, 8> texel;
        int count = 0;

        NodeRange(int first, int last, int size, WrapMode wrap_mode, int level) {
            const int shift = std::countr_zero<unsigned>(ConePyramid::get_node_size(level));
            for (const int copy_offset : {0, -size, size}) {
                const int first_texel = std::max(first - copy_offset, 0);
                const int last_texel = std::min(last - copy_offset, size - 1);
                for (int i = first_texel >> shift; first_texel <= last_texel && i <= last_texel >> shift;
                     ++i, ++count) {
                    node[count] = i;
                    texel[count] = (i << shift) + copy_offset;
                }
                if (wrap_mode != WrapMode::wrap) break;
            }
        }
    };

    /// In each lane, at least one of the two masks must be set.
    template <typename Mask>
    static HWY_INLINE Floats masked_max(Mask first_mask, Floats first, Mask second_mask, Floats second) {
        return Max(IfThenElse(first_mask, first, second), IfThenElse(second_mask, second, first));
    }

    int x_;
    int y_;
    int size_;
    std::array<float, knots.size()> base_;
    std::array<float, knots.size()> slope_;
    float max_distance_ = 0;  ///< beyond this distance, the envelope is above the map's maximum height
};

}  // namespace relief::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

// Branch and bound over the pyramid. Branch mispredictions would cost more than the arithmetic, so traversal is breadth
// first: each level is a flat list, culled without branches by the envelope and then by the packet's cones.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "heightfield/cone_search.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "heightfield/cone_far.cpp"
#include <hwy/foreach_target.h>

#include "heightfield/cone_envelope-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relief::HWY_NAMESPACE {
namespace {

/// The packets of one level-0 node share the traversal of the upper levels, if it yields few enough nodes.
constexpr int group_size = ConePyramid::get_node_size(0);
constexpr int max_shortlist_size = 256;

/// The blocks that limited a packet. Neighboring packets test them first, to start from nearly final cones.
struct Seeds {
    static constexpr int max_count = 8;
    std::array<NodeRef, max_count + 1> node_refs;
    int count = 0;
};

class FarSearch {
public:
    FarSearch(const ConePyramid& pyramid, const ConeTile& tile, ConeCodes& codes)
        : pyramid_(pyramid), tile_(tile), codes_(codes) {}

    void search_group(int left, int top) {
        std::array<Packet, cone_lanes> packets;
        int count = 0;
        for (int y = top; y < std::min(top + group_size, tile_.bottom); y += cone_fanout) {
            for (int x = left; x < std::min(left + group_size, tile_.right); x += cone_fanout)
                packets[count++].load_codes(pyramid_, codes_, x, y);
        }
        const Envelope envelope(std::span(packets.data(), count), group_size, pyramid_.max_height);
        if (!envelope.extends_past_near_radius()) return;
        shortlist_size_ = make_shortlist(envelope);
        if (shortlist_size_ == 0) return;
        for (Packet& packet : std::span(packets.data(), count)) search_packet(packet);
    }

private:
    static constexpr int shortlist_overflow = -1;

    /// Lists the level-0 nodes that could limit any cone of the group. Returns their count, or `shortlist_overflow`.
    int make_shortlist(const Envelope& envelope) {
        if (pyramid_.levels.size() == 1) return shortlist_overflow;
        NodeList nodes;
        for (int level = envelope.find_roots(pyramid_, 1, nodes); level > 0; --level) {
            if (nodes.count > batch_size) return shortlist_overflow;
            envelope.expand(pyramid_, level, nodes.span(), children_);
            if (children_.selected_count > max_shortlist_size) return shortlist_overflow;
            for (nodes.count = 0; nodes.count < children_.selected_count;)
                nodes.add(children_.get_node_ref(children_.selected[nodes.count]));
        }
        shortlist_.compact(children_);
        return children_.selected_count;
    }

    void search_packet(Packet& packet) {
        packet_ = &packet;
        ++packet_id_;
        tested_blocks_.count = 0;
        max_slope_ = packet.slope;
        Seeds* seeds = &seeds_[(packet.x - tile_.left) / cone_fanout + 1];
        NodeList node_refs;
        for (const Seeds* neighbor : {seeds - 1, seeds}) {
            for (int i = 0; i < neighbor->count; ++i)
                node_refs.add_if(mark_visited(neighbor->node_refs[i]), neighbor->node_refs[i]);
        }
        test_blocks(node_refs);

        const Envelope envelope({&packet, 1}, cone_fanout, pyramid_.max_height);
        if (envelope.extends_past_near_radius() && shortlist_size_ == shortlist_overflow) {
            const int level = envelope.find_roots(pyramid_, 0, node_refs);
            descend(envelope, level, node_refs);
        } else if (envelope.extends_past_near_radius()) {
            envelope.select(shortlist_, shortlist_size_);
            cull_candidates(shortlist_, node_refs);
            descend(envelope, 0, node_refs);
        }
        if (tested_blocks_.count == 0) return;
        packet.store_codes(codes_);
        update_seeds(*seeds);
    }

    void descend(const Envelope& envelope, int level, const NodeList& nodes) {
        for (int first = 0; first < nodes.count; first += batch_size) {
            envelope.expand(pyramid_, level, nodes.span().subspan(first, std::min(batch_size, nodes.count - first)),
                            children_);
            NodeList survivors;
            cull_candidates(children_, survivors);
            if (level > 0) {
                descend(envelope, level - 1, survivors);
                continue;
            }
            const int count = std::exchange(survivors.count, 0);
            for (int i = 0; i < count; ++i)
                survivors.add_if(mark_visited(survivors.node_refs[i]), survivors.node_refs[i]);
            test_blocks(survivors);
        }
    }

    HWY_INLINE void cull_candidates(Candidates& candidates, NodeList& survivors) const {
        int hit_count = 0;
        for (int i = 0; i < candidates.selected_count; ++i) {
            const int slot = hit_slots_[hit_count] = candidates.selected[i];
            hit_count += packet_->may_intersect(candidates.get_bound(slot), splat(candidates.half_extent));
        }
        for (survivors.count = 0; survivors.count < hit_count;)
            survivors.add(candidates.get_node_ref(hit_slots_[survivors.count]));
    }

    /// Returns false if this packet has already visited `block`. The cache is lossy; an eviction only repeats work.
    HWY_INLINE bool mark_visited(const NodeRef& block) {
        const std::uint64_t key = packet_id_ << 40 | std::uint64_t(block.x & 0xfffff) << 20 | (block.y & 0xfffff);
        return std::exchange(visited_blocks_[(block.x >> 2 & 15) | (block.y << 2 & 240)], key) != key;
    }

    void test_blocks(const NodeList& blocks) {
        if (blocks.count == 0) return;
        if (tested_blocks_.count + blocks.count > max_children) tested_blocks_.count = 0;
        const int first = tested_blocks_.count;
        for (const NodeRef& block : blocks.span()) {
            packet_->compute_max_slope(pyramid_, block, slopes_[tested_blocks_.count]);
            tested_blocks_.add(block);
        }
        for_each_vector([&](int first_lane) HWY_ATTR {
            Floats max_slope = load(max_slope_, first_lane);
            for (int i = first; i < tested_blocks_.count; ++i) max_slope = Max(max_slope, load(slopes_[i], first_lane));
            store(max_slope, max_slope_, first_lane);
        });
        packet_->narrow_codes(max_slope_);
        if (!packet_->is_ambiguous(max_slope_)) return;
        for (int i = first; i < tested_blocks_.count; ++i) {
            if (packet_->is_ambiguous(slopes_[i]))
                packet_->resolve_exactly(pyramid_, tested_blocks_.node_refs[i], slopes_[i]);
        }
    }

    void update_seeds(Seeds& seeds) const {
        int seed_count = 0;
        const NodeRef oldest = seeds.node_refs[0];
        for (int i = 0; i < tested_blocks_.count; ++i) {
            seeds.node_refs[seed_count] = tested_blocks_.node_refs[i];
            const bool is_limiting = any_lane(
                [&](int first_lane) HWY_ATTR { return load(slopes_[i], first_lane) >= load(max_slope_, first_lane); });
            seed_count = std::min(seed_count + is_limiting, Seeds::max_count);
        }
        // If no block limited this packet, keep the oldest seed: it is likely to limit a nearby packet.
        if (seed_count == 0) seeds.node_refs[0] = oldest;
        seeds.count = seed_count > 0 ? seed_count : std::min(seeds.count, 1);
    }

    const ConePyramid& pyramid_;
    ConeTile tile_;
    ConeCodes& codes_;
    std::array<Seeds, cone_tile_size / cone_fanout + 1> seeds_{};  ///< of the previous packet in each column
    Candidates shortlist_;
    int shortlist_size_ = 0;
    Candidates children_;
    mutable std::array<int, max_children + 1> hit_slots_;

    Packet* packet_ = nullptr;
    NodeList tested_blocks_;
    alignas(64) std::array<Lanes<float>, max_children> slopes_;  ///< to each measured block
    alignas(64) Lanes<float> max_slope_;
    std::uint64_t packet_id_ = 0;
    std::array<std::uint64_t, 256> visited_blocks_{};
};

}  // namespace

void search_groups(const ConePyramid& pyramid, const ConeTile& tile, ConeCodes& codes) {
    FarSearch search(pyramid, tile, codes);
    for (int y = tile.top; y < tile.bottom; y += group_size) {
        for (int x = tile.left; x < tile.right; x += group_size) search.search_group(x, y);
    }
}

}  // namespace relief::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relief {

HWY_EXPORT(search_groups);

void search_far(const ConePyramid& pyramid, const ConeTile& tile, ConeCodes& codes) {
    HWY_DYNAMIC_DISPATCH(search_groups)(pyramid, tile, codes);
}

}  // namespace relief
#endif

#include "geometry/vertex_fans.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"

namespace relief::mesh_import {
namespace {

/// Packs two values into an integer that sorts by `key`.
constexpr std::uint64_t pack_pair(std::uint32_t key, std::uint32_t value) {
    return std::uint64_t{key} << 32 | value;
}

/// Groups the corners of one vertex at a time into fans, using union-find.
class FanSorter {
public:
    FanSorter(std::span<const std::uint32_t> indices, const VertexFans::JoinPredicate& can_join)
        : indices_(indices), can_join_(can_join) {}

    /// Reorders `corners` so that each fan is contiguous, and sets `is_first` at the first corner of each fan.
    void sort(std::span<std::uint32_t> corners, std::uint8_t* is_first) {
        if (corners.empty()) return;
        is_first[0] = 1;
        if (corners.size() == 1 || merge_adjacent_corners(corners) == 1) return;
        for (std::uint32_t i = 0; i < corners.size(); ++i) pairs_[i] = pack_pair(find_root(i), corners[i]);
        std::ranges::sort(pairs_);
        for (std::size_t i = 0; i < corners.size(); ++i) {
            corners[i] = static_cast<std::uint32_t>(pairs_[i]);
            is_first[i] = i == 0 || pairs_[i] >> 32 != pairs_[i - 1] >> 32;
        }
    }

private:
    /// Returns the number of fans.
    std::size_t merge_adjacent_corners(std::span<const std::uint32_t> corners) {
        std::size_t fan_count = corners.size();
        parents_.resize(fan_count);
        pairs_.resize(fan_count);
        for (std::uint32_t i = 0; i < corners.size(); ++i) {
            parents_[i] = i;
            pairs_[i] = pack_pair(indices_[get_previous_corner(corners[i])], i);
        }
        std::ranges::sort(pairs_);
        for (std::uint32_t i = 0; i < corners.size(); ++i) {
            const std::uint32_t next_vertex = indices_[get_next_corner(corners[i])];
            auto edge = std::ranges::lower_bound(pairs_, pack_pair(next_vertex, 0));
            for (int neighbor_count = 0;
                 neighbor_count < max_neighbors && edge != pairs_.end() && *edge >> 32 == next_vertex;
                 ++neighbor_count) {
                const auto other = static_cast<std::uint32_t>(*edge++);
                if (find_root(i) == find_root(other) || !can_join_(corners[i] / 3, corners[other] / 3)) continue;
                parents_[find_root(i)] = find_root(other);
                --fan_count;
            }
        }
        return fan_count;
    }

    std::uint32_t find_root(std::uint32_t i) {
        while (parents_[i] != i) i = parents_[i] = parents_[parents_[i]];
        return i;
    }

    static constexpr int max_neighbors = 8;  // per edge, so that many duplicate faces take linear time

    std::span<const std::uint32_t> indices_;
    const VertexFans::JoinPredicate& can_join_;
    std::vector<std::uint32_t> parents_;
    std::vector<std::uint64_t> pairs_;
};

}  // namespace

VertexFans::VertexFans(std::span<const std::uint32_t> indices, std::size_t vertex_count, const JoinPredicate& can_join)
    : corners_(indices.size()) {
    // Counting sort by vertex. Afterwards the corners of vertex v are in [offsets[v], offsets[v + 1]).
    std::vector<std::uint32_t> offsets(vertex_count + 2);
    for (const std::uint32_t vertex : indices) ++offsets[vertex + 2];
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    for (std::uint32_t corner = 0; corner < indices.size(); ++corner) corners_[offsets[indices[corner] + 1]++] = corner;

    std::vector<std::uint8_t> is_first(indices.size());
    parallel_ranges(static_cast<int>(vertex_count), [&](int begin, int end) {
        FanSorter sorter(indices, can_join);
        for (int v = begin; v < end; ++v) {
            sorter.sort({corners_.data() + offsets[v], corners_.data() + offsets[v + 1]}, is_first.data() + offsets[v]);
        }
    });
    for (std::uint32_t i = 0; i < is_first.size(); ++i) {
        if (is_first[i] != 0) fan_offsets_.push_back(i);
    }
    fan_offsets_.push_back(corners_.size());
}

}  // namespace relief::mesh_import

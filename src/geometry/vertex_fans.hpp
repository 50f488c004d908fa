// Groups the triangles around each vertex into edge-connected fans. Normals and tangents are averaged per fan.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace relief::mesh_import {

/// A corner is an offset into the index buffer: corner / 3 is its triangle.
constexpr std::uint32_t get_next_corner(std::uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}
constexpr std::uint32_t get_previous_corner(std::uint32_t corner) {
    return corner % 3 == 0 ? corner + 2 : corner - 1;
}

class VertexFans {
public:
    using JoinPredicate = std::function<bool(std::uint32_t triangle, std::uint32_t neighbor)>;

    /// Two corners of one vertex are in the same fan if a chain of edges connects them, where each edge is shared, in
    /// opposite directions, by two triangles that satisfy `can_join`. Takes O(n log n) time for any vertex valence.
    VertexFans(std::span<const std::uint32_t> indices, std::size_t vertex_count, const JoinPredicate& can_join);

    [[nodiscard]] int size() const { return static_cast<int>(fan_offsets_.size()) - 1; }
    [[nodiscard]] std::span<const std::uint32_t> get_corners(int fan) const {
        return {corners_.data() + fan_offsets_[fan], corners_.data() + fan_offsets_[fan + 1]};
    }

private:
    std::vector<std::uint32_t> corners_;
    std::vector<std::uint32_t> fan_offsets_;
};

}  // namespace relief::mesh_import

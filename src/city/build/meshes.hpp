// Node meshes: a leaf's full-resolution mesh, and the plain meshes that meshoptimizer simplifies level by level.
#pragma once

#include <cstdint>

#include "city/build/geometry_source.hpp"

namespace relief::city {

/// `triangles` are clipped to one leaf and relative to its origin.
NodeData build_detail_mesh(std::span<const Triangle> triangles, const Layout& layout);

/// A mesh with vertex colors instead of textures. Walls and roofs share vertices.
class PlainMesh {
public:
    PlainMesh() = default;
    /// `triangles` are clipped to one leaf and relative to its origin.
    PlainMesh(const GeometrySource& source, std::span<const Triangle> triangles, const Layout& layout);

    /// Merges four children at `level`, indexed by x + 2 z, into their parent's mesh. A child may be null.
    static PlainMesh merge(const std::array<const PlainMesh*, 4>& children, std::uint32_t level);

    /// Simplifies with a maximum geometric error of `error` meters, by meshoptimizer's metric.
    void simplify(float error, const Layout& layout);

    [[nodiscard]] NodeData to_node_data(std::uint32_t level) const;

private:
    struct WeldVertex {
        std::array<std::uint32_t, 3> position;  ///< quantized as in a leaf, but x and z may exceed 65535
        std::uint32_t object_id;
        std::array<std::uint8_t, 3> roof_color;
        std::array<std::uint8_t, 3> wall_color;
    };

    /// Fills `remap` so that vertices with equal position and object_id share an index. Returns the unique count.
    [[nodiscard]] std::size_t generate_weld_remap(std::vector<std::uint32_t>& remap) const;

    std::vector<WeldVertex> vertices_;
    std::vector<std::uint32_t> indices_;
};

}  // namespace relief::city

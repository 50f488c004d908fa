#include <algorithm>
#include <format>

#include <glm/geometric.hpp>

#include "geometry/import/raw_model.hpp"

namespace relief::mesh_import {
namespace {

/// Ear clipping takes quadratic time in the corner count.
constexpr std::size_t max_concave_corners = 4096;

class Polygon {
public:
    Polygon(const RawMesh& mesh, std::span<const std::uint32_t> corners) : vertices_(mesh.vertices) {
        for (std::size_t i = 2; i < corners.size(); ++i)
            normal_ += compute_area_vector(corners[0], corners[i - 1], corners[i]);
    }

    /// Positive if triangle (a, b, c) has the same winding as the polygon.
    [[nodiscard]] double compute_orientation(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
        return glm::dot(compute_area_vector(a, b, c), normal_);
    }

    /// Whether a triangle fan from the first corner is a valid triangulation.
    [[nodiscard]] bool is_fan(std::span<const std::uint32_t> corners) const {
        for (std::size_t i = 2; i < corners.size(); ++i) {
            if (compute_orientation(corners[0], corners[i - 1], corners[i]) < 0) return false;
        }
        return true;
    }

    [[nodiscard]] bool is_ear(std::uint32_t a, std::uint32_t b, std::uint32_t c,
                              std::span<const std::uint32_t> ring) const {
        const auto is_inside = [&](std::uint32_t p) {
            if (get_position(p) == get_position(a) || get_position(p) == get_position(b) ||
                get_position(p) == get_position(c))
                return false;
            return compute_orientation(c, a, p) >= 0 && compute_orientation(a, b, p) >= 0 &&
                   compute_orientation(b, c, p) >= 0;
        };
        return compute_orientation(a, b, c) > 0 && std::ranges::none_of(ring, is_inside);
    }

private:
    [[nodiscard]] glm::dvec3 get_position(std::uint32_t index) const { return vertices_[index].position; }
    [[nodiscard]] glm::dvec3 compute_area_vector(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
        return glm::cross(get_position(b) - get_position(a), get_position(c) - get_position(a));
    }

    const std::vector<Vertex>& vertices_;
    glm::dvec3 normal_{0};
};

void add_triangle(RawMesh& mesh, std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    for (const std::uint32_t corner : {a, b, c}) mesh.indices.push_back(corner);
}

void add_fan(RawMesh& mesh, std::span<const std::uint32_t> corners) {
    for (std::size_t i = 2; i < corners.size(); ++i) add_triangle(mesh, corners[0], corners[i - 1], corners[i]);
}

}  // namespace

void add_polygon(RawMesh& mesh, std::span<const std::uint32_t> corners) {
    if (corners.size() <= 3) return add_fan(mesh, corners);
    const Polygon polygon(mesh, corners);
    if (polygon.is_fan(corners)) return add_fan(mesh, corners);
    if (corners.size() > max_concave_corners) {
        throw ParseError(
            std::format("concave face vertex count {} exceeds the maximum of {}", corners.size(), max_concave_corners));
    }

    // Ear clipping. A self-intersecting polygon runs out of ears; its remainder is triangulated as a fan.
    std::vector<std::uint32_t> ring(corners.begin(), corners.end());
    for (std::size_t tip = 0, miss_count = 0; ring.size() > 3 && miss_count < ring.size();) {
        const std::size_t size = ring.size();
        const std::uint32_t previous = ring[(tip + size - 1) % size];
        const std::uint32_t next = ring[(tip + 1) % size];
        if (polygon.is_ear(previous, ring[tip], next, ring)) {
            add_triangle(mesh, previous, ring[tip], next);
            ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(tip));
            tip = (tip + size - 2) % (size - 1);
            miss_count = 0;
        } else {
            tip = (tip + 1) % size;
            ++miss_count;
        }
    }
    add_fan(mesh, ring);
}

}  // namespace relief::mesh_import

#include "geometry/tangent_frames.hpp"

#include <algorithm>
#include <cmath>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <meshoptimizer.h>

#include "base/parallel.hpp"
#include "geometry/vertex_fans.hpp"

namespace relief::mesh_import {
namespace {

using glm::dvec3;
using glm::vec3;

dvec3 normalize_or(dvec3 vector, dvec3 fallback) {
    const double length = glm::length(vector);
    return length > 0 ? vector / length : fallback;
}

dvec3 project_onto_plane(dvec3 vector, dvec3 normal) {
    return vector - glm::dot(vector, normal) * normal;
}

float compute_angle(dvec3 a, dvec3 b) {
    const double lengths = std::sqrt(glm::dot(a, a) * glm::dot(b, b));
    return lengths > 0 ? std::acos(std::clamp(static_cast<float>(glm::dot(a, b) / lengths), -1.0F, 1.0F)) : 0;
}

/// The three vertices of a triangle, starting at `corner`.
struct Corner {
    const Vertex& current;
    const Vertex& next;
    const Vertex& previous;

    Corner(const auto& mesh, std::uint32_t corner)
        : current(mesh.vertices[mesh.indices[corner]]),
          next(mesh.vertices[mesh.indices[get_next_corner(corner)]]),
          previous(mesh.vertices[mesh.indices[get_previous_corner(corner)]]) {}

    [[nodiscard]] dvec3 get_next_edge() const { return dvec3(next.position) - dvec3(current.position); }
    [[nodiscard]] dvec3 get_previous_edge() const { return dvec3(previous.position) - dvec3(current.position); }
};

/// Returns an index buffer in which vertices whose first `key_size` bytes are equal share one index.
std::vector<std::uint32_t> weld_indices(const auto& mesh, std::size_t key_size) {
    std::vector<std::uint32_t> welded(mesh.indices.size());
    meshopt_generateShadowIndexBuffer(welded.data(), mesh.indices.data(), welded.size(), mesh.vertices.data(),
                                      mesh.vertices.size(), key_size, sizeof(Vertex));
    return welded;
}

VertexFans::JoinPredicate make_smoothing_predicate(const RawMesh& mesh, const std::vector<vec3>& normals,
                                                   std::optional<float> crease_degrees) {
    if (!crease_degrees && !mesh.smoothing_groups.empty()) {
        return [&groups = mesh.smoothing_groups](auto a, auto b) { return groups[a] != 0 && groups[a] == groups[b]; };
    }
    // The epsilon makes every edge of a hexagonal prism a crease at 60°, regardless of rounding in its positions.
    const float degrees = crease_degrees.value_or(mesh.crease_degrees);
    const float min_cosine = degrees >= 180 ? -2 : std::cos(glm::radians(std::max(degrees, 0.0F))) + 1e-5F;
    return [&normals, min_cosine](auto a, auto b) { return glm::dot(normals[a], normals[b]) > min_cosine; };
}

/// A triangle's position derivatives with respect to u and v, each multiplied by `area`. That is twice the triangle's
/// signed area in UV space, and is negative for mirrored UVs.
struct UvDerivatives {
    dvec3 scaled_dp_du;
    dvec3 scaled_dp_dv;
    double area;

    UvDerivatives(const Corner& corner, glm::vec2 Vertex::* uv) {
        const glm::dvec2 a = glm::dvec2(corner.next.*uv) - glm::dvec2(corner.current.*uv);
        const glm::dvec2 b = glm::dvec2(corner.previous.*uv) - glm::dvec2(corner.current.*uv);
        scaled_dp_du = corner.get_previous_edge() * a.y - corner.get_next_edge() * b.y;
        scaled_dp_dv = corner.get_next_edge() * b.x - corner.get_previous_edge() * a.x;
        area = a.y * b.x - a.x * b.y;
    }
};

vec3 finite_or_zero(dvec3 vector) {
    return glm::length(vector) < 1e30 ? vec3(vector) : vec3(0);
}

/// Mikkelsen, "Simulation of Wrinkled Surfaces Revisited" (2008): each triangle's dp/du is projected onto the tangent
/// plane of the vertex, normalized, and weighted by the triangle's corner angle in that plane.
Vertex compute_tangent_frame(const Mesh& mesh, std::span<const std::uint32_t> fan, glm::vec2 Vertex::* uv,
                             int handedness) {
    Vertex vertex = mesh.vertices[mesh.indices[fan[0]]];
    const dvec3 normal = vertex.normal;
    dvec3 tangent(0);
    dvec3 scaled_dp_du(0);
    dvec3 scaled_dp_dv(0);
    double area = 0;
    for (const std::uint32_t index : fan) {
        const Corner corner(mesh, index);
        const UvDerivatives derivatives(corner, uv);
        const double angle = compute_angle(project_onto_plane(corner.get_next_edge(), normal),
                                           project_onto_plane(corner.get_previous_edge(), normal));
        tangent += angle * handedness * normalize_or(project_onto_plane(derivatives.scaled_dp_du, normal), dvec3(0));
        // Weighting by UV area prevents slivers in UV space from dominating the mean.
        scaled_dp_du += derivatives.scaled_dp_du;
        scaled_dp_dv += derivatives.scaled_dp_dv;
        area += derivatives.area;
    }
    if (handedness != 0) {
        vertex.dp_du = finite_or_zero(scaled_dp_du / area);
        vertex.dp_dv = finite_or_zero(scaled_dp_dv / area);
    }
    if (vertex.tangent.w == 0) {
        tangent = project_onto_plane(tangent, normal);
        if (glm::length(tangent) < 1e-6)
            tangent = project_onto_plane(std::abs(normal.x) < 0.9 ? dvec3(1, 0, 0) : dvec3(0, 0, 1), normal);
        vertex.tangent = {glm::normalize(tangent), handedness < 0 ? -1 : 1};
    }
    return vertex;
}

}  // namespace

dvec3 compute_area_vector(const RawMesh& mesh, std::size_t triangle) {
    const Corner corner(mesh, 3 * triangle);
    return glm::cross(corner.get_next_edge(), corner.get_previous_edge());
}

void generate_normals(RawMesh& mesh, std::optional<float> crease_degrees) {
    const auto lacks_normal = [](const Vertex& vertex) { return vertex.normal == vec3(0); };
    if (std::ranges::none_of(mesh.vertices, lacks_normal)) return;

    std::vector<vec3> face_normals(mesh.indices.size() / 3);
    parallel_ranges(static_cast<int>(face_normals.size()), [&](int begin, int end) {
        for (int i = begin; i < end; ++i) face_normals[i] = glm::normalize(compute_area_vector(mesh, i));
    });
    const VertexFans fans(weld_indices(mesh, sizeof(Vertex::position)), mesh.vertices.size(),
                          make_smoothing_predicate(mesh, face_normals, crease_degrees));
    std::vector<vec3> normals(fans.size());
    parallel_ranges(fans.size(), [&](int begin, int end) {
        for (int fan = begin; fan < end; ++fan) {
            dvec3 sum(0);
            for (const std::uint32_t index : fans.get_corners(fan)) {
                const Corner corner(mesh, index);
                sum +=
                    dvec3(compute_angle(corner.get_next_edge(), corner.get_previous_edge()) * face_normals[index / 3]);
            }
            // Adding 0 turns −0 into +0, so that equal normals are bitwise identical.
            normals[fan] = vec3(normalize_or(sum, face_normals[fans.get_corners(fan)[0] / 3])) + 0.0F;
        }
    });

    // A vertex takes the normal of its first fan, and is duplicated for each later fan with a different normal.
    constexpr std::uint32_t keeps_normal = ~0U;
    std::vector<std::uint32_t> latest_copies(mesh.vertices.size());
    for (std::uint32_t i = 0; i < latest_copies.size(); ++i)
        latest_copies[i] = lacks_normal(mesh.vertices[i]) ? i : keeps_normal;
    for (int fan = 0; fan < fans.size(); ++fan) {
        for (const std::uint32_t corner : fans.get_corners(fan)) {
            std::uint32_t& copy = latest_copies[mesh.indices[corner]];
            if (copy == keeps_normal) continue;
            if (!lacks_normal(mesh.vertices[copy]) && mesh.vertices[copy].normal != normals[fan]) {
                mesh.vertices.push_back(mesh.vertices[copy]);
                copy = mesh.vertices.size() - 1;
            }
            mesh.vertices[copy].normal = normals[fan];
            mesh.indices[corner] = copy;
        }
    }
}

void generate_tangents(Mesh& mesh, bool from_second_uv) {
    const auto uv = from_second_uv ? &Vertex::second_uv : &Vertex::uv;
    mesh.indices = weld_indices(mesh, offsetof(Vertex, dp_du));
    std::vector<int> uv_area_signs(mesh.indices.size() / 3);
    parallel_ranges(static_cast<int>(uv_area_signs.size()), [&](int begin, int end) {
        for (int i = begin; i < end; ++i)
            uv_area_signs[i] = static_cast<int>(glm::sign(UvDerivatives({mesh, 3U * i}, uv).area));
    });
    const VertexFans fans(mesh.indices, mesh.vertices.size(),
                          [&](auto a, auto b) { return uv_area_signs[a] == uv_area_signs[b]; });

    std::vector<Vertex> vertices(fans.size());
    std::vector<std::uint32_t> indices(mesh.indices.size());
    parallel_ranges(fans.size(), [&](int begin, int end) {
        for (int fan = begin; fan < end; ++fan) {
            const std::span<const std::uint32_t> corners = fans.get_corners(fan);
            vertices[fan] = compute_tangent_frame(mesh, corners, uv, uv_area_signs[corners[0] / 3]);
            for (const std::uint32_t corner : corners) indices[corner] = fan;
        }
    });
    mesh.vertices = std::move(vertices);
    mesh.indices = std::move(indices);
}

}  // namespace relief::mesh_import

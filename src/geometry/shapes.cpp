#include "geometry/shapes.hpp"

#include <cmath>
#include <functional>
#include <numbers>

#include <glm/geometric.hpp>

namespace relief {
namespace {

using glm::vec2;
using glm::vec3;

constexpr float pi = std::numbers::pi_v<float>;
constexpr float radius = 0.5F;
constexpr float tube_radius = 0.15F;
constexpr int segments = 96;  // silhouette error of 0.03% of the diameter
constexpr vec3 x_axis(1, 0, 0);
constexpr vec3 y_axis(0, 1, 0);
constexpr vec3 z_axis(0, 0, 1);

/// `uv_lengths` contains the magnitudes of dp_du and dp_dv.
Vertex make_vertex(vec3 position, vec3 normal, vec3 tangent, vec2 uv, vec2 uv_lengths = vec2(1)) {
    return {.position = position,
            .normal = normal,
            .tangent = {tangent, 1},
            .uv = uv,
            .second_uv = uv,
            .dp_du = uv_lengths.x * tangent,
            .dp_dv = uv_lengths.y * glm::cross(tangent, normal)};
}

/// Adds a grid over the unit square. Seen from the front, its first axis points right and its second points down.
/// Omits the degenerate triangles at poles.
void add_grid(Mesh& mesh, int columns, int rows, const std::function<Vertex(vec2)>& evaluate_vertex) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    for (int row = 0; row <= rows; ++row) {
        for (int column = 0; column <= columns; ++column) {
            mesh.vertices.push_back(evaluate_vertex(vec2(column, row) / vec2(columns, rows)));
        }
    }
    const auto add_triangle = [&mesh](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        const auto get_position = [&mesh](std::uint32_t index) { return mesh.vertices[index].position; };
        if (get_position(a) != get_position(b) && get_position(b) != get_position(c) &&
            get_position(c) != get_position(a))
            mesh.indices.insert(mesh.indices.end(), {a, b, c});
    };
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            const std::uint32_t top = first + row * (columns + 1) + column;
            const std::uint32_t bottom = top + columns + 1;
            add_triangle(top, bottom, bottom + 1);
            add_triangle(top, bottom + 1, top + 1);
        }
    }
}

void add_face(Mesh& mesh, vec3 center, vec3 normal, vec3 right) {
    const vec3 up = glm::cross(normal, right);
    add_grid(mesh, 1, 1, [&](vec2 uv) {
        return make_vertex(center + (uv.x - 0.5F) * right + (0.5F - uv.y) * up, normal, right, uv);
    });
}

void add_box(Mesh& mesh) {
    for (const vec3 side_normal : {z_axis, x_axis, -z_axis, -x_axis}) {
        add_face(mesh, radius * side_normal, side_normal, glm::cross(y_axis, side_normal));
    }
    for (const vec3 cap_normal : {y_axis, -y_axis}) add_face(mesh, radius * cap_normal, cap_normal, x_axis);
}

void add_soft_box(Mesh& mesh) {
    add_box(mesh);
    for (Vertex& vertex : mesh.vertices) {
        vertex.normal = glm::normalize(vertex.position);
        vertex.tangent = {glm::normalize(vertex.dp_du - glm::dot(vertex.dp_du, vertex.normal) * vertex.normal), 1};
    }
}

/// Returns the cosine and sine of 2π × `turns`. Exact at multiples of 0.5, so that seams and poles are watertight.
vec2 compute_circle_point(float turns) {
    if (turns == 0.5F) return {-1, 0};
    const double angle = 2 * std::numbers::pi * (turns - std::floor(turns));
    return {std::cos(angle), std::sin(angle)};
}

/// A point and normal on the profile curve of a surface of revolution, each as (distance from the Y axis, y).
struct ProfilePoint {
    vec2 point;
    vec2 normal;
    float length = 1;  ///< arc length of the whole profile
};

Vertex revolve_profile(const ProfilePoint& profile, vec2 uv) {
    const vec2 circle = compute_circle_point(uv.x);
    const vec3 outward(-circle.y, 0, -circle.x);
    const auto to_object_space = [&](vec2 planar) { return planar.x * outward + planar.y * y_axis; };
    return make_vertex(to_object_space(profile.point), to_object_space(profile.normal), glm::cross(y_axis, outward), uv,
                       {2 * pi * profile.point.x, profile.length});
}

void add_sphere(Mesh& mesh) {
    add_grid(mesh, segments, segments / 2, [](vec2 uv) {
        const vec2 circle = compute_circle_point(uv.y / 2);
        const vec2 normal(circle.y, circle.x);
        return revolve_profile({radius * normal, normal, pi * radius}, uv);
    });
}

void add_cylinder(Mesh& mesh) {
    add_grid(mesh, segments, 1, [](vec2 uv) { return revolve_profile({{radius, 0.5F - uv.y}, {1, 0}}, uv); });
    for (const float cap_sign : {1.0F, -1.0F}) {
        add_grid(mesh, segments, 1, [cap_sign](vec2 polar) {
            const float distance = radius * (cap_sign > 0 ? polar.y : 1 - polar.y);
            const vec3 position = revolve_profile({{distance, cap_sign / 2}}, polar).position;
            return make_vertex(position, cap_sign * y_axis, x_axis, vec2(position.x, cap_sign * position.z) + 0.5F);
        });
    }
}

void add_torus(Mesh& mesh) {
    add_grid(mesh, segments, segments / 2, [](vec2 uv) {
        const vec2 normal = compute_circle_point(uv.y) * vec2(-1, 1);  // the seam is on the inner equator
        return revolve_profile({vec2(radius - tube_radius, 0) + tube_radius * normal, normal, 2 * pi * tube_radius},
                               uv);
    });
}

void add_quad(Mesh& mesh) {
    add_face(mesh, vec3(0), z_axis, x_axis);
}

}  // namespace

Mesh make_shape(Shape shape) {
    constexpr std::array builders{add_quad, add_box, add_soft_box, add_sphere, add_cylinder, add_torus};
    static_assert(builders.size() == enum_names<Shape>.size());
    Mesh mesh{.name = std::string(to_string(shape))};
    builders.at(static_cast<std::size_t>(shape))(mesh);
    update_bounds(mesh);
    return mesh;
}

}  // namespace relief

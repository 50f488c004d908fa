#include "city/build/geometry_source.hpp"

#include <algorithm>

#include <glm/glm.hpp>

#include "city/format/shared.hpp"

namespace relief::city {
namespace {

/// Clips `polygon` to the half-space sign × (position[axis] − limit) ≥ 0 (Sutherland and Hodgman, 1974).
void clip_polygon(std::vector<TriangleVertex>& polygon, int axis, float limit, float sign) {
    const auto get_signed_distance = [&](const TriangleVertex& vertex) {
        return sign * (vertex.position[axis] - limit);
    };
    std::vector<TriangleVertex> clipped;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const TriangleVertex& from = polygon[i];
        const TriangleVertex& to = polygon[(i + 1) % polygon.size()];
        if (get_signed_distance(from) >= 0) clipped.push_back(from);
        if (get_signed_distance(from) * get_signed_distance(to) >= 0) continue;
        // Always interpolates from the smaller coordinate, so triangles sharing this edge get identical points.
        const Triangle edge{from.position[axis] < limit ? std::array{from, to, to} : std::array{to, from, from}};
        const float start = edge.vertices[0].position[axis];
        clipped.push_back(edge.interpolate((limit - start) / (edge.vertices[1].position[axis] - start), 0));
        clipped.back().position[axis] = limit;
    }
    polygon = std::move(clipped);
}

}  // namespace

glm::vec3 Triangle::get_area_vector() const {
    return glm::cross(vertices[1].position - vertices[0].position, vertices[2].position - vertices[0].position) / 2.0F;
}

TriangleVertex Triangle::interpolate(float b, float c) const {
    const auto interpolate_member = [&](auto member) {
        const auto first = vertices[0].*member;
        return first + (vertices[1].*member - first) * b + (vertices[2].*member - first) * c;
    };
    return {interpolate_member(&TriangleVertex::position), interpolate_member(&TriangleVertex::normal),
            interpolate_member(&TriangleVertex::uv), interpolate_member(&TriangleVertex::tint)};
}

glm::vec3 GeometrySource::sample_color(const MaterialRef& material, const TriangleVertex& point,
                                       float filter_width) const {
    const glm::vec2 uv(point.uv.x, material.has_stories ? city_wrap_story_v(point.uv.y) : point.uv.y);
    return point.tint * color_samplers[material.texture_set].sample(material.layer, uv, filter_width);
}

void clip_to_tile(const Triangle& triangle, float tile_size, std::vector<Triangle>& clipped) {
    Aabb bounds;
    for (const TriangleVertex& vertex : triangle.vertices) bounds.extend(vertex.position);
    if (std::min(bounds.max.x, bounds.max.z) < 0 || std::max(bounds.min.x, bounds.min.z) > tile_size) return;
    if (std::min(bounds.min.x, bounds.min.z) >= 0 && std::max(bounds.max.x, bounds.max.z) <= tile_size) {
        clipped.push_back(triangle);
        return;
    }
    std::vector<TriangleVertex> polygon(triangle.vertices.begin(), triangle.vertices.end());
    for (const int axis : {0, 2}) {
        clip_polygon(polygon, axis, 0, 1);
        clip_polygon(polygon, axis, tile_size, -1);
    }
    for (std::size_t i = 2; i < polygon.size(); ++i) {
        clipped.push_back({{polygon[0], polygon[i - 1], polygon[i]}, triangle.material, triangle.object_id});
    }
}

}  // namespace relief::city

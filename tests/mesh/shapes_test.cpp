#include "geometry/shapes.hpp"

#include <numbers>

#include <glm/geometric.hpp>

#include "support/testing.hpp"

namespace relief::test {
namespace {

std::array<Vertex, 3> get_triangle(const Mesh& mesh, std::size_t i) {
    return {mesh.vertices[mesh.indices[i]], mesh.vertices[mesh.indices[i + 1]], mesh.vertices[mesh.indices[i + 2]]};
}

TEST(Shapes, VolumesMatchAnalyticValues) {
    constexpr double pi = std::numbers::pi;
    const std::pair<Shape, double> volumes[] = {{Shape::box, 1},
                                                {Shape::soft_box, 1},
                                                {Shape::sphere, pi / 6},
                                                {Shape::cylinder, pi / 4},
                                                {Shape::torus, 2 * pi * pi * 0.35 * 0.15 * 0.15}};
    for (const auto& [shape, expected] : volumes) {
        const Mesh mesh = make_shape(shape);
        double volume = 0;
        for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
            const auto [a, b, c] = get_triangle(mesh, i);
            volume += glm::dot(a.position, glm::cross(b.position, c.position)) / 6;
        }
        EXPECT_NEAR(volume / expected, 1, 0.005) << mesh.name;
        EXPECT_EQ(mesh.bounds.max.x, 0.5F) << mesh.name;
    }
}

TEST(Shapes, HaveOutwardNormalsUnmirroredUvsAndConsistentTangents) {
    for (const std::string& name : get_enum_names<Shape>()) {
        const Mesh mesh = make_shape(*parse_enum<Shape>(name));
        for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
            const auto [a, b, c] = get_triangle(mesh, i);
            const glm::vec3 ab = b.position - a.position;
            const glm::vec3 ac = c.position - a.position;
            const glm::vec2 uv_ab = b.uv - a.uv;
            const glm::vec2 uv_ac = c.uv - a.uv;
            const float area = uv_ab.x * uv_ac.y - uv_ab.y * uv_ac.x;
            ASSERT_LT(area, 0) << name;  // v points down, so counter-clockwise area is negative
            ASSERT_GT(glm::dot(glm::normalize(glm::cross(ab, ac)), a.normal), 0.57F) << name;
            const glm::vec3 u_direction = glm::normalize((ab * uv_ac.y - ac * uv_ab.y) / area);
            ASSERT_GT(glm::dot(u_direction, glm::vec3(a.tangent)), 0.8F) << name;
            if (a.uv.y > 0.1F && a.uv.y < 0.9F) {  // excludes the poles, where dp_du is zero
                EXPECT_LT(glm::distance(a.dp_du * uv_ac.x + a.dp_dv * uv_ac.y, ac), 0.1F * glm::length(ac)) << name;
            }
        }
    }
}

TEST(Shapes, QuadAndBoxUvsAreUpright) {
    ASSERT_EQ(make_shape(Shape::quad).vertices.size(), 4U);
    for (const Vertex& vertex : make_shape(Shape::quad).vertices) {
        EXPECT_EQ(vertex.position, glm::vec3(vertex.uv.x - 0.5F, 0.5F - vertex.uv.y, 0));
    }
    const Mesh box = make_shape(Shape::box);
    EXPECT_EQ(box.vertices.size(), 24U);
    for (const Vertex& vertex : box.vertices) {
        const float up = vertex.normal.y == 0 ? vertex.position.y : -vertex.normal.y * vertex.position.z;
        EXPECT_EQ(vertex.uv.y, 0.5F - up);
    }
}

}  // namespace
}  // namespace relief::test

// Tests of normal and tangent generation.
#include <algorithm>
#include <format>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "geometry/shapes.hpp"
#include "mesh/model_files.hpp"

namespace relief::test {
namespace {

using glm::vec3;
using glm::vec4;

using TangentFrames = ModelFileTest;

/// Serializes `mesh` without normals and without shared vertices.
std::string to_obj(const Mesh& mesh, Winding winding = Winding::counter_clockwise) {
    std::string text;
    for (std::size_t i = 0; i < mesh.indices.size(); ++i) {
        const Vertex& vertex = mesh.vertices[mesh.indices[i]];
        text += std::format("v {} {} {}\nvt {} {}\n", vertex.position.x, vertex.position.y, vertex.position.z,
                            vertex.uv.x, 1 - vertex.uv.y);
        if (i % 3 == 2) text += winding == Winding::clockwise ? "f -1/-1 -2/-2 -3/-3\n" : "f -3/-3 -2/-2 -1/-1\n";
    }
    return text;
}

void expect_normals(const Mesh& mesh, Shape shape) {
    const Mesh expected = make_shape(shape);
    EXPECT_EQ(mesh.vertices.size(), 24U);
    for (const Vertex& vertex : mesh.vertices) {
        const auto is_same = [&](const Vertex& candidate) {
            return candidate.position == vertex.position && candidate.uv == vertex.uv &&
                   glm::distance(candidate.normal, vertex.normal) < 1e-5F;
        };
        EXPECT_TRUE(std::ranges::any_of(expected.vertices, is_same));
    }
}

TEST_F(TangentFrames, CreaseAngleSelectsFlatOrSmoothNormalsForBothWindings) {
    for (const Winding winding : {Winding::counter_clockwise, Winding::clockwise}) {
        const std::string box = to_obj(make_shape(Shape::box), winding);
        expect_normals(load("box.obj", box, {.winding = winding}).meshes.at(0), Shape::box);
        // Only angle weighting gives diagonal normals, because a corner has one triangle on some faces and two on
        // others.
        for (const float degrees : {0.0F, 90.0F, 91.0F, 180.0F}) {
            expect_normals(load("box.obj", box, {.crease_degrees = degrees, .winding = winding}).meshes.at(0),
                           degrees <= 90 ? Shape::box : Shape::soft_box);
        }
    }
}

TEST_F(TangentFrames, UsesSmoothingGroupsAcrossMaterialsAndKeepsFileNormals) {
    const std::string roof = "v 0 0 0\nv 0 1 0\nv 1 0 -1\nv -1 0 -1\nvn 0 3 0\n";
    const auto load_ridge_normal = [&](const std::string& face_count, const ImportOptions& options = {}) {
        return find_vertex(load("roof.obj", roof + face_count, options).meshes.at(0), {0, 0, 0}).normal;
    };
    const vec3 slope = glm::normalize(vec3(1, 0, 1));
    EXPECT_THAT(load_ridge_normal("s 1\nf 1 3 2\nusemtl other\nf 1 2 4"), is_near(vec3(0, 0, 1)));
    EXPECT_THAT(load_ridge_normal("s 1\nf 1 3 2\nusemtl other\ns 2\nf 1 2 4"), is_near(slope));
    EXPECT_THAT(load_ridge_normal("s off\nf 1 3 2\nf 1 2 4", {.crease_degrees = 180}), is_near(vec3(0, 0, 1)));
    EXPECT_THAT(load_ridge_normal("f 1//1 3//1 2//1"), is_near(vec3(0, 1, 0)));
    EXPECT_THAT(load_ridge_normal("f 1//1 3//1 2//1", {.replace_normals = true}), is_near(slope));
}

TEST_F(TangentFrames, MatchesAnalyticFramesOfCurvedShapes) {
    for (const Shape shape : {Shape::cylinder, Shape::torus}) {
        const Mesh analytic = make_shape(shape);
        const Mesh generated = load("shape.obj", to_obj(analytic), {.optimize = false}).meshes.at(0);
        ASSERT_EQ(generated.indices.size(), analytic.indices.size());
        for (std::size_t i = 0; i < generated.indices.size(); ++i) {
            const Vertex& actual = generated.vertices[generated.indices[i]];
            const Vertex& expected = analytic.vertices[analytic.indices[i]];
            ASSERT_LT(glm::distance(actual.normal, expected.normal), 0.005F);
            // At a seam only one side contributes, which rotates the tangent by half a segment.
            ASSERT_LT(glm::distance(actual.tangent, expected.tangent), 0.035F);
            ASSERT_LT(glm::distance(actual.dp_du, expected.dp_du), 0.05F * glm::length(expected.dp_du));
            ASSERT_LT(glm::distance(actual.dp_dv, expected.dp_dv), 0.08F * glm::length(expected.dp_dv));
        }
    }
}

TEST_F(TangentFrames, SplitsMirrorSeamsAndHandlesDegenerateUvs) {
    const std::string points = "v 0 0 0\nv 0 1 0\nv 1 0 0\nv -1 0 0\nvt 0 0\nvt 0 1\nvt 1 0\n";
    const Mesh mirrored = load("a.obj", points + "f 1/1 3/3 2/2\nf 1/1 2/2 4/3").meshes.at(0);
    EXPECT_EQ(mirrored.vertices.size(), 6U);
    EXPECT_EQ(find_vertex(mirrored, {1, 0, 0}).tangent, vec4(1, 0, 0, 1));
    EXPECT_EQ(find_vertex(mirrored, {-1, 0, 0}).tangent, vec4(-1, 0, 0, -1));
    const Mesh degenerate = load("a.obj", points + "f 1/1 3/1 2/2\nf 1/1 1/2 2/3").meshes.at(0);
    EXPECT_EQ(degenerate.indices.size(), 3U);
    EXPECT_EQ(degenerate.vertices.at(0).dp_du, vec3(0));
}

RC_GTEST_PROP(TangentFrameProperties, FramesAreOrthonormalForRandomMeshes, ()) {
    const auto number = rc::gen::element(0.0, 1.0, -1.0, 0.5, 1e-30, 3e30);
    std::string text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    for (int i = 0; i < 6; ++i) {
        text += std::format("v {} {} {}\nvt {} {}\n", *number, *number, *number, *number, *number);
    }
    for (int face_count = *rc::gen::inRange(0, 30); face_count > 0; --face_count) {
        text += "\nf";
        for (int corner_count = *rc::gen::inRange(3, 7); corner_count > 0; --corner_count) {
            text += std::format(" {}/{}", *rc::gen::inRange(1, 10), *rc::gen::inRange(1, 7));
        }
    }
    const TempDirectory directory;
    const Model model = import_model(directory.write("a.obj", text), {.crease_degrees = *rc::gen::inRange(0, 181)});
    RC_ASSERT(is_valid_model(model));
    for (const Vertex& vertex : model.meshes.at(0).vertices) {
        RC_ASSERT(std::abs(glm::dot(vertex.normal, vec3(vertex.tangent))) < 1e-3F);
    }
}

}  // namespace
}  // namespace relief::test

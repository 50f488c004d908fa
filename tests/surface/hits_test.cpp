// Rendered hits match the exact geometry for any UV mapping, transform and camera.
#include <algorithm>
#include <format>
#include <set>

#include <glm/gtc/constants.hpp>
#include <glm/matrix.hpp>

#include "fixtures/height_maps.hpp"
#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "surface/surface_fixture.hpp"

namespace relief::test {
namespace {

using ReliefHits = SurfaceFixture;

/// The built-in quad as an OBJ file, with its UVs transformed by `uv_from_quad` about the center.
std::string make_quad_obj(const glm::dmat2& uv_from_quad) {
    std::string text;
    for (const dvec2 corner : {dvec2(-0.5, -0.5), dvec2(0.5, -0.5), dvec2(0.5, 0.5), dvec2(-0.5, 0.5)}) {
        const dvec2 uv = 0.5 + uv_from_quad * dvec2(corner.x, -corner.y);
        text += std::format("v {} {} 0\nvt {} {}\n", corner.x, corner.y, uv.x, 1 - uv.y);
    }
    return text + "vn 0 0 1\nf 1/1/1 2/2/1 3/3/1\nf 1/1/1 3/3/1 4/4/1\n";
}

glm::dmat2 make_rotation(double degrees) {
    const double angle = glm::radians(degrees);
    return {std::cos(angle), std::sin(angle), -std::sin(angle), std::cos(angle)};
}

TEST_F(ReliefHits, AreWithinOneTexelOnRealMaterialsAt75Degrees) {
    SKIP_WITHOUT_DATA("materials/Chainmail004", "materials/Facade005", "materials/Rocks007");
    const CameraSetup camera{.tilt_degrees = 75, .azimuth = 25, .fov = 8, .distance = 1};
    for (const std::string name : {"Chainmail004", "Facade005", "Rocks007"}) {
        const HeightMap heights = load_material_heights(name);
        const Image image = render_view(camera, make_entity(heights, "depth = 0.05"), DebugView::uv, 256);
        const double wrong_hits = compute_wrong_hit_percent(image, camera, {heights, {0, 0, 0.05}});
        EXPECT_LE(wrong_hits, 0.05) << name;
        RecordProperty(name, std::format("{}%", wrong_hits));
    }
}

TEST_F(ReliefHits, MatchExactForEverySearchMethod) {
    const HeightMap pit = make_asymmetric_pit(64, 64);
    const CameraSetup camera{.tilt_degrees = 50, .azimuth = 130};
    const auto wrong_hits = [&](const char* method) {
        const std::string scene = make_entity(pit, std::format("depth = 0.1\nmethod = '{}'", method));
        return compute_wrong_hit_percent(render_view(camera, scene, DebugView::uv), camera, {pit, {0, 0, 0.1}});
    };
    for (const char* method : {"linear", "cone-step", "relaxed", "cone"}) EXPECT_LT(wrong_hits(method), 0.3) << method;
    EXPECT_LT(wrong_hits("binary"), 5);
    for (const char* method : {"flat", "normal", "offset"}) EXPECT_GT(wrong_hits(method), 20) << method;
}

struct Mapping {
    const char* name;
    glm::dmat2 uv_from_quad{1};
    dvec3 scale{1};
    glm::ivec2 map_size{64};
};

TEST_F(ReliefHits, PositionAndLightingAreCorrectForAnyUvsScaleAndAspectRatio) {
    const std::vector<Mapping> mappings{
        {"mirrored", {-1, 0, 0, 1}},
        {"rotated by 37", make_rotation(37)},
        {"rotated by 90", make_rotation(90)},
        {"stretched", {2, 0, 0, 0.7}},
        {"sheared and mirrored", {1, 0.4, 0, -1}},
        {.name = "negative scale", .scale = {-1, 1, 1}},
        {.name = "non-uniform scale", .uv_from_quad = make_rotation(37), .scale = {1.5, -0.7, 2}},
        {.name = "wide map", .map_size = {96, 32}},
        {.name = "tall map, rotated", .uv_from_quad = make_rotation(90), .map_size = {30, 70}},
    };
    const dvec3 light = glm::normalize(dvec3(0.5, 0.3, -1));
    for (const auto& [name, uv_from_quad, scale, map_size] : mappings) {
        const HeightMap pit = make_asymmetric_pit(map_size.x, map_size.y);
        temp_directory.write("quad.obj", make_quad_obj(uv_from_quad));
        const std::string scene = make_directional_light(light) + make_entity(pit, "depth = 0.1", "quad.obj") +
                                  std::format("scale = [{}, {}, {}]\n", scale.x, scale.y, scale.z);

        const glm::dmat2 quad_from_uv = glm::inverse(uv_from_quad);
        const double texel_area = std::abs(glm::determinant(quad_from_uv)) / map_size.x / map_size.y;
        ReferenceSurface surface{pit, {0, 0, 0.1 * std::max(map_size.x, map_size.y) * std::sqrt(texel_area) * scale.z}};
        surface.u = dvec3(quad_from_uv[0].x, -quad_from_uv[0].y, 0) * scale;
        surface.v = dvec3(quad_from_uv[1].x, -quad_from_uv[1].y, 0) * scale;
        surface.uv_origin = -0.5 * (surface.u + surface.v);
        for (const CameraSetup& camera :
             {CameraSetup{60, 20}, CameraSetup{.tilt_degrees = 45, .azimuth = 230, .ortho = 1}}) {
            EXPECT_LE(compute_wrong_hit_percent(render_view(camera, scene, DebugView::uv), camera, surface), 0.05)
                << name;
        }

        // The floor's slope is 0.6 per unit of u.
        const dvec3 normal = glm::normalize(glm::cross(surface.u + 0.6 * surface.up, surface.v));
        const CameraSetup above{.ortho = 0.01, .target = surface.uv_origin + 0.65 * surface.u + 0.38 * surface.v};
        EXPECT_NEAR(get_pixel(render_view(above, scene, DebugView::linear, 8), 4, 4).x,
                    std::abs(glm::dot(normal, light)), 2e-3)
            << name;
    }
}

TEST_F(ReliefHits, AreResolutionIndependent) {
    const CameraSetup camera{50, 40};
    const Image coarse =
        render_view(camera, make_entity(make_asymmetric_pit(256, 256), "depth = 0.1"), DebugView::depth);
    const Image fine =
        render_view(camera, make_entity(make_asymmetric_pit(1024, 1024), "depth = 0.1"), DebugView::depth);
    int mismatch_count = 0;
    for_each_pixel(
        fine, [&](int x, int y, glm::vec3 depth) { mismatch_count += std::abs(depth.x - coarse.at(x, y, 0)) > 0.005; });
    ASSERT_GT(fine.at(64, 64, 0), 0);
    EXPECT_LT(mismatch_count, 128 * 128 / 100);
}

TEST_F(ReliefHits, WhiteDiscIsBump) {
    const HeightMap disc =
        make_height_map(64, 64, [](double u, double v) { return std::hypot(u - 0.5, v - 0.5) < 0.25; });
    const Image depth = render_view({.ortho = 1}, make_entity(disc, "depth = 0.1"), DebugView::depth);
    EXPECT_NEAR(depth.at(64, 64, 0), 2.0, 1e-3);
    EXPECT_NEAR(depth.at(8, 8, 0), 2.1, 1e-3);
}

TEST_F(ReliefHits, WhiteDiscInNormalMapAlphaIsBump) {
    const auto disc = [](double x, double y) { return std::clamp(18 - std::hypot(x - 32, y - 32), 0.0, 2.0); };
    Image normals = convert_image(to_image(make_normal_map(64, 64, disc)), 4, ComponentType::u16);
    set_channel(normals, 3, make_height_field(64, 64, disc).heights);
    write_image(temp_directory / "normal.png", normals);
    const Image depth = render_view(
        {.ortho = 1}, "[[entity]]\nmesh = 'quad'\nmaterial = { maps.normal = 'normal.png', params.depth = 0.1 }\n",
        DebugView::depth);
    EXPECT_NEAR(depth.at(64, 64, 0), 2.0, 1e-3);
    EXPECT_NEAR(depth.at(8, 8, 0), 2.1, 1e-3);
}

TEST_F(ReliefHits, MatchExactOnGltfWithZeroTangentsAndHeightMapOverride) {
    // Position, uv, normal and tangent, for a strip of two triangles.
    const std::array<std::array<float, 12>, 4> vertices{{{-0.5, 0.5, 0, 0, 0, 0, 0, 1},
                                                         {-0.5, -0.5, 0, 0, 1, 0, 0, 1},
                                                         {0.5, 0.5, 0, 1, 0, 0, 0, 1},
                                                         {0.5, -0.5, 0, 1, 1, 0, 0, 1}}};
    temp_directory.write("wall.bin", {reinterpret_cast<const char*>(vertices.data()), sizeof vertices});
    temp_directory.write("wall.gltf",
                         R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "materials": [{"name": "Wall"}],
        "meshes": [{"primitives": [{"mode": 5, "material": 0,
                                    "attributes": {"POSITION": 0, "TEXCOORD_0": 1, "NORMAL": 2, "TANGENT": 3}}]}],
        "buffers": [{"uri": "wall.bin", "byteLength": 192}],
        "bufferViews": [{"buffer": 0, "byteLength": 192, "byteStride": 48}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                      {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC2", "byteOffset": 12},
                      {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "byteOffset": 20},
                      {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC4", "byteOffset": 32}]})");
    const HeightMap pit = make_asymmetric_pit(64, 64);
    write_map("pit.png", pit);
    write_image(temp_directory / "normal.png", to_image(make_normal_map(64, 64, make_waves(64, 64))));
    const std::string scene = make_directional_light({0.3, 0.2, -1}, "shadows = true") + R"([[entity]]
        mesh = "wall.gltf"
        materials.Wall.maps = { height = "pit.png", normal = "normal.png" }
        materials.Wall.params = { depth = 0.1, edge = "wrap" })";
    const CameraSetup camera{.tilt_degrees = 55, .azimuth = 120, .ortho = 0.5};
    EXPECT_LE(compute_wrong_hit_percent(render_view(camera, scene, DebugView::uv), camera, {pit, {0, 0, 0.1}}), 0.05);
    double light = 0;
    for_each_pixel(render_view(camera, scene, DebugView::linear), [&](int, int, glm::vec3 value) { light += value.x; });
    EXPECT_TRUE(std::isfinite(light));
    EXPECT_GT(light, 100);
}

TEST_F(ReliefHits, HaveConstantOffsetOnFlatMapWithOrthographicCamera) {
    const CameraSetup camera{.tilt_degrees = 60, .ortho = 0.4};
    const Image image = render_view(camera, make_entity(HeightMap(32, 32, 0), "depth = 0.05"), DebugView::uv);
    const ReferenceSurface polygon{HeightMap(1, 1, 65535), {0, 0, 1}};
    for_each_pixel(image, [&](int x, int y, glm::vec3 value) {
        const dvec2 shift = dvec2(value) - polygon.intersect(camera.get_pixel_ray(x, y, 128)).uv;
        ASSERT_LT(glm::length(shift - dvec2(0, -0.05 * std::sqrt(3.0))), 2e-4) << x << ", " << y;
    });
}

TEST_F(ReliefHits, AreFiniteAndContinuousUpTo90Degrees) {
    const std::string scene = make_entity(HeightMap(32, 32, 0), "depth = 0.002") + "scale = 20\n";
    double previous_v = 0.5 - 0.002 * std::tan(glm::radians(80.0));
    for (int step = 0; step < 40; ++step) {
        const CameraSetup camera{.tilt_degrees = 80 + 0.25 * step, .fov = 1, .distance = 5};
        const Image image = render_view(camera, scene, DebugView::uv, 33);
        for_each_pixel(image, [](int, int, glm::vec3 value) { ASSERT_TRUE(std::isfinite(value.x + value.y)); });
        ASSERT_EQ(image.at(16, 16, 2), 1) << camera.tilt_degrees;
        EXPECT_THAT(previous_v - image.at(16, 16, 1), AllOf(testing::Ge(-1e-3), testing::Le(0.02)))
            << camera.tilt_degrees;
        previous_v = image.at(16, 16, 1);
    }
    EXPECT_LT(previous_v, 0.42);
}

TEST_F(ReliefHits, AreFiniteAndTakeFewFetchesWithDegenerateUvs) {
    for (const glm::dmat2& uv_from_quad : {glm::dmat2(0), glm::dmat2(1, 1, 0, 0), glm::dmat2(1, 0, 0, 1e-9)}) {
        temp_directory.write("quad.obj", make_quad_obj(uv_from_quad));
        const std::string scene = make_directional_light({0.3, 0, -1}, "shadows = true") +
                                  make_entity(make_asymmetric_pit(64, 64), "depth = 0.1", "quad.obj");
        const CameraSetup camera{.tilt_degrees = 70, .ortho = 0.2};
        for_each_pixel(render_view(camera, scene, DebugView::linear, 32), [](int, int, glm::vec3 value) {
            ASSERT_THAT(value.x, AllOf(testing::Gt(0.9), testing::Le(1)));
        });
        for_each_pixel(render_view(camera, scene, DebugView::steps, 32),
                       [](int, int, glm::vec3 value) { ASSERT_LT(value.x, 10); });
    }
}

TEST_F(ReliefHits, RequireUvs) {
    temp_directory.write("bare.obj", "o slab\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    const std::string scene = make_entity(make_asymmetric_pit(16, 16), "depth = 0.1", "bare.obj");
    EXPECT_THAT(get_error_message([&] { return render_view({}, scene, DebugView::uv); }),
                AllOf(HasSubstr("bare.obj"), HasSubstr("no UVs")));
}

TEST_F(ReliefHits, MatchInsetSphereWithoutSeam) {
    const std::string scene = make_entity(HeightMap(64, 32, 0), "depth = 0.005", "sphere");
    const CameraSetup camera{.tilt_degrees = 180, .ortho = 0.5};
    for_each_pixel(render_view(camera, scene, DebugView::depth), [&](int x, int y, glm::vec3 depth) {
        const dvec3 origin = camera.get_pixel_ray(x, y, 128).origin;
        // The map's texels are square at the equator, and narrow by the cosine of the latitude.
        const double radius = 0.5 - 0.005 * glm::pi<double>() * std::pow(1 - 4 * origin.y * origin.y, 0.25);
        ASSERT_NEAR(depth.x, 2 - std::sqrt(radius * radius - glm::dot(dvec2(origin), dvec2(origin))), 2.5e-3)
            << x << ", " << y;
    });
}

TEST_F(ReliefHits, DetermineColorAndAlphaUvs) {
    const HeightMap pit = make_asymmetric_pit(64, 64);
    write_map("half.png", make_height_map(64, 64, [](double, double v) { return v < 0.5; }));
    write_map("grate.png", make_height_map(64, 64, [](double u, double) { return u < 0.6; }));
    const CameraSetup camera{.tilt_degrees = 55, .azimuth = 45, .ortho = 0.4};
    const Image image = render_view(camera,
                                    make_entity(pit, "depth = 0.1\nshading = 'unlit'\nemission = 0.25", "quad",
                                                "color = 'half.png'\nopacity = 'grate.png'"),
                                    DebugView::linear);
    std::set<double> tested_values;
    for_each_pixel(image, [&](int x, int y, glm::vec3 value) {
        const dvec2 uv = ReferenceSurface{pit, {0, 0, 0.1}}.intersect(camera.get_pixel_ray(x, y, 128)).uv;
        if (std::abs(uv.x - 0.6) < 0.02 || std::abs(uv.y - 0.5) < 0.02) return;
        const double expected = uv.x > 0.6 ? 0 : uv.y < 0.5 ? 1.25 : 0.25;
        ASSERT_NEAR(value.x, expected, 0.01) << x << ", " << y;
        tested_values.insert(expected);
    });
    EXPECT_EQ(tested_values.size(), 3);
}

/// Ridges that repeat along u, such that every border of the tile has some texels of height 0.
HeightMap make_ridges() {
    return make_height_map(64, 64,
                           [](double u, double v) { return v < 0.7 ? std::abs(std::fmod(4 * u, 1) - 0.5) > 0.3 : 0; });
}

TEST_F(ReliefHits, ClampedEdgeExtrudesBorder) {
    const CameraSetup camera{.tilt_degrees = 65, .azimuth = 200, .ortho = 1.3};
    const ReferenceSurface surface{make_ridges(), {0, 0, 0.1}, WrapMode::clamp};
    int outside_count = 0;
    int wrong_hits = 0;
    for_each_pixel(render_view(camera, make_entity(surface.heights, "depth = 0.1\nedge = 'clamp'"), DebugView::uv),
                   [&](int x, int y, glm::vec3 value) {
                       if (value.z == 0) return;
                       const dvec2 uv = surface.intersect(camera.get_pixel_ray(x, y, 128)).uv;
                       outside_count += uv != glm::clamp(uv, 0.0, 1.0);
                       wrong_hits += glm::length(dvec2(value) - glm::clamp(uv, 0.0, 1.0)) > 1.0 / 64;
                   });
    EXPECT_GT(outside_count, 200);
    EXPECT_LE(wrong_hits, 2);
}

TEST_F(ReliefHits, ClippedEdgeGivesReliefSilhouette) {
    const CameraSetup camera{.tilt_degrees = 65, .azimuth = 200, .ortho = 1.3};
    const ReferenceSurface surface{make_ridges(), {0, 0, 0.1}, WrapMode::clamp};
    const auto is_on_quad = [](dvec2 uv) { return uv == glm::clamp(uv, 0.0, 1.0); };
    int clipped_count = 0;
    int mismatch_count = 0;
    for_each_pixel(render_view(camera, make_entity(surface.heights, "depth = 0.1\nedge = 'clip'"), DebugView::uv),
                   [&](int x, int y, glm::vec3 value) {
                       const ReferenceHit hit = surface.intersect(camera.get_pixel_ray(x, y, 128));
                       clipped_count += is_on_quad(hit.entry) && !is_on_quad(hit.uv);
                       mismatch_count += (value.z == 1) != (is_on_quad(hit.entry) && is_on_quad(hit.uv));
                   });
    EXPECT_GT(clipped_count, 200);
    EXPECT_LE(mismatch_count, 4);
}

TEST_F(ReliefHits, DoNotSampleAdjacentAtlasTiles) {
    // The center tile is black with height 0; the surrounding tiles are white with height 1.
    const HeightMap atlas = make_height_map(
        128, 128, [](double u, double v) { return std::max(std::abs(u - 0.5), std::abs(v - 0.5)) > 0.25; });
    write_map("color.png", atlas);
    temp_directory.write("tile.obj", make_quad_obj(glm::dmat2(0.5)));
    for (const char* edge : {"clamp", "clip"}) {
        const std::string scene = make_entity(atlas, std::format("depth = 0.05\nshading = 'unlit'\nedge = '{}'", edge),
                                              "tile.obj", "color = 'color.png'");
        for (const int size : {256, 48}) {
            for (const double azimuth : {30, 200}) {
                const CameraSetup camera{.tilt_degrees = 60, .azimuth = azimuth, .ortho = 1.4};
                ASSERT_GT(render_view(camera, scene, DebugView::depth, size).at(size / 2, size / 2, 0), 0);
                float max_value = 0;
                for_each_pixel(render_view(camera, scene, DebugView::linear, size),
                               [&](int, int, glm::vec3 value) { max_value = std::max(max_value, value.x); });
                EXPECT_LT(max_value, 0.02) << edge << " at " << size << " pixels, from " << azimuth;
            }
        }
    }
}

}  // namespace
}  // namespace relief::test

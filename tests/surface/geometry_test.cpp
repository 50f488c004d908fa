// Relief casts shadows and intersects other meshes like real geometry, and does not alias or pop with distance.
#include <algorithm>

#include "fixtures/worst_case_heights.hpp"
#include "relief/height.hpp"
#include "surface/surface_fixture.hpp"

namespace relief::test {
namespace {

using ReliefGeometry = SurfaceFixture;

/// At u = 0.5, on a map of 129 texels.
HeightMap make_one_texel_wall() {
    return make_height_map(129, 129, [](double u, double) { return u == 0.5; });
}

/// The distance right of the center, in image widths, at which row `y` first exceeds `threshold`.
double find_first_brighter(const Image& image, int y, double threshold) {
    int x = image.width / 2 + 4;
    while (x < image.width && image.at(x, y, 0) <= threshold) ++x;
    return static_cast<double>(x) / image.width - 0.5;
}

double compute_mean(const Image& image) {
    double sum = 0;
    for_each_pixel(image, [&](int, int, glm::vec3 value) { sum += value.x; });
    return sum / image.width / image.height;
}

TEST_F(ReliefGeometry, OneTexelWallHasNoGapsAndCorrectShadowLength) {
    const std::string wall = make_entity(make_one_texel_wall(), "depth = 0.2");
    const Image lit = render_view({.ortho = 0.8}, make_directional_light({1, 0, -1}, "shadows = true") + wall,
                                  DebugView::linear, 256);
    for (int y = 0; y < 256; ++y) {
        ASSERT_NEAR(0.8 * find_first_brighter(lit, y, 0.1), 0.2, 0.006) << y;
        ASSERT_NEAR(lit.at(100, y, 0), std::sqrt(0.5), 1e-3);
        ASSERT_NEAR(lit.at(210, y, 0), std::sqrt(0.5), 1e-3);
    }
    const CameraSetup camera{.tilt_degrees = 70, .azimuth = 60, .ortho = 0.6};
    EXPECT_LE(compute_wrong_hit_percent(render_view(camera, wall, DebugView::uv, 256), camera,
                                        {make_one_texel_wall(), {0, 0, 0.2}}),
              0.02);
}

TEST_F(ReliefGeometry, PenumbraMatchesLightAngularSize) {
    const Image lit = render_view({.ortho = 0.8},
                                  make_directional_light({1, 0, -1}, "shadows = true\nsoftness = 10") +
                                      make_entity(make_one_texel_wall(), "depth = 0.2"),
                                  DebugView::linear, 256);
    const double full = std::sqrt(0.5);
    EXPECT_NEAR(0.8 * find_first_brighter(lit, 128, 0.001), 0.2 * std::tan(glm::radians(35.0)), 0.008);
    EXPECT_NEAR(0.8 * find_first_brighter(lit, 128, full / 2), 0.2, 0.006);
    EXPECT_NEAR(0.8 * find_first_brighter(lit, 128, full - 0.001), 0.2 * std::tan(glm::radians(55.0)), 0.012);
    for (int x = 133; x < 255; ++x) ASSERT_GE(lit.at(x + 1, 128, 0), lit.at(x, 128, 0) - 1e-3) << x;
}

TEST_F(ReliefGeometry, SelfShadowsArePerLight) {
    const std::string lights = make_directional_light({1, 0, -1}, "shadows = true\ncolor = [1, 0, 0]") +
                               "[[light]]\nposition = [0.3, 0, 0.4]\nshadows = true\ncolor = [0, 1, 0]\n" +
                               make_directional_light({1, 0, -1}, "color = [0, 0, 1]");
    const Image lit =
        render_view({.ortho = 0.8}, lights + make_entity(make_one_texel_wall(), "depth = 0.2"), DebugView::linear, 160);
    const auto is_lit = [&](double x) {
        return glm::greaterThan(get_pixel(lit, std::lround(80 + 200 * x), 80), glm::vec3(0.1));
    };
    // The point light's shadow ends at 0.3 × 0.2 ÷ 0.4.
    EXPECT_EQ(is_lit(-0.17), glm::bvec3(true, true, true));
    EXPECT_EQ(is_lit(-0.13), glm::bvec3(true, false, true));
    EXPECT_EQ(is_lit(0.17), glm::bvec3(false, true, true));
}

TEST_F(ReliefGeometry, SelfShadowsMatchExactRayCaster) {
    for (const char* shape : {"plateaus", "waves"}) {
        ReferenceSurface surface{make_worst_case_heights(shape, 129, 129), {0, 0, 0.15}};
        normalize_heights(surface.heights);
        const dvec3 light = glm::normalize(dvec3(0.8, 0.5, -0.5));
        const std::string relief = make_entity(surface.heights, "depth = 0.15");
        const CameraSetup camera{.tilt_degrees = 30, .azimuth = 70, .ortho = 0.6};
        const Image unshadowed = render_view(camera, make_directional_light(light) + relief, DebugView::linear);
        int shadowed_count = 0;
        int mismatch_count = 0;
        for_each_pixel(render_view(camera, make_directional_light(light, "shadows = true") + relief, DebugView::linear),
                       [&](int x, int y, glm::vec3 value) {
                           if (unshadowed.at(x, y, 0) < 0.1) return;
                           const dvec3 hit = surface.intersect(camera.get_pixel_ray(x, y, 128)).position;
                           const bool is_hidden =
                               glm::distance(surface.intersect({hit - light, light}).position, hit) > 1.0 / 129;
                           shadowed_count += is_hidden;
                           mismatch_count += is_hidden != (value.x < unshadowed.at(x, y, 0) / 2);
                       });
        EXPECT_GT(shadowed_count, 500) << shape;
        EXPECT_LT(mismatch_count, shadowed_count / 50) << shape;
    }
}

TEST_F(ReliefGeometry, MeshIntersectsReliefAtTrueDepth) {
    // An unlit rod with a 0.04 × 0.04 cross section passes through the floor of the pit.
    temp_directory.write("rod.material.toml", "[params]\nshading = 'unlit'\n");
    const std::string rod = "[[entity]]\nmesh = 'box'\nmaterial = 'rod.material.toml'\nscale = [0.04, 0.04, 1]\n";
    const ReferenceSurface surface{make_asymmetric_pit(64, 64), {0, 0, 0.2}};
    const std::string relief = make_entity(surface.heights, "depth = 0.2") + "position = [0.1, -0.1, 0]\n";
    const CameraSetup camera{.tilt_degrees = 35, .ortho = 0.4, .target = {0, 0, -0.1}};
    for (const std::string& scene : {rod + relief, relief + rod}) {
        const Image image = render_view(camera, scene, DebugView::linear);
        int last_row = 127;
        while (last_row > 0 && image.at(64, last_row, 0) == 0) --last_row;
        const WorldRay ray = camera.get_pixel_ray(64, last_row, 128);
        const double z = ray.origin.z + ray.direction.z * (-0.02 - ray.origin.y) / ray.direction.y;
        EXPECT_NEAR(z, -0.2 * (1 - 0.6 * (0.4 - 0.3)), 0.006);
    }
}

/// Compares the relief's coverage from a camera with the shadow that a light in the same direction casts on a floor.
class ReliefCastShadow : public SurfaceFixture {
protected:
    /// Counts the pixels where the relief is covered but the floor behind it is lit, or uncovered but the floor is
    /// shadowed. Pixels adjacent to a silhouette are excluded.
    int count_disagreements(const CameraSetup& camera, const std::string& relief) {
        temp_directory.write("floor.material.toml", "");
        const std::string floor =
            "[[entity]]\nmesh = 'quad'\nmaterial = 'floor.material.toml'\nscale = 5\nposition = [0, 0, -0.5]\n";
        const Image covered = render_view(camera, relief, DebugView::uv);
        const Image depth = render_view(camera, relief, DebugView::depth);
        const Image color = render_view(camera, "ambient = [1, 1, 1]\n" + relief, DebugView::linear);
        // A second camera, between the relief and the floor, sees only the floor.
        const dvec3 floor_center = -camera.get_backward() * (0.5 / camera.get_backward().z);
        const CameraSetup below{.ortho = 3, .distance = 0.2, .target = floor_center};
        const Image lit =
            render_view(below, make_directional_light(-camera.get_backward(), "shadows = true") + floor + relief,
                        DebugView::linear, 512);
        int count = 0;
        for_each_pixel(covered, [&](int x, int y, glm::vec3 value) {
            EXPECT_EQ(value.z == 1, depth.at(x, y, 0) > 0);
            EXPECT_EQ(value.z == 1, color.at(x, y, 0) > 0);
            if (is_near_silhouette(covered, x, y)) return;
            const WorldRay ray = camera.get_pixel_ray(x, y, 128);
            const dvec3 floor_point =
                (ray.origin + ray.direction * ((-0.5 - ray.origin.z) / ray.direction.z) - floor_center) / 3.0;
            count += (value.z == 1) != (lit.at(512 * (0.5 + floor_point.x), 512 * (0.5 - floor_point.y), 0) < 0.2);
        });
        return count;
    }

    int count_changed(const CameraSetup& camera, const std::string& a, const std::string& b) {
        const Image other = render_view(camera, b, DebugView::uv);
        int count = 0;
        for_each_pixel(render_view(camera, a, DebugView::uv),
                       [&](int x, int y, glm::vec3 value) { count += value.z != other.at(x, y, 2); });
        return count;
    }

private:
    static bool is_near_silhouette(const Image& covered, int x, int y) {
        for (int i = 0; i < 9; ++i) {
            const float neighbor = covered.at(std::clamp(x + i % 3 - 1, 0, 127), std::clamp(y + i / 3 - 1, 0, 127), 2);
            if (neighbor != covered.at(x, y, 2)) return true;
        }
        return false;
    }
};

TEST_F(ReliefCastShadow, AlphaTestedShadowMatchesDepthAndColorCoverage) {
    write_map("grate.png", make_height_map(64, 64, [](double, double v) { return std::fmod(3 * v, 1) < 0.5; }));
    const auto grate = [&](const char* depth) {
        return make_entity(make_asymmetric_pit(64, 64), depth, "quad", "opacity = 'grate.png'");
    };
    const CameraSetup camera{.tilt_degrees = 60, .ortho = 1.2};
    EXPECT_EQ(count_disagreements(camera, grate("depth = 0.1")), 0);
    EXPECT_GT(count_changed(camera, grate("depth = 0.1"), grate("depth = 0")), 500);
}

TEST_F(ReliefCastShadow, ShadowMatchesClippedSilhouette) {
    const HeightMap teeth = make_height_map(64, 64, [](double u, double) { return std::fmod(3 * u, 1) < 0.5; });
    const CameraSetup camera{.tilt_degrees = 60, .ortho = 1.2};
    EXPECT_EQ(count_disagreements(camera, make_entity(teeth, "depth = 0.15\nedge = 'clip'")), 0);
    EXPECT_GT(
        count_changed(camera, make_entity(teeth, "depth = 0.15\nedge = 'clip'"), make_entity(teeth, "depth = 0.15")),
        500);
}

TEST_F(ReliefGeometry, OcclusionDarkensPitFloorAndWalls) {
    std::filesystem::create_directory(temp_directory / "pit");
    write_map("pit/pit_height.png", make_height_map(128, 128, [](double u, double v) {
                  return std::max(std::abs(u - 0.5), std::abs(v - 0.5)) > 0.1;
              }));
    ASSERT_EQ(run_relief({"bake", temp_directory / "pit", "-o", temp_directory / "baked", "--depth", "0.1"}).exit_code,
              0);
    const CameraSetup camera{.tilt_degrees = 35, .ortho = 0.4};
    const Image image =
        render_view(camera, "ambient = [1, 1, 1]\n[[entity]]\nmesh = 'quad'\nmaterial = 'baked/material.toml'\n",
                    DebugView::linear);
    // Down the center column: the top, the far wall in rows 38 to 56, then the floor until row 90.
    const float top = image.at(64, 20, 0);
    const float wall = image.at(64, 50, 0);
    const float floor = image.at(64, 82, 0);
    EXPECT_GT(top, 1.25 * floor);
    EXPECT_GT(floor, 1.25 * wall);
}

TEST_F(ReliefGeometry, MinifiedStepDoesNotAlias) {
    // Sixteen texels per pixel. The color map is noise, which aliases next to each step unless the uv derivatives are
    // correct: unfiltered, a pixel's error could reach 0.7.
    const HeightMap steps = make_height_map(1024, 1024, [](double, double v) { return std::fmod(4 * v, 1) < 0.5; });
    write_map("noise.png", make_worst_case_heights("noise", 1024, 1024));
    const std::string scene = make_entity(steps, "depth = 0.05\nshading = 'unlit'", "quad", "color = 'noise.png'");
    for (const double shift : {0.0, 0.004, 0.008, 0.012}) {
        const CameraSetup camera{.tilt_degrees = 50, .azimuth = 10, .ortho = 0.5, .target = {0, shift, 0}};
        const Image reference = resize_image(render_view(camera, scene, DebugView::linear, 512), 32, 32);
        ASSERT_GT(compute_mean(reference), 0.1);
        EXPECT_LT(get_max_difference(render_view(camera, scene, DebugView::linear, 32), reference), 0.2) << shift;
    }
}

TEST_F(ReliefGeometry, FadesToNormalMappingWithoutPopping) {
    const HeightMap waves = make_worst_case_heights("waves", 257, 257);
    const std::string light = make_directional_light({1, 0.3, -0.4}, "shadows = true");
    const std::string traced = light + make_entity(waves, "depth = 0.1\ntile_size = 1") + "scale = 200\n";
    const std::string mapped =
        light + make_entity(waves, "depth = 0.1\ntile_size = 1\nmethod = 'normal'") + "scale = 200\n";
    const auto get_brightness_ratio = [&](double texels_per_pixel) {
        const CameraSetup camera{
            .tilt_degrees = 20, .azimuth = 33, .ortho = texels_per_pixel * 64 / 257, .distance = 50};
        return compute_mean(render_view(camera, traced, DebugView::linear, 64)) /
               compute_mean(render_view(camera, mapped, DebugView::linear, 64));
    };
    EXPECT_LT(get_brightness_ratio(4), 0.9);
    EXPECT_NEAR(get_brightness_ratio(128), 1, 1e-3);
    // The start of each mip level, the end of its blend with the finer level, and where the depth is one pixel.
    for (const double texels : {8.0, 16.0, 19.7, 25.7, 32.0, 39.4, 64.0}) {
        EXPECT_NEAR(get_brightness_ratio(0.995 * texels), get_brightness_ratio(1.005 * texels), 0.012) << texels;
    }
}

}  // namespace
}  // namespace relief::test

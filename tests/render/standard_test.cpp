// Compares the standard effect and scene lighting with analytic results.
#include <algorithm>
#include <format>
#include <numbers>
#include <random>

#include <glm/geometric.hpp>

#include "render/clusters.hpp"
#include "support/render_fixture.hpp"

namespace relief::test {
namespace {

using glm::vec3;
using glm::vec4;
using render::DebugView;
using render::LightingMode;

using StandardEffect = RenderFixture;
using Lights = RenderFixture;

render::FrameOptions make_options(DebugView show, int samples = 1, LightingMode passes = LightingMode::single) {
    return {64, 64, show, samples, passes};
}

TEST_F(StandardEffect, LambertMatchesFormulaForLightCloseToLargePolygon) {
    const Image image = render_scene("ambient = 0.1\n" +
                                     make_entity("quad", "scale = 1000", "params = { color = [1, 0.5, 0.25] }") + R"(
        [[light]]
        position = [0.2, 0.1, 0.01]
        color = [0, 1, 1]
        intensity = 0.5
        attenuation = [1, 2, 3])");
    const auto expected = [](int x, int y) {
        const vec3 to_light = vec3(0.2, 0.1, 0.01) - get_wall_position(x, y);
        const float d = glm::length(to_light);
        return vec3(1, 0.5, 0.25) * (0.1F + vec3(0, 0.5, 0.5) * (to_light.z / d) / (1 + 2 * d + 3 * d * d));
    };
    EXPECT_LT(get_max_error(image, expected), 1e-3);
}

TEST_F(StandardEffect, SpecularIsAttenuatedPerLightAndNotTintedByColorMap) {
    write_texture("red.png", {1, 0, 0, 1});
    std::string scene = make_wall(
        "maps = { color = 'red.png' }, params = { shading = 'blinn-phong', shininess = 20, "
        "specular = [0.2, 0.4, 0.8] }");
    const std::array light_positions{vec3(-0.5, 0, 1), vec3(0.5, 0.5, 1), vec3(0.5, -0.5, 2)};
    for (const vec3 position : light_positions)
        scene += std::format("[[light]]\nposition = [{}, {}, {}]\nattenuation = [0, 0, 1]\n", position.x, position.y,
                             position.z);
    const auto expected = [&](int x, int y) {
        vec3 sum(0);
        for (const vec3 light_position : light_positions) {
            const vec3 to_light = light_position - get_wall_position(x, y);
            const float highlight = std::pow(glm::normalize(glm::normalize(to_light) + vec3(0, 0, 1)).z, 20.0F);
            sum += (vec3(glm::normalize(to_light).z, 0, 0) + vec3(0.2, 0.4, 0.8) * highlight) /
                   glm::dot(to_light, to_light);
        }
        return sum;
    };
    EXPECT_LT(get_max_error(render_scene(scene), expected), 2e-3);
}

TEST_F(StandardEffect, PassesWhiteFurnaceTest) {
    write_texture("white.exr", vec4(1));
    std::string scene = "environment = 'white.exr'\n";
    for (int i = 0; i < 4; ++i) {
        scene += make_entity("sphere", std::format("position = [{}, {}, 0]", i % 2 - 0.5, (i >> 1) - 0.5),
                             std::format("params = {{ metallic = {}, roughness = {} }}", i % 2, i < 2 ? 0.2 : 1));
    }
    const Image image = render_scene(scene);
    const auto expected = [&](int x, int y) { return vec3(image.at(x, y, 0) > 0 ? 1 : 0); };
    EXPECT_LT(get_max_error(image, expected), 0.01);
    EXPECT_THAT(get_pixel(image, 16, 16), is_rgb(1, 1, 1, 0.01));
}

// Image-based lighting passes the furnace test by construction, so the BRDF for analytic lights is integrated too.
TEST_F(StandardEffect, WhiteMetalConservesEnergyUnderHemisphereOfLights) {
    constexpr int count = 600;
    std::string scene = make_wall("params = { metallic = 1, roughness = 0.7 }");
    for (int i = 0; i < count; ++i) {
        const double z = (i + 0.5) / count;
        const double sin_theta = std::sqrt(1 - z * z);
        scene += std::format("[[light]]\ntype = 'directional'\ndirection = [{}, {}, {}]\nintensity = {}\n",
                             sin_theta * std::cos(2.39996 * i), sin_theta * std::sin(2.39996 * i), -z, 2.0 / count);
    }
    EXPECT_THAT(render_center_pixel(scene), is_rgb(1, 1, 1, 0.02));
}

TEST_F(StandardEffect, MirrorReflectsPanoramaWithCorrectOrientation) {
    const auto direction = [](float u, float v) {
        const float azimuth = (2 * u - 1) * std::numbers::pi_v<float>;
        const float polar_angle = v * std::numbers::pi_v<float>;
        return vec3(std::sin(azimuth) * std::sin(polar_angle), std::cos(polar_angle),
                    -std::cos(azimuth) * std::sin(polar_angle));
    };
    write_texture("sky.exr", 256, 128, [&](float u, float v) { return vec4(direction(u, v) * 0.25F + 0.25F, 1); });
    const std::string scene =
        "environment = 'sky.exr'\n" +
        make_entity("sphere", "scale = 2", "params = { shading = 'unlit', color = 0, reflectivity = 1 }");
    const Image image = render_scene(scene);
    for (const auto& [x, y] : {std::pair(32, 32), {54, 32}, {32, 10}, {14, 48}}) {
        vec3 normal = get_wall_position(x, y);
        normal.z = std::sqrt(1 - glm::dot(normal, normal));
        EXPECT_THAT(get_pixel(image, x, y), is_near(glm::reflect(vec3(0, 0, -1), normal) * 0.25F + 0.25F, 0.01));
    }
    const vec3 top_left_of_sky = get_pixel(render_scene(scene, make_options(DebugView::color)), 0, 0);
    EXPECT_TRUE(top_left_of_sky.g > top_left_of_sky.r && top_left_of_sky.r > top_left_of_sky.b);
}

TEST_F(StandardEffect, NormalMapFollowsRotationAndMirroring) {
    write_texture("tilted.png", {0.8, 0.5, 0.9, 1});
    const auto render_normal = [&](const std::string& transform, const std::string& extra_toml) {
        const std::string material =
            "maps = { normal = { file = 'tilted.png', green = 'up' } }, params = { method = 'normal'";
        return get_pixel(render_scene(make_entity("quad", transform, material + extra_toml + " }"),
                                      make_options(DebugView::normal)),
                         32, 32) *
                   2.0F -
               1.0F;
    };
    EXPECT_THAT(render_normal("", ""), is_rgb(0.6, 0, 0.8, 0.01));
    EXPECT_THAT(render_normal("rotation = [0, 0, 90]", ""), is_rgb(0, 0.6, 0.8, 0.01));
    EXPECT_THAT(render_normal("scale = [-1, 1, 1]", ""), is_rgb(-0.6, 0, 0.8, 0.01));
    EXPECT_THAT(render_normal("", ", uv_scale = [-2, 1]"), is_rgb(-0.6, 0, 0.8, 0.01));
    EXPECT_THAT(render_normal("", ", uv_rotation = 90"), is_rgb(0, -0.6, 0.8, 0.01));  // u then increases along −Y
    EXPECT_THAT(render_normal("rotation = [0, 180, 0]", ", double_sided = true"), is_rgb(0.6, 0, 0.8, 0.01));
}

TEST_F(StandardEffect, ReliefDepthScalesWithTileSize) {
    write_texture("pit.png", 32, 32, [](float u, float v) { return vec4(vec3(u < 0.1F && v < 0.1F ? 1 : 0), 1); });
    const auto render_depth = [&](const std::string& transform, const std::string& tiling) {
        const std::string material = "maps = { height = 'pit.png' }, params = { depth = 0.1, " + tiling + " }";
        return render_scene(make_entity("quad", transform, material), make_options(DebugView::depth)).at(50, 50, 0) - 5;
    };
    EXPECT_NEAR(render_depth("scale = [6, 3, 1]", "tile_size = 1.5"), 0.15, 1e-3);
    EXPECT_NEAR(render_depth("scale = [6, 3, 1]", "tile_size = 3"), 0.3, 1e-3);
    // The entity's transform also scales the depth, and a z scale of √(6 × 3) keeps it proportional.
    EXPECT_NEAR(render_depth("scale = [6, 3, 4.2426]", "uv_scale = [4, 2]"), 0.15, 1e-3);
    const Image uv = render_scene(make_entity("quad", "scale = [6, 3, 1]", "params = { tile_size = 1.5 }"),
                                  make_options(DebugView::uv));
    EXPECT_LT(get_max_error(uv,
                            [](int x, int y) {
                                return vec3(glm::fract(glm::vec2(get_wall_position(x, y)) / glm::vec2(1.5, -1.5)), 1);
                            }),
              1e-4);
}

TEST_F(StandardEffect, MapsScaleTheirLightingTerms) {
    write_texture("half.png", {0.4, 0.4, 0.4, 0.2});
    const auto render_under_ambient = [&](const std::string& value) {
        return render_center_pixel("ambient = 0.5\n" + make_wall(value)).r;
    };
    const auto render_under_light = [&](const std::string& value) {
        return render_center_pixel(make_wall(value) + head_light).r;
    };
    const float gray = linear_from_srgb(0.4F);
    EXPECT_NEAR(render_under_ambient("maps = { color = 'half.png' }"), 0.5 * gray, 2e-3);
    EXPECT_NEAR(render_under_ambient("maps = { occlusion = 'half.png' }, params = { ambient = 0.5 }"), 0.1, 2e-3);
    EXPECT_NEAR(render_under_ambient("maps = { emission = 'half.png' }, params = { emission = 2 }"), 0.5 + 2 * gray,
                3e-3);
    EXPECT_NEAR(render_under_ambient("maps = { detail_color = 'half.png' }"), 0.5, 5e-3);  // normalized by its mean
    const std::string specular_only = "shading = 'blinn-phong', diffuse = 0";
    EXPECT_NEAR(render_under_light("maps = { specular = 'half.png' }, params = { " + specular_only + " }"), 0.4, 2e-3);
    EXPECT_NEAR(render_under_light("maps = { color = 'half.png' }, params = { specular_from_alpha = true, " +
                                   specular_only + " }"),
                0.2, 2e-3);
}

TEST_F(StandardEffect, AlphaTestAndBlendAreIndependentOfEntityOrder) {
    const auto make_quad = [](int z, const std::string& color, const std::string& alpha) {
        return make_entity("quad", std::format("position = [0, 0, {}]", z),
                           std::format("params = {{ shading = 'unlit', color = [{}], alpha = '{}' }}", color, alpha));
    };
    const std::string alpha_tested = make_quad(0, "0, 0, 1, 0.6", "test") + make_quad(3, "1, 1, 1, 0.4", "test");
    const std::string red = make_quad(2, "1, 0, 0, 0.5", "blend");
    const std::string green = make_quad(1, "0, 1, 0, 0.5", "blend");
    EXPECT_THAT(render_center_pixel(red + green + alpha_tested), is_rgb(0.5, 0.25, 0.25));
    EXPECT_THAT(render_center_pixel(alpha_tested + green + red), is_rgb(0.5, 0.25, 0.25));
}

TEST_F(StandardEffect, ToneCurveIsIdentityBelowKneeAndPreservesChannelOrder) {
    const auto render_color = [&](const std::string& color) {
        return get_pixel(render_scene(make_wall("params = { shading = 'unlit', color = " + color + " }"),
                                      make_options(DebugView::color)),
                         9, 9) *
               255.0F;
    };
    EXPECT_THAT(render_color("'#0380e0'"), is_rgb(3, 128, 224, 0.1));
    const vec3 bright = render_color("[4, 2, 0]");
    EXPECT_TRUE(bright.r > 250 && bright.r > bright.g && bright.g > bright.b && bright.b > 0);
}

TEST_F(StandardEffect, DirectOutputMatchesResolvePass) {
    write_texture("sky.exr", {3, 1, 0.1, 1});
    for (const char* background : {"background = [0.1, 0.3, 1]\n", "environment = 'sky.exr'\n"}) {
        const std::string scene =
            std::string("exposure = 2\n") + background + make_entity("sphere", "", "") + head_light;
        render::FrameOptions options = make_options(DebugView::color);
        const Image direct = render_scene(scene, options);
        EXPECT_EQ(frame.passes.size(), 1);
        options.force_float_target = true;
        EXPECT_LE(get_max_difference(direct, render_scene(scene, options)), 1.01 / 255);
        EXPECT_EQ(frame.passes.size(), 2);
    }
}

TEST_F(StandardEffect, ExposureCompensatesForExtremeIntensities) {
    const auto render_with_exposure = [&](float exposure) {
        const std::string scene =
            std::format("exposure = {}\n{}{}intensity = {}", exposure, make_wall(""), head_light, 0.5 / exposure);
        return render_scene(scene, make_options(DebugView::color, 4));
    };
    for (const float exposure : {1e-6F, 1e9F}) EXPECT_EQ(render_with_exposure(exposure), render_with_exposure(1));
}

TEST_F(StandardEffect, RendersOrRejectsExtremeCamerasAndScales) {
    const auto render_with_camera = [&](const std::string& camera, float scale = 2) {
        const std::string text =
            "[camera]\n" + camera + "\n" + make_entity("quad", std::format("scale = {}", scale), "") + head_light;
        return render_scene_text(directory, text).at(32, 32, 0);
    };
    EXPECT_NEAR(render_with_camera("up = [0, 0, 1]"), 1, 1e-3);
    EXPECT_NEAR(render_with_camera("near = 2\nfar = 3e38"), 1, 1e-3);
    EXPECT_NEAR(render_with_camera("position = [0, 0, 1e10]\nnear = 1e9", 1e10), 1, 1e-3);
    EXPECT_NEAR(render_with_camera("ortho = 1e-12", 1e-12), 1, 1e-3);
    for (const char* camera : {"fov = 1e-38", "ortho = 1e-40", "aspect = 1e-40", "near = 3e38"})
        EXPECT_THAT(get_error_message([&] { render_with_camera(camera); }),
                    HasSubstr("test.scene.toml:1: the camera's"));
}

TEST_F(StandardEffect, ZeroTileSizeDisablesWorldTiling) {
    write_texture("ramp.png", 4, 4, [](float u, float) { return vec4(vec3(u), 1); });
    const std::string clamped = "maps.color = 'ramp.png', params.shading = 'unlit', params.edge = 'clamp'";
    EXPECT_EQ(render_scene(make_wall(clamped + ", params.tile_size = 0")), render_scene(make_wall(clamped)));
    EXPECT_THAT(get_error_message([&] { render_scene(make_wall("params.tile_size = [1, 0]")); }),
                HasSubstr("both axes"));
}

TEST_F(StandardEffect, MultisamplingMeasuresPixelCoverage) {
    const std::string scene = make_entity("quad", "position = [0.015625, 0, 0]", "params = { shading = 'unlit' }");
    for (const int samples : {2, 4, 16})
        EXPECT_NEAR(render_scene(scene, make_options(DebugView::linear, samples)).at(48, 32, 0), 0.5, 1e-3);
}

TEST_F(StandardEffect, AnisotropicFilterKeepsContrastAtGrazingAngle) {
    write_texture("stripes.png", 64, 64, [](float u, float) { return vec4(vec3(static_cast<int>(u * 16) % 2), 1); });
    const auto measure_contrast = [&](const std::string& filter) {
        const Image image = render_scene(make_entity(
            "quad", "scale = 2\nrotation = [-83, 0, 0]",
            "maps = { color = { file = 'stripes.png', filter = '" + filter + "' } }, params = { shading = 'unlit' }"));
        return image.at(5, 32, 0) - image.at(1, 32, 0);
    };
    EXPECT_GT(measure_contrast("anisotropic"), 0.9);
    EXPECT_LT(measure_contrast("linear"), 0.2);
}

TEST_F(StandardEffect, ErrorsReportLineAndSuggestClosestName) {
    write_texture("a.png", vec4(1));
    const auto get_render_error = [&](const std::string& material) {
        return get_error_message([&] { render_scene(make_wall(material)); });
    };
    EXPECT_THAT(get_render_error("params = { shinyness = 3 }"),
                AllOf(HasSubstr("test.scene.toml:5"), HasSubstr("'shininess'")));
    EXPECT_THAT(get_render_error("maps = { colour = 'a.png' }"), HasSubstr("did you mean 'color'"));
    EXPECT_THAT(get_render_error("params = { shading = 'phong' }"), HasSubstr("unknown value 'phong'"));
    EXPECT_THAT(get_render_error("params = { uv_scale = [0, 1] }"), HasSubstr("uv_scale must not be 0"));
    EXPECT_THAT(get_render_error("params = { depth = -1 }"), HasSubstr("at least 0"));
}

TEST_F(Lights, SpotFallsOffBetweenInnerAndOuterAngles) {
    const Image image = render_scene(make_wall("") +
                                     "[[light]]\ntype = 'spot'\nposition = [0, 0, 1]\ndirection = [0, 0, -1]\n"
                                     "inner_angle = 20\nouter_angle = 30\n");
    EXPECT_NEAR(image.at(42, 32, 0), 1 / glm::distance(get_wall_position(42, 32), vec3(0, 0, 1)), 1e-4);
    EXPECT_THAT(image.at(47, 32, 0), AllOf(testing::Gt(0.02), testing::Lt(0.8)));
    EXPECT_EQ(image.at(51, 32, 0), 0);
}

TEST_F(Lights, AccumulatesAll4096Lights) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> unit;
    std::vector<vec4> lights(4096);
    std::string scene = make_wall("");
    for (std::size_t i = 0; i < lights.size(); ++i) {
        // Every tenth light is near the center, and a few have a range that covers the whole wall.
        const float spread = i % 10 == 0 ? 0.01F : 2;
        const vec4& value = lights[i] = {(unit(random) - 0.5F) * spread, (unit(random) - 0.5F) * spread, 0.03F,
                                         i % 1000 == 1 ? 30 : 0.05F + 0.1F * unit(random)};
        scene += std::format("[[light]]\nposition = [{}, {}, {}]\nrange = {}\n", value.x, value.y, value.z, value.w);
    }
    const Image image = render_scene(scene);
    for (int i = 0; i < 64; ++i) {
        float sum = 0;
        for (const vec4& light : lights) {
            const float d = glm::distance(vec3(light), get_wall_position(i, 63 - i));
            sum += light.z / d * glm::smoothstep(0.0F, 0.1F, 1 - d / light.w);
        }
        EXPECT_NEAR(image.at(i, 63 - i, 0), sum, 1e-3 * sum + 1e-3);
    }
}

TEST_F(Lights, ClustersListEachIntersectingLightOnce) {
    std::mt19937 random(2);
    const auto spread = [&](float size) { return std::uniform_real_distribution(-size, size)(random); };
    for (const float world : {1.0F, 100.0F, 20000.0F}) {
        std::vector<vec4> spheres(60);
        for (vec4& value : spheres) value = {spread(world), spread(world / 10), spread(world), std::exp(spread(5))};
        const render::ClusterGrid grid = render::cluster_lights(spheres, 7);
        for (int i = 0; i < 3000; ++i) {
            const vec4 sphere = spheres[i % 60];
            const vec3 point = vec3(sphere) + glm::normalize(vec3(spread(1), spread(1), spread(1))) * sphere.w * 0.85F;
            const glm::ivec3 cell =
                glm::ivec3(glm::floor((point - grid.origin) * grid.cells_per_meter)) & (grid.cell_counts - 1);
            const auto start =
                grid.entries.begin() + cell.x + grid.cell_counts.x * (cell.y + grid.cell_counts.y * cell.z);
            ASSERT_EQ(std::count(grid.entries.begin() + start[0], grid.entries.begin() + start[1], 7 + i % 60), 1);
        }
    }
}

TEST_F(Lights, HugeRangeDoesNotCoarsenClusterGrid) {
    std::vector<vec4> spheres{{0, 0, 0, 1e18F}};
    for (int i = 1; i < 100; ++i) spheres.emplace_back(3 * i, 0, 0, 1);
    const render::ClusterGrid grid = render::cluster_lights(spheres, 0);
    for (int cluster = 0; cluster < grid.cell_counts.x * grid.cell_counts.y * grid.cell_counts.z; ++cluster) {
        ASSERT_EQ(grid.entries[grid.entries[cluster]], 0);
        ASSERT_LT(grid.entries[cluster + 1] - grid.entries[cluster], 33);  // the grid wraps around, so cells alias
    }
}

TEST_F(Lights, ErrorLocatesFirstLightOverLimit) {
    const auto get_render_error = [&](int count, const std::string& extra_toml) {
        std::string scene = make_entity("box", "", "");
        for (int i = 0; i < count; ++i) scene += "[[light]]\nposition = [0, 0, 2]\n" + extra_toml;
        return get_error_message([&] { render_scene(scene); });
    };
    EXPECT_THAT(get_render_error(16385, ""), HasSubstr("toml:32774: light count 16385 exceeds the maximum of 16384"));
    EXPECT_THAT(get_render_error(400, "shadows = true\n"),
                AllOf(HasSubstr("toml:1029: "), HasSubstr("shadow map count 2052 exceeds the maximum of 2048")));
}

TEST_F(Lights, SinglePassMatchesMultiPass) {
    write_texture("bumps.png", 32, 32,
                  [](float u, float v) { return vec4(vec3(0.5 + 0.5 * std::sin(12.6 * u) * std::sin(12.6 * v)), 1); });
    std::string scene =
        "ambient = 0.05\n" + make_wall("maps = { height = 'bumps.png' }, params = { shading = 'pbr' }") +
        make_entity("sphere", "position = [0.3, 0, 0.6]", "params = { shading = 'blinn-phong', emission = 0.1 }") +
        make_entity("quad", "position = [-0.3, 0, 2]", "params = { alpha = 'blend', color = [1, 0, 0, 0.4] }") +
        "[[light]]\ntype = 'directional'\ndirection = [1, -1, -1]\nintensity = 0.3\nshadows = true\n";
    for (int i = 0; i < 12; ++i) {
        scene += std::format("[[light]]\nposition = [{}, {}, {}]\nrange = 1.2\nintensity = 0.2\n", std::sin(i),
                             std::cos(2 * i), 0.2 * i + 0.1);
    }
    const Image single = render_scene(scene, make_options(DebugView::color, 4));
    const std::size_t draw_count = frame.passes.end()[-2].draws.size();
    EXPECT_LE(get_max_difference(single, render_scene(scene, make_options(DebugView::color, 4, LightingMode::multi))),
              1.01 / 255);
    EXPECT_EQ(draw_count, 3);
    EXPECT_GT(frame.passes.end()[-2].draws.size(), 20);
}

/// Measures light visibility along one pixel row of the wall, behind an occluder quad whose right edge is at x = −2.
class Shadows : public RenderFixture {
protected:
    std::vector<float> measure_visibility(const std::string& light, const std::string& occluder_material = "") {
        const std::string scene = make_wall("") +
                                  make_entity("quad", "position = [-3, 0, 2]\nscale = [2, 8, 1]", occluder_material) +
                                  "[[light]]\n" + light;
        const Image shadowed = render_scene(scene + "\nshadows = true");
        const Image unshadowed = render_scene(scene);
        std::vector<float> visibility(64);
        for (int x = 0; x < 64; ++x) visibility[x] = shadowed.at(x, 32, 0) / unshadowed.at(x, 32, 0);
        return visibility;
    }
};

TEST_F(Shadows, ShadowEdgeMatchesGeometryForEachLightType) {
    for (const char* light : {"type = 'directional'\ndirection = [1, 0, -1]", "position = [-3, 0, 3]",
                              "type = 'spot'\nposition = [-3, 0, 3]\ndirection = [1, 0, -1]"}) {
        const std::vector<float> row = measure_visibility(light);
        for (int x = 0; x < 64; ++x) {
            if (x >= 30 && x <= 33) continue;
            EXPECT_NEAR(row[x], x < 32 ? 0 : 1, 1e-3) << light << " at " << x;
        }
    }
}

TEST_F(Shadows, PenumbraWidthMatchesLightRadius) {
    // 2√2 m behind the occluder, an angular radius of 2° spans ±0.14 m of the oblique wall, or ±4.5 pixels.
    const std::vector<float> row = measure_visibility("type = 'directional'\ndirection = [1, 0, -1]\nsoftness = 2");
    EXPECT_EQ(row[25], 0);
    EXPECT_THAT(row[29], AllOf(testing::Gt(0.05), testing::Lt(0.35)));
    EXPECT_THAT(row[34], AllOf(testing::Gt(0.65), testing::Lt(0.95)));
    EXPECT_NEAR(row[38], 1, 1e-3);
}

TEST_F(Shadows, AlphaTestedAndNonCastingMaterialsCastNoShadow) {
    const std::string sun = "type = 'directional'\ndirection = [1, 0, -1]";
    EXPECT_NEAR(measure_visibility(sun, "params = { cast_shadows = false }")[10], 1, 1e-3);
    EXPECT_NEAR(measure_visibility(sun, "params = { alpha = 'test', color = [1, 1, 1, 0.2] }")[10], 1, 1e-3);
}

TEST_F(Shadows, ReusesShadowMapsUntilLightMoves) {
    const std::string text = front_camera + make_wall("") +
                             make_entity("box", "position = [0, 0, 1]\nscale = 0.4", "") +
                             "[[light]]\nposition = [1, 0, 3]\nshadows = true";
    const LoadedScene loaded = load_scene(directory.write("a.scene.toml", text));
    render::PreparedScene scene = get_shared_renderer().prepare(loaded);
    const Image first = get_shared_renderer().render(scene, small_linear_options, &frame);
    EXPECT_EQ(frame.passes.size(), 8);
    EXPECT_EQ(get_shared_renderer().render(scene, small_linear_options, &frame), first);
    EXPECT_EQ(frame.passes.size(), 2);
    scene.lighting.lights[0].position.x = -1;
    const Image moved = get_shared_renderer().render(scene, small_linear_options);
    EXPECT_EQ(first.at(16, 32, 0), 0);
    EXPECT_GT(moved.at(16, 32, 0), 0.5);
    EXPECT_EQ(moved.at(47, 32, 0), 0);
}

TEST_F(StandardEffect, SceneTwentyKilometersFromOriginRendersIdentically) {
    const auto render_at = [&](int x) {
        return render_scene_text(directory,
                                 std::format("camera = {{ position = [{0}, 1, 3], look_at = [{0}, 0, 0] }}\n", x) +
                                     make_entity("quad", std::format("position = [{}, 0, 0]\nscale = 4", x), "") +
                                     make_entity("sphere", std::format("position = [{}, 0, 1]", x), "") +
                                     std::format("[[light]]\nposition = [{}, 1, 2]\nshadows = true\n", x + 1));
    };
    EXPECT_LT(get_max_difference(render_at(0), render_at(20480)), 1e-3);
}

}  // namespace
}  // namespace relief::test

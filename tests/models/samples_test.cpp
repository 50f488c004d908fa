// Renders the Khronos glTF sample models, and checks the results that their READMEs specify.
#include <algorithm>
#include <format>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "geometry/model.hpp"
#include "support/rendering.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

using glm::vec2;
using glm::vec3;
using render::DebugView;

/// An orthographic rendering of a model along −Z, under uniform ambient light.
class OrthoRendering {
public:
    OrthoRendering(const std::string& model, float view_height, DebugView debug_view = DebugView::linear,
                   const std::string& entity = "")
        : view_height_(view_height) {
        const std::string scene = std::format(
            "ambient = [1, 1, 1]\n[camera]\nposition = [0, 0, 20]\nlook_at = [0, 0, 0]\northo = {}\n"
            "[[entity]]\nmesh = '{}'\n{}",
            view_height, get_data_path("gltf/" + model).string(), entity);
        image_ = render_scene_text(TempDirectory(), scene,
                                   {.width = image_size, .height = image_size, .show = debug_view, .samples = 1});
    }

    [[nodiscard]] vec3 get_color(vec2 world) const {
        const vec2 pixel = (vec2(world.x, -world.y) / view_height_ + 0.5F) * static_cast<float>(image_size);
        return get_pixel(image_, static_cast<int>(pixel.x), static_cast<int>(pixel.y));
    }

    /// Returns the mean of `measure` over the pixels of a world-space rectangle.
    [[nodiscard]] float compute_mean(vec2 min, vec2 max, const std::function<float(vec3)>& measure) const {
        const glm::ivec2 count = (max - min) / view_height_ * static_cast<float>(image_size);
        float sum = 0;
        for (int i = 0; i < count.x * count.y; ++i) {
            sum += measure(get_color(glm::mix(min, max, vec2(i % count.x, i / count.x) / vec2(count))));
        }
        return sum / static_cast<float>(count.x * count.y);
    }

private:
    static constexpr int image_size = 512;
    float view_height_;
    Image image_;
};

bool is_red(vec3 color) {
    return color.r > 0.2F && color.r > 3 * std::max(color.g, color.b);
}
bool is_green(vec3 color) {
    return is_red({color.g, color.r, color.b});
}
bool is_blue(vec3 color) {
    return is_red({color.b, color.r, color.g});
}
bool is_black(vec3 color) {
    return color.r + color.g + color.b < 0.3F;
}

class GltfSample : public testing::Test {
    void SetUp() override { SKIP_WITHOUT_DATA("gltf"); }
};

TEST_F(GltfSample, BoxTexturedIsUprightAndUnmirrored) {
    const OrthoRendering box("BoxTextured/glTF-Binary/BoxTextured.glb", 1);
    EXPECT_GT(box.get_color({0.1, 0.3}).b, 2 * box.get_color({0.1, 0.3}).r);
    EXPECT_GT(box.get_color({0.1, -0.3}).g, 4 * box.get_color({0.1, -0.3}).b);
    EXPECT_GT(box.get_color({-0.17, 0.19}).r, 0.6);
}

TEST_F(GltfSample, UvOriginIsTopLeft) {
    const OrthoRendering uvs("TextureCoordinateTest/glTF/TextureCoordinateTest.gltf", 2.4F, DebugView::uv);
    EXPECT_LT(glm::distance(uvs.get_color({-0.95, 0.45}), vec3(0.1, 0.3, 1)), 0.003);
    EXPECT_LT(glm::distance(uvs.get_color({0.95, -0.45}), vec3(0.9, 0.7, 1)), 0.003);
    const OrthoRendering colors("TextureCoordinateTest/glTF-Embedded/TextureCoordinateTest.gltf", 2.4F);
    EXPECT_TRUE(is_red(colors.get_color({0.4, 0.4})) && is_green(colors.get_color({0.4, -0.4})) &&
                is_blue(colors.get_color({-0.4, -0.4})));
    for (const vec2 corner : {vec2(-1, 1), vec2(1, 1), vec2(-1, -1), vec2(1, -1)}) {  // each has a checkered mark
        EXPECT_GT(colors.compute_mean(corner * 1.05F - 0.05F, corner * 1.05F + 0.05F, is_black), 0.2);
    }
}

TEST_F(GltfSample, TextureSettingsShowGreenInEveryRowAndNoRed) {
    const OrthoRendering rows("TextureSettingsTest/glTF-Binary/TextureSettingsTest.glb", 10.4F);
    EXPECT_EQ(rows.compute_mean(vec2(-5), vec2(5), is_red), 0);
    for (int row = 0; row < 8; ++row) {
        const vec2 min(0.05F, 2.14F - 1.035F * static_cast<float>(row));
        const float sample = rows.compute_mean(min + vec2(2.15, 0), min + vec2(2.95, 0.8), is_green);
        EXPECT_GT(sample, row == 2 || row == 3 ? 0.95 : 0.1) << row;
        EXPECT_NEAR(rows.compute_mean(min, min + 0.8F, is_green), sample, 0.05) << row;
    }
}

TEST_F(GltfSample, TextureTransformsMatchExpectedColorsAndMarkers) {
    const OrthoRendering quads("TextureTransformTest/glTF/TextureTransformTest.gltf", 3.3F);
    EXPECT_TRUE(is_green(quads.get_color({-1.4, 0.9})));
    EXPECT_TRUE(is_blue(quads.get_color({-0.3, 0.9})));
    EXPECT_TRUE(is_blue(quads.get_color({0.8, 0.9}) * vec3(1, 0, 1)) &&
                is_green(quads.get_color({0.8, 0.9}) * vec3(1, 1, 0)));
    // Each arrow runs from its image's corner to its green marker.
    const std::pair<vec2, vec2> arrows[] = {
        {{-1.6, -0.05}, {-1.18, -1.07}}, {{-0.5, -0.05}, {0.02, -0.57}}, {{0.75, -0.08}, {1.03, -0.8}}};
    for (const auto& [corner, marker] : arrows) {
        EXPECT_GT(quads.compute_mean(marker - 0.05F, marker + 0.05F, is_green), 0.5);
        EXPECT_TRUE(is_black(quads.get_color(glm::mix(corner, marker, 0.7F)))) << corner.x;
    }
}

TEST_F(GltfSample, VertexColorsMaskOneChannelPerSquare) {
    const OrthoRendering marks("VertexColorTest/glTF-Binary/VertexColorTest.glb", 2);
    for (int channel = 0; channel < 3; ++channel) {
        const vec2 center(0.55F * static_cast<float>(channel - 1), 0.36F);
        const auto compute_coverage = [&](int channel_index) {
            return marks.compute_mean(center - 0.2F, center + 0.2F,
                                      [=](vec3 color) { return color[channel_index] > 0.5F; });
        };
        EXPECT_GT(compute_coverage(channel), 0.1);
        EXPECT_EQ(compute_coverage((channel + 1) % 3) + compute_coverage((channel + 2) % 3), 0);
    }
}

TEST_F(GltfSample, AppliesOpaqueBlendAndMaskAlphaModes) {
    // With the marble background set to black, brightness measures each box's coverage along its alpha ramp.
    const OrthoRendering boxes("AlphaBlendModeTest/glTF/AlphaBlendModeTest.gltf", 8.6F, DebugView::linear,
                               "materials.MatBed.params = { color = [0, 0, 0], shading = 'unlit' }");
    const auto compute_mean_green = [&](float x, float alpha) {
        const vec2 center(x + 0.1F, 1.07F - (alpha - 0.5F) * 1.6F);
        return boxes.compute_mean(center - vec2(0.3, 0.03), center + vec2(0.3, 0.03),
                                  [](vec3 color) { return color.g; });
    };
    for (const float alpha : {0.15F, 0.35F, 0.6F, 0.85F}) {
        const float opaque = compute_mean_green(-3, alpha);
        EXPECT_GT(opaque, 0.3);
        EXPECT_NEAR(compute_mean_green(-1.5, alpha) / opaque, alpha, 0.04);
        for (const auto& [x, cutoff] : {std::pair(0.0F, 0.25F), {1.5F, 0.5F}, {3.0F, 0.75F}}) {
            EXPECT_NEAR(compute_mean_green(x, alpha) / opaque, alpha > cutoff, 0.05) << alpha << " against " << cutoff;
        }
    }
    EXPECT_EQ(boxes.compute_mean({-4, -0.2}, {4, 0.2}, is_red), 0);
}

TEST_F(GltfSample, NormalMapsMatchReferenceGeometryFromBothSides) {
    // Each pair is the x of a column of modeled domes, and of the column of normal-mapped squares that matches it.
    const std::pair<const char*, std::vector<vec2>> models[] = {
        {"NormalTangentTest/glTF/NormalTangentTest.gltf", {{-0.96, -0.64}, {-0.16, 0.16}, {0.64, 0.96}}},
        {"NormalTangentMirrorTest/glTF-Binary/NormalTangentMirrorTest.glb",
         {{-1.275, -0.955}, {-1.275, -0.632}, {-1.275, -0.292}, {0.298, 0.618}, {0.298, 0.938}, {0.298, 1.261}}}};
    for (const auto& [file, columns] : models) {
        for (const float facing : {1.0F, -1.0F}) {
            const OrthoRendering normals(file, 3, DebugView::normal, facing > 0 ? "" : "rotation = [0, 180, 0]");
            for (const vec2 column : columns) {
                for (const float y : {-0.8F, -0.4F, 0.0F, 0.4F, 0.8F}) {
                    for (const vec2 direction : {vec2(1, 0), vec2(0, 1)}) {
                        const vec3 modeled =
                            2.0F * normals.get_color(vec2(facing * column[0], y) + 0.05F * direction) - 1.0F;
                        const vec3 mapped =
                            2.0F * normals.get_color(vec2(facing * column[1], y) + 0.05F * direction) - 1.0F;
                        ASSERT_GT(facing * glm::dot(vec2(modeled), direction), 0.35);  // concave when seen from behind
                        ASSERT_LT(glm::distance(mapped, modeled), 0.1) << file << ' ' << column[1] << ' ' << y;
                    }
                }
            }
        }
    }
}

TEST_F(GltfSample, OrientationArrowsPointAtTheirTargets) {
    const Model model = import_model(get_data_path("gltf/OrientationTest/glTF-Binary/OrientationTest.glb"));
    const auto find_instance = [&](const std::string& name) {
        return *std::ranges::find(model.instances, name, &MeshInstance::name);
    };
    for (const std::string axis : {"X1", "X2", "Y1", "Y2", "Z1", "Z2"}) {
        const MeshInstance arrow = find_instance("Arrow" + axis);
        const vec3 pivot = arrow.model_from_mesh[3];
        const vec3 direction = glm::mat3(arrow.model_from_mesh) * model.meshes[arrow.mesh].bounds.center();
        const vec3 target = model.meshes[find_instance("Target" + axis).mesh].bounds.center();
        EXPECT_GT(glm::dot(glm::normalize(direction), glm::normalize(target - pivot)), 0.999) << axis;
    }
    EXPECT_TRUE(is_blue(OrthoRendering("OrientationTest/glTF/OrientationTest.gltf", 11).get_color({-0.73, 2.4})));
}

}  // namespace
}  // namespace relief::test

// End-to-end tests of a model's materials, from the file to the rendered image.
#include <glm/geometric.hpp>
#include <nlohmann/json.hpp>

#include "support/rendering.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

using glm::vec3;

/// A square that fills the viewport. In TEXCOORD_0, u increases left to right; in TEXCOORD_1, right to left.
class ModelMaterials : public testing::Test {
protected:
    ModelMaterials() {
        const std::array<float, 28> numbers{-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0, 0, 1,
                                            1,  1,  0, 0, 1,  0, 1,  1, 0, 1, 1, 0, 0, 0};
        directory.write("square.bin", {reinterpret_cast<const char*>(numbers.data()), sizeof numbers});
        Image halves(2, 1, 3);
        halves.bytes = {255, 255, 0, 0, 255, 255};
        write_image(directory / "halves.png", halves);
    }

    /// Renders the square, and returns the colors of its left and right halves.
    std::pair<vec3, vec3> draw(std::string_view material, const std::string& lighting = "",
                               const std::string& entity = "") const {
        auto model = nlohmann::json::parse(R"({"asset": {"version": "2.0"}, "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"mode": 5, "material": 0, "attributes": {"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 2}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                          {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC2", "byteOffset": 48},
                          {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC2", "byteOffset": 80}],
            "bufferViews": [{"buffer": 0, "byteLength": 112}], "buffers": [{"uri": "square.bin"}],
            "images": [{"uri": "halves.png"}], "samplers": [{"magFilter": 9728}], "textures": [{"source": 0, "sampler": 0}]})");
        model["materials"][0] = nlohmann::json::parse(material);
        directory.write("square.gltf", model.dump());
        const Image image = render_scene_text(
            directory,
            "ambient = [1, 1, 1]\n" + lighting +
                "\n[camera]\nposition = [0, 0, 5]\nlook_at = [0, 0, 0]\northo = 1\n[[entity]]\nmesh = 'square.gltf'\n" +
                entity);
        return {get_pixel(image, 8, 32), get_pixel(image, 56, 32)};
    }

    TempDirectory directory;
};

void expect_colors(std::pair<vec3, vec3> actual, vec3 left, vec3 right) {
    EXPECT_LT(glm::distance(actual.first, left), 0.02)
        << actual.first.r << ' ' << actual.first.g << ' ' << actual.first.b;
    EXPECT_LT(glm::distance(actual.second, right), 0.02)
        << actual.second.r << ' ' << actual.second.g << ' ' << actual.second.b;
}

TEST_F(ModelMaterials, EachTextureUsesItsOwnUvSetAndTransform) {
    const vec3 yellow(1, 1, 0);
    const vec3 cyan(0, 1, 1);
    const std::string colored = R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0)";
    expect_colors(draw(colored + "}}}"), yellow, cyan);
    expect_colors(draw(colored + R"(, "texCoord": 1}}})"), cyan, yellow);
    expect_colors(draw(colored + R"(}}, "occlusionTexture": {"index": 0}})"), yellow, vec3(0));
    expect_colors(draw(colored + R"(}}, "occlusionTexture": {"index": 0, "texCoord": 1}})"), vec3(0), cyan);
    const std::string shifted = R"(, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}})";
    expect_colors(draw(colored + shifted + R"(}}, "occlusionTexture": {"index": 0}})"), cyan, vec3(0));
    expect_colors(draw(colored + R"(}}, "occlusionTexture": {"index": 0)" + shifted + "}}"), vec3(0), cyan);
}

TEST_F(ModelMaterials, OrmRedChannelIsOcclusionOnlyIfDeclared) {
    const std::string packed = R"({"pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 0})";
    expect_colors(draw(packed + "}}"), vec3(1), vec3(1));
    expect_colors(draw(packed + R"(}, "occlusionTexture": {"index": 0, "strength": 0.75}})"), vec3(1), vec3(0.25));
    // A black dielectric reflects 4% at normal incidence, and a black metal almost nothing.
    const auto [dielectric, metal] = draw(packed + R"(, "baseColorFactor": [0, 0, 0, 1], "roughnessFactor": 0}})");
    EXPECT_NEAR(dielectric.r, 0.04, 0.003);
    EXPECT_NEAR(metal.r, 0, 0.003);
}

TEST_F(ModelMaterials, MirrorReflectsAmbientHorizon) {
    const std::string mirror = R"({"pbrMetallicRoughness": {"roughnessFactor": 0}})";
    expect_colors(draw(mirror, "horizon = 0.5", "rotation = [-10, 0, 0]"), vec3(1.5), vec3(1.5));
    expect_colors(draw(mirror, "horizon = 0.5", "rotation = [10, 0, 0]"), vec3(0.5), vec3(0.5));
}

}  // namespace
}  // namespace relief::test

#include <algorithm>
#include <format>
#include <numbers>

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "mesh/model_files.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

using glm::vec2;
using glm::vec3;
using glm::vec4;
using nlohmann::json;

constexpr int u8 = 5121;
constexpr int f32 = 5126;

/// A document with a unit square in the XY plane, which each test modifies.
class Gltf : public ModelFileTest {
protected:
    Gltf() {
        get_primitive()["attributes"]["POSITION"] =
            add_accessor(pack_values<float>({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}), f32, "VEC3", 4);
        get_primitive()["indices"] = add_accessor(pack_values<std::uint8_t>({0, 1, 2, 2, 1, 3}), u8, "SCALAR", 6);
    }

    json& get_primitive() { return document["meshes"][0]["primitives"][0]; }

    std::size_t add_view(const std::string& bytes) {
        document["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", binary.size()}, {"byteLength", bytes.size()}});
        binary += bytes + std::string(-bytes.size() % 4, '\0');
        return document["bufferViews"].size() - 1;
    }

    std::size_t add_accessor(const std::string& bytes, int component, const char* type, int count) {
        const std::size_t view = add_view(bytes);
        document["accessors"].push_back(
            {{"bufferView", view}, {"componentType", component}, {"type", type}, {"count", count}});
        return document["accessors"].size() - 1;
    }

    void set_json(const char* json_pointer, std::string_view value) {
        document[json::json_pointer(json_pointer)] = json::parse(value);
    }

    [[nodiscard]] std::string make_glb() const {
        std::string text = document.dump();
        text.append(-text.size() % 4, ' ');
        const auto pack_uint32 = [](std::size_t value) { return pack_values({static_cast<std::uint32_t>(value)}); };
        return "glTF" + pack_uint32(2) + pack_uint32(28 + text.size() + binary.size()) + pack_uint32(text.size()) +
               "JSON" + text + pack_uint32(binary.size()) + "BIN" + '\0' + binary;
    }

    [[nodiscard]] Model load_document() const { return load("a.glb", make_glb()); }

    std::string get_load_error_with(const char* json_pointer, std::string_view value) {
        const json before = document;
        set_json(json_pointer, value);
        std::string message = get_load_error("a.glb", make_glb());
        document = before;
        return message;
    }

    json document = json::parse(R"({"asset": {"version": "2.0"}, "buffers": [{}], "nodes": [{"mesh": 0}]})");
    std::string binary;
};

TEST_F(Gltf, AppliesNodeTransformsAndImportsOnlyDefaultScene) {
    set_json("/nodes", R"([{"mesh": 0, "name": "leaf", "translation": [1, 0, 0], "scale": [2, 3, 1]},
                      {"children": [0], "rotation": [0, 0, 0.70710678, 0.70710678]},
                      {"children": [1], "mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1]}, {"mesh": 0}])");
    set_json("/scenes", R"([{"nodes": [3]}, {"nodes": [2]}])");
    set_json("/scene", "1");
    const Model result = load_document();
    EXPECT_EQ(result.meshes.size(), 1U);
    ASSERT_EQ(result.instances.size(), 2U);
    EXPECT_EQ(result.instances[1].name, "leaf");
    EXPECT_THAT(result.instances[1].model_from_mesh * vec4(1, 1, 0, 1), is_near(vec4(-3, 3, 5, 1)));
    EXPECT_THAT(result.bounds.min, is_near(vec3(-3, 0, 5)));
}

TEST_F(Gltf, ReadsMaterialsSamplersAndTextureTransforms) {
    set_json("/images", R"([{"uri": "data:image/png;base64,UmVsaWVmIQ=="}, {"uri": "unused.png"}])");
    set_json("/samplers", R"([{"wrapS": 33071, "wrapT": 33648, "magFilter": 9728, "minFilter": 9729}])");
    set_json("/textures", R"([{"source": 0, "sampler": 0}])");
    set_json("/materials", R"([{"name": "paint", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
        "emissiveFactor": [1, 0, 0.5], "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
        "occlusionTexture": {"index": 0, "texCoord": 1, "strength": 0.5},
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1], "metallicFactor": 0, "baseColorTexture": {"index": 0,
          "extensions": {"KHR_texture_transform": {"offset": [0, 1], "rotation": 1.57079633, "scale": [0.5, 0.25]}}}}}])");
    get_primitive()["material"] = 0;
    const Model result = load_document();
    const ModelMaterial& paint = result.materials.at(0);
    EXPECT_EQ(paint.color, vec4(1, 0.5, 0, 1));
    EXPECT_EQ(paint.emission, vec3(4, 0, 2));
    EXPECT_EQ(vec4(paint.metallic, paint.roughness, paint.alpha_cutoff, paint.occlusion_strength),
              vec4(0, 1, 0.25, 0.5));
    EXPECT_TRUE(paint.alpha_mode == AlphaMode::mask && paint.double_sided && paint.occlusion_map.value().second_uv);
    EXPECT_EQ(paint.color_map.value().sampler, ModelSampler({WrapMode::clamp, WrapMode::mirror}, true));
    EXPECT_THAT(paint.color_map->texture_from_uv * vec3(1, 1, 1), is_near(vec2(0.25, 0.5)));
    ASSERT_EQ(result.images.size(), 1U);
    EXPECT_EQ(result.images[0].bytes, "Relief!");
}

TEST_F(Gltf, ReadsStridedNormalizedAndSparseAccessors) {
    const std::size_t colors = add_accessor(std::string(16, '\x33'), u8, "VEC3", 4);
    get_primitive()["attributes"]["COLOR_0"] = colors;
    document["accessors"][colors]["normalized"] = true;
    document["bufferViews"][colors]["byteStride"] = 4;
    set_json("/accessors/0/sparse",
             std::format(R"({{"count": 1, "indices": {{"bufferView": {}, "componentType": 5121}}}})", add_view("\3")));
    document["accessors"][0]["sparse"]["values"]["bufferView"] = add_view(pack_values<float>({3, 3, 0}));
    EXPECT_THAT(find_vertex(load_document().meshes.at(0), {3, 3, 0}).color, is_near(vec4(0.2, 0.2, 0.2, 1)));
    expect_handles_corruption("a.glb", make_glb());
}

TEST_F(Gltf, TriangulatesStripsAndFansAndSkipsLines) {
    get_primitive()["mode"] = 6;
    get_primitive()["indices"] = add_accessor(pack_values<std::uint8_t>({0, 1, 3, 2}), u8, "SCALAR", 4);
    EXPECT_EQ(compute_signed_area_xy(load_document().meshes.at(0)), 1);
    get_primitive()["mode"] = 5;
    get_primitive().erase("indices");
    EXPECT_EQ(compute_signed_area_xy(load_document().meshes.at(0)), 1);
    EXPECT_THAT(get_load_error_with("/meshes/0/primitives/0/mode", "1"), HasSubstr("no triangles"));
}

TEST_F(Gltf, AppliesMorphTargetsSkinsAndGpuInstancing) {
    get_primitive()["targets"][0]["POSITION"] = 0;
    set_json("/meshes/0/weights", "[0.5]");
    EXPECT_EQ(load_document().bounds.max, vec3(1.5, 1.5, 0));

    set_json("/nodes/0/translation", "[100, 0, 0]");
    document["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] = 0;
    EXPECT_EQ(load_document().instances.size(), 4U);
    EXPECT_EQ(load_document().bounds.max, vec3(102.5, 2.5, 0));

    set_json("/nodes",
             R"([{"mesh": 0, "skin": 0, "translation": [100, 0, 0], "weights": [0]}, {"translation": [0, 0, 4]}])");
    set_json("/skins", R"([{"joints": [1]}])");
    document["skins"][0]["inverseBindMatrices"] =
        add_accessor(pack_values<float>({2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}), f32, "MAT4", 1);
    get_primitive()["attributes"]["JOINTS_0"] = add_accessor(std::string(16, '\0'), u8, "VEC4", 4);
    get_primitive()["attributes"]["WEIGHTS_0"] = add_accessor(std::string(16, '\1'), u8, "VEC4", 4);
    EXPECT_EQ(load_document().bounds.max, vec3(2, 1, 4));
}

TEST_F(Gltf, DecodesMeshoptCompression) {
    std::string packed(meshopt_encodeVertexBufferBound(4, 12), '\0');
    packed.resize(meshopt_encodeVertexBuffer(reinterpret_cast<unsigned char*>(packed.data()), packed.size(),
                                             binary.data(), 4, 12));
    const std::size_t view = add_view(packed);
    json extension = document["bufferViews"][view];
    extension.update({{"mode", "ATTRIBUTES"}, {"count", 4}, {"byteStride", 12}});
    document["bufferViews"][0] = {{"buffer", 1}, {"extensions", {{"EXT_meshopt_compression", extension}}}};
    EXPECT_EQ(compute_signed_area_xy(load_document().meshes.at(0)), 1);
    expect_handles_corruption("a.glb", make_glb());
}

TEST_F(Gltf, DecodesDracoCompression) {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(1);
    const int position = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    const std::array corners{vec3(0), vec3(4, 0, 0), vec3(0, 3, 0)};
    builder.SetAttributeValuesForFace(position, draco::FaceIndex(0), corners.data(), &corners[1], &corners[2]);
    draco::EncoderBuffer packed;
    ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &packed).ok());
    get_primitive()["extensions"]["KHR_draco_mesh_compression"] = {
        {"bufferView", add_view({packed.data(), packed.size()})}, {"attributes", {{"POSITION", position}}}};
    EXPECT_EQ(compute_signed_area_xy(load_document().meshes.at(0)), 6);
}

TEST_F(Gltf, AcceptsEncodingAndUriVariants) {
    const Mesh expected = load_document().meshes.at(0);
    directory.write("данные/my data.bin", binary);
    for (const char* uri :
         {"данные/my data.bin", "данные/my%20data.bin", ".\\данные\\My Data.BIN", "D:/work/данные/my data.bin"}) {
        document["buffers"][0]["uri"] = uri;
        const std::string text =
            "\xEF\xBB\xBF" + replace_all(replace_all(document.dump(2), "\n", "\r\n"), ": 4,", ": 4.0,");
        const Model result = load("модель 1.GLTF", text);
        EXPECT_TRUE(result.meshes.at(0).vertices == expected.vertices) << uri;
        EXPECT_EQ(result.source_files.at(1), directory / "данные/my data.bin");
    }
    EXPECT_THAT(
        get_load_error("a.gltf", replace_all(document.dump(), R"("mesh":0)", R"("mesh":0,"scale":[1,5, 1,5, 1,5])")),
        HasSubstr("nodes[0].scale has 6 numbers"));
    directory.write("данные/my data.bin", binary.substr(0, 20));
    EXPECT_THAT(get_load_error("a.gltf", document.dump()), HasSubstr("my data.bin, which may be truncated"));
}

TEST_F(Gltf, ErrorsIncludeJsonPath) {
    EXPECT_THAT(get_load_error_with("/accessors/1/count", "60000003"),
                HasSubstr("triangle count 20000001 exceeds the maximum of 20000000"));
    EXPECT_THAT(get_load_error_with("/accessors/0/count", "5"), HasSubstr("accessors[0] extends past the end"));
    EXPECT_THAT(get_load_error_with("/accessors/0/count", "3"),
                HasSubstr("primitives[0] has vertex index 3 out of range (count 3)"));
    EXPECT_THAT(get_load_error_with("/accessors/1", R"({"componentType": 5121, "type": "SCALAR", "count": 60000000})"),
                HasSubstr("primitives[0] has no data"));
    EXPECT_THAT(get_load_error_with("/nodes/0/mesh", "7"), HasSubstr("nodes[0].mesh is 7, but meshes has 1 elements"));
    EXPECT_THAT(get_load_error_with("/nodes/0/children", "[0]"), HasSubstr("cycle"));
    EXPECT_THAT(get_load_error_with("/nodes/0/scale", "[1e39, 1, 1]"), HasSubstr("scale[0] must be a finite number"));
    EXPECT_THAT(get_load_error_with("/extensionsRequired", R"(["KHR_texture_basisu"])"),
                HasSubstr("KHR_texture_basisu"));
    EXPECT_THAT(get_load_error_with("/asset/version", R"("1.0")"), HasSubstr("only version 2"));
    EXPECT_THAT(get_load_error("a.glb", make_glb().substr(0, 100)), HasSubstr("truncated"));
    EXPECT_THAT(get_load_error("a.gltf", "{\n\"asset\": }"), HasSubstr("line 2"));
}

TEST(GltfSamples, AllFileVariantsHaveIdenticalVertices) {
    SKIP_WITHOUT_DATA("gltf");
    const std::map<fs::path, std::string> unsupported_extensions{{"CubeVisibility", "KHR_node_visibility"},
                                                                 {"MeshoptCubeTest", "KHR_meshopt_compression"}};
    for (const auto& directory : fs::directory_iterator(get_data_path("gltf"))) {
        const auto unsupported = unsupported_extensions.find(directory.path().filename());
        std::optional<Model> first;
        for (const auto& entry : fs::recursive_directory_iterator(directory)) {
            if (!is_model_file(entry)) continue;
            if (unsupported != unsupported_extensions.end()) {
                EXPECT_THAT(get_error_message([&] { import_model(entry); }), HasSubstr(unsupported->second));
                first.emplace();
                continue;
            }
            const Model model = import_model(entry);
            if (!first) first = model;
            EXPECT_TRUE(is_valid_model(model) &&
                        std::ranges::equal(model.meshes, first->meshes, {}, &Mesh::vertices, &Mesh::vertices))
                << entry;
        }
        EXPECT_TRUE(first) << directory;
    }
}

TEST_F(Gltf, GeneratedTangentsMatchBlenderMikkTSpace) {
    SKIP_WITHOUT_DATA("gltf/NormalTangentMirrorTest");
    const std::string bytes =
        read_file(get_data_path("gltf/NormalTangentMirrorTest/glTF-Binary/NormalTangentMirrorTest.glb"));
    const Mesh reference = load("given.glb", bytes, {.optimize = false}).meshes.at(0);
    const Mesh generated =
        load("made.glb", replace_all(bytes, "\"TANGENT\"", "\"_UNUSED\""), {.optimize = false}).meshes.at(0);
    ASSERT_EQ(generated.indices.size(), reference.indices.size());
    double max_error = 0;
    int mirrored_count = 0;
    for (std::size_t i = 0; i < generated.indices.size(); ++i) {
        const vec4 expected = reference.vertices[reference.indices[i]].tangent;
        max_error =
            std::max<double>(max_error, glm::distance(generated.vertices[generated.indices[i]].tangent, expected));
        mirrored_count += expected.w < 0;
    }
    EXPECT_GT(mirrored_count, 100);
    EXPECT_LT(max_error * 180 / std::numbers::pi, 0.01);
}

}  // namespace
}  // namespace relief::test

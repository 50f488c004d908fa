
#include <format>

#include "base/platform/platform.hpp"
#include "geometry/mesh.hpp"
#include "scene/project.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

using testing::ElementsAre;
using testing::IsEmpty;
using SceneLoading = ProjectTest;

float get_depth(const LoadedScene& scene, int instance = 0) {
    return scene.instances.at(instance).material->params.at("depth").as_float();
}

TEST_F(SceneLoading, SourceDirectoryMatchesBakedOutput) {
    write_color("rock/rock_color.png", {200, 100, 50});
    write_normals("rock/rock_normal.png", NormalMapConvention::directx);
    write_color("rock/rock_gloss.png", {55, 55, 55});
    ASSERT_EQ(run_relief({"bake", directory / "rock", "-o", directory / "baked"}).exit_code, 0);
    const LoadedScene direct = load_scene(directory / "rock");
    const LoadedScene baked = load_scene(directory / "baked");
    for (const char* name : {"color", "normal", "cone", "roughness", "occlusion"}) {
        EXPECT_TRUE(has_same_texels(get_texture(direct, name), get_texture(baked, name))) << name;
    }
    EXPECT_EQ(static_cast<std::uint8_t>(get_texture(direct, "roughness").levels[0][0]), 200);
    EXPECT_NEAR(get_depth(direct), 0.1F, 0.005F);
    EXPECT_EQ(get_depth(direct), get_depth(baked));
}

TEST_F(SceneLoading, SingleMapGetsPreviewSceneWithGrazingLight) {
    write_sine_heights("wall_height.png");
    const LoadedScene scene = load_scene(directory / "wall_height.png");
    EXPECT_EQ(get_texture(scene, "cone").levels.size(), 6U);
    const Light& key = scene.lighting.lights.at(0);
    EXPECT_TRUE(key.shadows);
    EXPECT_THAT(-key.direction.y, AllOf(testing::Gt(0.2F), testing::Lt(0.7F)));
    EXPECT_GT(scene.camera.position.y, 0);
}

TEST_F(SceneLoading, ReloadReusesUnchangedResources) {
    write_color("c.png", {1, 2, 3});
    write_sine_heights("h.png");
    const auto file = write("m.toml", "maps = { color = 'c.png', height = 'h.png' }");
    const LoadedScene before = load_scene(file);
    write_sine_heights("h.png", 2);
    const LoadedScene after = load_scene(file);
    EXPECT_EQ(&get_texture(before, "color"), &get_texture(after, "color"));
    EXPECT_EQ(before.instances[0].mesh, after.instances[0].mesh);
    EXPECT_FALSE(has_same_texels(get_texture(before, "cone"), get_texture(after, "cone")));
}

TEST_F(SceneLoading, ReportsDependenciesOnFailure) {
    write("m.material.toml", "[maps]\ncolor = 'missing.png'");
    const auto file = write("s.scene.toml", "[[entity]]\nmesh = 'box'\nmaterial = 'm.material.toml'");
    std::set<fs::path> dependencies;
    EXPECT_THAT(get_error_message([&] { load_scene(file, {.dependencies = &dependencies}); }),
                AllOf(HasSubstr("m.material.toml:2"), HasSubstr("missing.png")));
    EXPECT_EQ(dependencies, (std::set{file, directory / "m.material.toml", directory / "missing.png"}));
}

TEST_F(SceneLoading, ResolvesBackslashesMixedCaseAndUnicodeInPaths) {
    write_color("My Maps/кирпич 石.png", {9, 8, 7});
    const LoadedScene scene = load_scene(write("m.toml", "[maps]\r\ncolor = \"my maps\\кирпич 石.PNG\"\r\n"));
    EXPECT_EQ(get_texture(scene, "color").levels[0].substr(0, 3), "\x09\x08\x07");
}

TEST_F(SceneLoading, RejectsCircularAndDeeplyNestedEntityFiles) {
    write("a.entity.toml", "file = 'b.entity.toml'");
    write("b.entity.toml", "file = './a.entity.toml'");
    EXPECT_THAT(get_error_message([&] { load_scene(directory / "a.entity.toml"); }),
                HasSubstr("circular reference to"));
    for (int i = 0; i < 40; ++i) write(std::format("{}.entity.toml", i), std::format("file = '{}.entity.toml'", i + 1));
    write("40.entity.toml", "mesh = 'torus'");
    EXPECT_THAT(get_error_message([&] { load_scene(directory / "0.entity.toml"); }), HasSubstr("maximum depth of 32"));
    EXPECT_EQ(load_scene(directory / "20.entity.toml").entities.at(0).mesh, "torus");
}

TEST_F(SceneLoading, RejectsFilesThatExceedLimitsOrHaveWrongKind) {
    const auto get_load_error = [&](const fs::path& file) { return get_error_message([&] { load_scene(file); }); };
    EXPECT_THAT(get_load_error(write("a.toml", "")), HasSubstr("a.toml: is empty"));
    fs::resize_file(directory / "a.toml", 1ULL << 36);
    EXPECT_THAT(get_load_error(directory / "a.toml"), HasSubstr("larger than 64 MiB"));
    std::string key = "# one. two. three\na";
    for (int i = 0; i < 100000; ++i) key += ".a";
    EXPECT_THAT(get_load_error(write("a.toml", key + " = 1")),
                HasSubstr("a.toml:2: dotted key has more than 32 components"));
    EXPECT_THAT(get_load_error(write("a.toml", "'#'" + key.substr(key.find(".a")) + " = 1")),
                HasSubstr("more than 32 components"));
    EXPECT_EQ(load_scene(write("a.toml", "mesh = 'box'\nname = '" + key.substr(key.find(".a"), 99) + "'"))
                  .entities.at(0)
                  .name.size(),
              99U);
    EXPECT_THAT(get_load_error(write("town.geojson", "{}")), HasSubstr("with `relief city`"));
    EXPECT_THAT(get_load_error(write("material.toml", "unfinished_bake = true")), HasSubstr("bake it again"));
    write("bare.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    write_sine_heights("h.png");
    EXPECT_THAT(get_load_error(
                    write("a.toml", "mesh = 'bare.obj'\nmaterial = { maps.height = 'h.png', params.tile_size = 0 }")),
                HasSubstr("has no UVs"));
    write("far.obj", "v 0 0 0\nv 1e25 0 0\nv 0 1e25 0\nf 1 2 3");
    EXPECT_THAT(get_load_error(directory / "far.obj"), HasSubstr("exceed the maximum extent"));
    write("crowd.gltf", make_triangle_gltf("[]", R"({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 2}}})"));
    std::string entities;
    for (int i = 0; i < 401; ++i) entities += "[[entity]]\nmesh = 'crowd.gltf'\n";
    EXPECT_THAT(get_load_error(write("a.toml", entities)),
                HasSubstr("a.toml:801: mesh instance count 4010000 exceeds the maximum of 4000000"));
    write("e.toml", "fragment = 'e.hlsl'");
    EXPECT_THAT(get_load_error(write("a.toml", "mesh = 'box'\nmaterial = 'e.toml'")),
                HasSubstr("is an effect, not a material"));
}

TEST_F(SceneLoading, IdenticalEntitiesShareMeshAndMaterial) {
    std::string text;
    for (int i = 0; i < 100; ++i) text += std::format("[[entity]]\nmesh = 'box'\nposition = [{}, 0, 0]\n", i);
    const LoadedScene scene = load_scene(write("s.scene.toml", text));
    EXPECT_EQ(scene.instances.at(0).mesh, scene.instances.at(99).mesh);
    EXPECT_EQ(scene.instances[0].material, scene.instances[99].material);
}

TEST_F(SceneLoading, ReplacesOrOverridesModelMaterialsByName) {
    write_model("pair");
    write_sine_heights("h.png");
    write("plain.material.toml", "params.shading = 'unlit'");
    const std::string entity = "[[entity]]\nmesh = 'pair.obj'\n";
    const LoadedScene scene = load_scene(write(
        "s.scene.toml", entity + "materials = { left = 'plain.material.toml', right = { maps.height = 'h.png' } }"));
    EXPECT_FALSE(scene.instances.at(0).material->params.contains("color"));
    EXPECT_EQ(scene.instances.at(1).material->params.at("color").as_color(), glm::vec4(0, 1, 0, 1));
    EXPECT_EQ(get_texture(scene, "cone", 1).width, 32);
    write("s.scene.toml", entity + "materials.rihgt = 'plain.material.toml'");
    EXPECT_THAT(get_error_message([&] { load_scene(directory / "s.scene.toml"); }),
                HasSubstr(":3: unknown material 'rihgt'; did you mean 'right'?"));
}

TEST_F(SceneLoading, ReimportsModelWhenDependencyChanges) {
    write_model("pair");
    const LoadedScene first = load_scene(directory / "pair.obj");
    EXPECT_EQ(load_scene(directory / "pair.obj").instances.at(0).mesh, first.instances.at(0).mesh);
    write("pair.mtl", "newmtl left\nKd 0 0 1\nnewmtl right\n");
    EXPECT_EQ(load_scene(directory / "pair.obj").instances.at(0).material->params.at("color").as_color().b, 1);
}

TEST_F(SceneLoading, ReimportsModelWhenMissingFileIsCreated) {
    write("wall.obj", "mtllib C:\\work\\Wall.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl brick\nf 1 2 3");
    const auto load = [&] { return load_scene(directory / "wall.obj"); };
    EXPECT_THAT(load().warnings, ElementsAre(AllOf(HasSubstr("wall.obj: using the default white material"),
                                                   HasSubstr("Wall.mtl is missing"))));
    write("m.toml", "params.color = 1");
    EXPECT_THAT(load_scene(write("e.toml", "mesh = 'wall.obj'\nmaterial = 'm.toml'")).warnings, IsEmpty());
    write("wall.mtl", "newmtl stone");
    EXPECT_THAT(load().warnings, ElementsAre(HasSubstr("wall.mtl does not define 'brick'")));
    write("wall.mtl", "newmtl brick\nmap_Kd D:\\maps\\brick.png");
    EXPECT_THAT(get_error_message(load), HasSubstr("brick.png: No such file"));
    write_color("brick.png", {1, 2, 3});
    EXPECT_THAT(load().warnings, IsEmpty());
    write_color("maps/brick.png", {4, 5, 6});
    fs::remove(directory / "brick.png");
    EXPECT_EQ(get_texture(load(), "color").levels[0][0], 4);
}

TEST_F(SceneLoading, GltfModelUsesSidecarHeightMap) {
    write_color("textures/rock_diff_1k.png", {1, 2, 3});
    const auto model = write(
        "hut.gltf", make_triangle_gltf(
                        R"([{"name": "Old Wall.001", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}])"));
    const auto has_relief = [](const LoadedScene& scene) {
        return scene.instances.at(0).material->maps.contains("cone");
    };
    for (const char* other : {"height.png", "roof_height.png", "hut_bump.png"}) write_sine_heights(other);
    EXPECT_FALSE(has_relief(load_scene(model)));
    // In order of increasing precedence.
    for (const char* name : {"hut_height.png", "old_wall_001_Displacement.png", "Hut_OldWall001_Height.png",
                             "textures/rock_disp_1k.png"}) {
        write_sine_heights(name);
        const LoadedScene scene = load_scene(model);
        EXPECT_TRUE(has_relief(scene));
        EXPECT_FALSE(scene.instances[0].material->params.contains("method"));
        EXPECT_THAT(scene.warnings, ElementsAre(HasSubstr(name)));
    }
    EXPECT_FALSE(has_relief(load_scene(write("e.toml", "mesh = 'hut.gltf'\nmaterial.params.method = 'normal'"))));
}

TEST_F(SceneLoading, GltfModelDerivesHeightsFromNormalMapWhenMethodIsSet) {
    SKIP_WITHOUT_DATA("gltf/NormalTangentMirrorTest");
    const std::string entity =
        std::format("mesh = '{}'\n",
                    get_data_path("gltf/NormalTangentMirrorTest/glTF-Binary/NormalTangentMirrorTest.glb").string());
    EXPECT_FALSE(load_scene(write("e.entity.toml", entity)).instances.at(0).material->maps.contains("cone"));
    const LoadedScene scene = load_scene(write("e.entity.toml", entity + "material.params.method = 'cone'"));
    EXPECT_EQ(get_texture(scene, "cone").width, get_texture(scene, "normal").width);
    EXPECT_GT(get_depth(scene), 0);
}

TEST_F(SceneLoading, RebuildsCorruptCacheEntries) {
    write_sine_heights("wall_height.png", 3);
    const auto load_texels = [&] {
        const LoadedScene scene = load_scene(directory / "wall_height.png");
        return std::string(get_texture(scene, "cone").levels[0]);
    };
    const std::string expected = load_texels();
    for (const bool is_truncated : {false, true}) {
        int entry_count = 0;
        for (const auto& entry : fs::recursive_directory_iterator(get_cache_directory())) {
            if (!entry.is_regular_file()) continue;
            std::string bytes = read_file(entry);
            if (is_truncated) bytes.resize(bytes.size() / 2);
            if (!bytes.empty()) bytes[bytes.size() / 3] ^= 1;
            write_file(entry, bytes);
            ++entry_count;
        }
        ASSERT_GT(entry_count, 0);
        EXPECT_EQ(load_texels(), expected);
    }
}

TEST_F(SceneLoading, ResolvesCityFileWithoutReadingIt) {
    const auto file = write("city.scene.toml", "[city]\nfile = 'town.blocks'");
    EXPECT_THAT(get_error_message([&] { load_scene(file); }), HasSubstr("town.blocks"));
    write("town.blocks", "");
    EXPECT_EQ(load_scene(directory.path()).layer_file, directory / "town.blocks");
}

}  // namespace
}  // namespace relief::test

#include "pipeline/build/build.hpp"

#include <csignal>
#include <format>
#include <future>
#include <random>
#include <thread>

#include "base/hash.hpp"
#include "geometry/mesh.hpp"
#include "render/effect_compiler.hpp"
#include "scene/project.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;

class AssetBuild : public ProjectTest {
protected:
    void SetUp() override {
        write_color("src/maps/red.png", {255, 0, 0});
        write_color("src/maps/blue.png", {0, 0, 255});
        write_sine_heights("src/maps/height.png");
        write_normals("src/maps/normal.png", NormalMapConvention::directx);
        write_normals("src/rock/rock_normal.png", NormalMapConvention::opengl);
        write("common/gain.h", "#define GAIN 0.5\n");
        write("src/fx/dim.frag", R"(#include "../../common/gain.h"
            uniform sampler2D color;
            in vec2 uv;
            out vec4 result;
            void main() { result = texture(color, uv) * GAIN * MORE; })");
        write("src/fx/dim.effect.toml", "fragment = 'dim.frag'");
        write("src/dim.material.toml", "effect = 'fx/dim.effect.toml'\nmaps.color = 'maps/blue.png'\ndefines.MORE = 2");
        write("src/wall.material.toml",
              "[maps]\ncolor = 'maps/red.png'\nheight = 'maps/height.png'\nnormal = 'maps/normal.png'");
        write("src/level.scene.toml", R"(entity = [
            { mesh = "box", material = "wall.material.toml" },
            { mesh = "quad", material = "dim.material.toml" },
            { mesh = "sphere", material = "rock" },
            { mesh = "box", material = { maps.color = { file = "maps/red.png", filter = "nearest" } } },
        ])");
        list = write("src/assets.toml", "assets = ['*.toml', 'maps/blue.png']");
    }

    /// Returns the content hash of each non-hidden file, keyed by its path relative to `root`.
    static std::map<fs::path, std::string> hash_files(const fs::path& root) {
        std::map<fs::path, std::string> files;
        for (const auto& entry : fs::recursive_directory_iterator(root)) {
            if (!entry.is_regular_file() || entry.path().filename().string().starts_with('.')) continue;
            files[entry.path().lexically_relative(root)] = hash_bytes(read_file(entry));
        }
        return files;
    }

    BuildReport build(const char* name = "out") {
        return build_assets(list,
                            {.output_directory = directory / name, .effect_compiler = render::make_effect_compiler()});
    }
    std::vector<std::string> make_command(const char* name = "out") { return {"build", list, "-o", directory / name}; }

    fs::path list;
};

TEST_F(AssetBuild, OutputIsSelfContainedAndMatchesSources) {
    const LoadedScene source = load_scene(directory / "src/level.scene.toml");
    ASSERT_THAT(build().errors, IsEmpty());
    fs::remove_all(directory / "src");
    fs::remove_all(directory / "common");
    fs::rename(directory / "out", directory / "moved");
    const LoadedScene built = load_scene(directory / "moved/level.scene.toml");
    ASSERT_EQ(built.instances.size(), 4U);
    for (int i = 0; i < 4; ++i) {
        const ResolvedMaterial& material = *source.instances[i].material;
        EXPECT_EQ(built.instances[i].material->maps.size(), material.maps.size());
        for (const auto& [name, map] : material.maps) {
            EXPECT_TRUE(has_same_texels(get_texture(built, name, i), *map.texture)) << name << i;
            EXPECT_EQ(built.instances[i].material->maps.at(name).filter, map.filter);
        }
        for (const auto& [name, param] : material.params) {
            EXPECT_EQ(built.instances[i].material->params.at(name).value, param.value) << name;
        }
    }
    EXPECT_EQ(decode_mips(read_file(directory / "moved/maps/blue.png.ktx2"), "").size(), 3U);
    write("moved/again.toml", "assets = ['level.scene.toml']");
    EXPECT_THAT(
        build_assets(directory / "moved/again.toml", {.effect_compiler = render::make_effect_compiler()}).errors,
        IsEmpty());  // the includes still resolve
}

TEST_F(AssetBuild, ConvertsModelToMeshAndMaterialFiles) {
    write_model("src/pair");
    write("src/assets.toml", "assets = 'pair.obj'");
    ASSERT_THAT(build().errors, IsEmpty());
    const LoadedScene source = load_scene(directory / "src/pair.obj");
    const LoadedScene built = load_scene(directory / "out/pair.obj.entity.toml");
    for (const int i : {0, 1}) {
        EXPECT_EQ(built.instances.at(i).mesh->vertices, source.instances.at(i).mesh->vertices);
        EXPECT_EQ(built.instances[i].material->params.at("color").as_color()[i], 1);
    }
    const std::string mesh = read_file(directory / "out/pair.obj.mesh");
    for (std::size_t size = 0; size < mesh.size(); size += 37) {
        EXPECT_THAT(get_error_message([&] { load_scene(write("cut.mesh", mesh.substr(0, size))); }),
                    HasSubstr("cut.mesh"));
    }
}

TEST_F(AssetBuild, ModelWithOverridesKeepsEmbeddedImages) {
    SKIP_WITHOUT_DATA("gltf/BoxTextured");
    fs::copy(get_data_path("gltf/BoxTextured/glTF-Binary/BoxTextured.glb"), directory / "src/box.glb");
    write("src/level.scene.toml", "[[entity]]\nmesh = 'box.glb'\nmaterial.maps.height = 'maps/height.png'");
    ASSERT_THAT(build().errors, IsEmpty());
    const LoadedScene source = load_scene(directory / "src/level.scene.toml");
    const LoadedScene built = load_scene(directory / "out/level.scene.toml");
    for (const char* name : {"color", "cone"})
        EXPECT_TRUE(has_same_texels(get_texture(built, name), get_texture(source, name)));
    for (const auto& [name, hash] : hash_files(directory / "out"))
        EXPECT_EQ(name.string().find_first_of(":\\"), std::string::npos) << name;
}

TEST_F(AssetBuild, ReplacesOrRejectsNonUtf8Names) {
    write_model("src/pair", "b\xE9ton", "m\xE9tal");
    write("src/assets.toml", "assets = 'pair.obj'");
    ASSERT_THAT(build().errors, IsEmpty());
    EXPECT_EQ(
        load_scene(directory / "out/pair.obj.entity.toml").instances.at(1).material->params.at("color").as_color().g,
        1);
    write_color("src/b\xE9ton.png", {1, 2, 3});
    write("src/pair.mtl", "newmtl b\xE9ton\nmap_Kd b\xE9ton.png");
    EXPECT_THAT(build().errors, ElementsAre(HasSubstr("is not UTF-8")));
}

TEST_F(AssetBuild, DetectsNewFilesInModelAndMaterialDirectories) {
    write("src/hut.gltf", make_triangle_gltf("[{}]"));
    write("src/lone.obj", "mtllib lone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3");
    write_sine_heights("src/clay/maps/clay_height.png");
    write("src/assets.toml", "assets = ['hut.gltf', 'lone.obj', 'clay']");
    EXPECT_THAT(build().warnings, ElementsAre(HasSubstr("lone.mtl is missing")));
    EXPECT_EQ(build().unchanged_count, 3);
    write_sine_heights("src/hut_height.png");
    write("src/LONE.MTL", "newmtl a\nKd 1 0 0");
    write_color("src/clay/maps/clay_color.png", {1, 2, 3});
    EXPECT_THAT(build().written_files, testing::IsSupersetOf({HasSubstr("hut_height.png"), HasSubstr("lone.obj"),
                                                              HasSubstr("clay_color.png")}));
}

TEST_F(AssetBuild, CopiesCityFileAndScene) {
    write("src/town/city.blocks", "blocks");
    write("src/town/city.scene.toml", "city.file = 'city.blocks'");
    write("src/assets.toml", "assets = 'town'");
    ASSERT_THAT(build().errors, IsEmpty());
    EXPECT_EQ(load_scene(directory / "out/town").layer_file, directory / "out/town/city.blocks");
    EXPECT_EQ(read_file(directory / "out/town/city.blocks"), "blocks");
}

TEST_F(AssetBuild, RebuildsOnlyDependentsOfChangedFiles) {
    EXPECT_EQ(build().built_count, 4);
    write_color("src/maps/red.png", {255, 0, 0});
    EXPECT_EQ(build().unchanged_count, 4);

    write_color("src/maps/red.png", {254, 0, 0});
    BuildReport report = build();
    EXPECT_EQ(report.built_count, 2);
    EXPECT_THAT(report.written_files, ElementsAre("maps/red.png.ktx2"));

    const auto time = fs::last_write_time(directory / "common/gain.h");
    write("common/gain.h", "#define GAIN 0.7\n");
    fs::last_write_time(directory / "common/gain.h", time);
    EXPECT_THAT(build().written_files, testing::Contains(testing::EndsWith(".spv")));

    fs::remove(directory / "out/maps/blue.png.ktx2");
    fs::remove(directory / "out/wall.material.toml");
    EXPECT_THAT(build().written_files, ElementsAre("maps/blue.png.ktx2", "wall.material.toml"));

    write_color("src/rock/rock_color.png", {1, 2, 3});
    EXPECT_THAT(build().written_files, ElementsAre("rock/material.toml", "rock/rock_color.png.ktx2"));
    build("fresh");
    EXPECT_EQ(hash_files(directory / "out"), hash_files(directory / "fresh"));
}

TEST_F(AssetBuild, RemovesStaleOutputsAndKeepsUserFiles) {
    build();
    write("out/fx/notes.txt", "mine");
    write("src/assets.toml", "assets = [{ file = '**/RED.*', channel = 'r' }]");
    build();
    EXPECT_THAT(hash_files(directory / "out"),
                ElementsAre(testing::Key("fx/notes.txt"), testing::Key("manifest.json"),
                            testing::Key(testing::Property(&fs::path::parent_path, "maps"))));
}

TEST_F(AssetBuild, ReportsEveryFailureAndBuildsRemainingAssets) {
    build();
    write("src/maps/red.png", "no image");
    write("src/maps/height.png", "nor this");
    write("common/gain.h", "\n#error broken\n");
    write_color("src/maps/blue.png", {0, 0, 9});
    write("src/assets.toml", "assets = ['*.toml', 'maps/blue.png', 'absent.png', '*.jpg', 'fx/dim.frag']");
    const ProcessResult result = run_relief(make_command());
    EXPECT_EQ(result.exit_code, 1);
    for (const char* message : {"red.png: ", "height.png: ", "gain.h:2", "absent.png", "'*.jpg'", "list its effect",
                                "1 built, 0 unchanged, 5 failed"}) {
        EXPECT_THAT(result.err, HasSubstr(message));
    }
    EXPECT_FALSE(fs::exists(directory / "out/manifest.json"));
    EXPECT_TRUE(fs::exists(directory / "out/wall.material.toml"));
    EXPECT_EQ(read_image(directory / "out/maps/blue.png.ktx2").bytes[2], 9);
}

TEST_F(AssetBuild, ValidatesMaterialsWithoutGpuDevice) {
    write("src/a.material.toml", "params.rougness = 1");
    write("src/b.material.toml", "far = { distance = 1, params.shading = 'pbrr' }");
    write("src/c.material.toml", "effect = 'fx/dim.effect.toml'\ndefines.MORE = 2\nmaps.colour = 'maps/blue.png'");
    const ProcessResult result = run_relief(make_command(), {.environment = {"VK_ICD_FILENAMES=absent"}});
    EXPECT_EQ(result.exit_code, 1);
    for (const char* message :
         {"a.material.toml:1: unknown parameter 'rougness'", "b.material.toml:1: unknown value 'pbrr'",
          "c.material.toml:3: unknown map 'colour'", "4 built, 0 unchanged, 3 failed"}) {
        EXPECT_THAT(result.err, HasSubstr(message));
    }
}

TEST_F(AssetBuild, NeverOverwritesSources) {
    const auto before = hash_files(directory.path());
    EXPECT_THAT(get_error_message([&] { build("src"); }), HasSubstr("contains the asset list"));
    EXPECT_THAT(get_error_message([&] { build("src/maps"); }), HasSubstr("no build wrote"));
    EXPECT_EQ(hash_files(directory.path()), before);
    EXPECT_THAT(get_error_message([&] { build_assets(write("b.toml", "output = ''")); }),
                HasSubstr(":1: output must not be an empty path"));
    EXPECT_THAT(
        get_error_message([&] { build_assets(list, {directory / "out", list, render::make_effect_compiler()}); }),
        HasSubstr("is also an input"));
    write("src/assets.toml", "assets = ['../out/wall.material.toml']");
    EXPECT_THAT(build().errors, testing::Contains(HasSubstr("is in the output directory")));
}

TEST_F(AssetBuild, FirstBuildAcceptsOnlyEmptySubdirectories) {
    const fs::path file = write("out/maps/deep/mine.txt", "");
    EXPECT_THAT(get_error_message([&] { build(); }), HasSubstr("no build wrote"));
    fs::remove(file);  // the state after a kill before the first output
    EXPECT_THAT(build().errors, IsEmpty());
}

TEST_F(AssetBuild, ConcurrentBuildsSucceed) {
    auto other = std::async(std::launch::async, [&] { return run_relief(make_command()); });
    EXPECT_EQ(run_relief(make_command()).exit_code, 0);
    EXPECT_EQ(other.get().exit_code, 0);
    build("fresh");
    EXPECT_EQ(hash_files(directory / "out"), hash_files(directory / "fresh"));
}

TEST_F(AssetBuild, SigkillLeavesNoPartialOutputs) {
    const auto sources = hash_files(directory / "src");
    const RunOptions cold_cache{.environment = {"RELIEF_CACHE=" + (directory / "cache").string()}};
    build("fresh");
    const auto expected = hash_files(directory / "fresh");
    const double seconds = run_relief(make_command(), cold_cache).seconds;
    std::mt19937 random(1);
    int killed_count = 0;
    for (int round = 0; round < 100; ++round) {
        if (round % 2 == 0) fs::remove_all(directory / "out");
        if (round % 4 == 0) fs::remove_all(directory / "cache");
        RunOptions killed = cold_cache;
        killed.on_spawn = [&](int process) {
            const double fraction = std::uniform_real_distribution(0.0, round % 4 == 0 ? 1 : 0.4)(random);
            std::this_thread::sleep_for(std::chrono::duration<double>(std::min(seconds, 0.15) * fraction));
            kill(process, SIGKILL);
        };
        killed_count += run_relief(make_command(), killed).exit_code == 128 + SIGKILL ? 1 : 0;
        fs::create_directories(directory / "out");
        for (const auto& [name, hash] : hash_files(directory / "out")) ASSERT_EQ(hash, expected.at(name)) << name;
        if (round % 10 != 0) continue;
        const ProcessResult result = run_relief(make_command(), cold_cache);
        ASSERT_EQ(result.exit_code, 0) << result.err;
        ASSERT_EQ(hash_files(directory / "out"), expected);
        for (const fs::path& file : fs::recursive_directory_iterator(directory / "out"))
            EXPECT_NE(file.extension(), ".part");
    }
    EXPECT_GE(killed_count, 10);
    EXPECT_EQ(hash_files(directory / "src"), sources);
}

TEST_F(AssetBuild, RecoversFromFullDiskAndCorruptBuildRecords) {
    const ProcessResult full_disk_result =
        run_program({"prlimit", "--fsize=3000", get_relief_executable(), "build", list, "-o", directory / "out"});
    EXPECT_EQ(full_disk_result.exit_code, 1);
    EXPECT_THAT(full_disk_result.err, HasSubstr("cannot write: File too large"));
    EXPECT_THAT(build().errors, IsEmpty());
    write("out/.relief-build", read_file(directory / "out/.relief-build").substr(0, 500));
    EXPECT_THAT(build().written_files, IsEmpty());
    build("fresh");
    EXPECT_EQ(hash_files(directory / "out"), hash_files(directory / "fresh"));
}

TEST_F(AssetBuild, NinjaRebuildsOnlyWhenInputChanges) {
    fs::rename(directory / "src", directory / "my $rc #1");
    write("build.ninja", std::format("rule relief\n  command = '{}' build $in -o out --depfile out.d\n"
                                     "  depfile = out.d\n  deps = gcc\n"
                                     "build out/manifest.json: relief my$ $$rc$ #1/assets.toml\n",
                                     get_relief_executable().string()));
    const auto run_ninja = [&] {
        const ProcessResult result = run_program({"ninja"}, {.working_directory = directory.path()});
        EXPECT_EQ(result.exit_code, 0) << result.out;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));  // exceeds the file system's timestamp granularity
        return !result.out.contains("no work to do");
    };
    EXPECT_TRUE(run_ninja());
    EXPECT_FALSE(run_ninja());
    for (const char* name : {"common/gain.h", "my $rc #1/maps/height.png", "my $rc #1/new.scene.toml"}) {
        write(name, fs::exists(directory / name) ? read_file(directory / name) : "format = 1");
        EXPECT_TRUE(run_ninja()) << name;
        EXPECT_FALSE(run_ninja()) << name;
    }
    EXPECT_TRUE(fs::exists(directory / "out/new.scene.toml"));
}

}  // namespace
}  // namespace relief::test

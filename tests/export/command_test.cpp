#include <cmath>
#include <span>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "export/materials.hpp"
#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "material/cone_check.hpp"
#include "pipeline/export/quoting.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;
using nlohmann::json;
using testing::Not;

class Export : public testing::Test {
protected:
    Export() { add_material("in/stone"); }

    fs::path add_material(const fs::path& name, int width = 64, int height = 64) {
        write_uv_encoding_maps(temp_directory / name);
        write_image(temp_directory / name / "height.png", to_image(make_pit(width, height)));
        return temp_directory / name;
    }

    /// Exports to `output_directory`, and returns the parsed --json output.
    json export_to_json(const fs::path& source, Engine engine, std::vector<std::string> extra_arguments = {}) {
        extra_arguments.emplace_back("--json");
        const ProcessResult result = run_export(source, engine, output_directory, extra_arguments);
        EXPECT_EQ(result.exit_code, 0) << result.err;
        return json::parse(result.out);
    }

    static std::vector<Engine> get_all_engines() {
        std::vector<Engine> engines;
        for (const std::string& name : get_enum_names<Engine>()) engines.push_back(*parse_enum<Engine>(name));
        return engines;
    }

    TempDirectory temp_directory;
    fs::path stone_directory = temp_directory / "in/stone";
    fs::path output_directory = temp_directory / "out";
};

TEST_F(Export, WritesValidConeMapAndNoAbsolutePathsForEveryEngine) {
    for (const Engine engine : get_all_engines()) {
        SCOPED_TRACE(to_string(engine));
        output_directory = temp_directory / to_string(engine);
        const json report = export_to_json(add_material("in/odd", 100, 37), engine);
        const ConeValidationResult validation =
            check_cone_file(output_directory / report["textures"][0]["file"].get<std::string>());
        EXPECT_TRUE(validation.is_valid());
        EXPECT_EQ(validation.level_count,
                  engine == Engine::unity ? 1 : (engine == Engine::godot || engine == Engine::unreal ? 8 : 7));
        ASSERT_FALSE(report["files"].empty());
        for (const std::string file : report["files"]) {
            EXPECT_THAT(read_file(file),
                        AllOf(Not(HasSubstr(temp_directory.path().string())), Not(HasSubstr("res://"))));
        }
    }
}

TEST_F(Export, ReportsGpuMemoryIncludingMips) {
    const auto count_texels_with_mips = [](int size) { return (4 * size * size - 1) / 3; };
    const ProcessResult result = run_export(stone_directory, Engine::three, output_directory, {"--json"});
    EXPECT_EQ(json::parse(result.out)["gpu_bytes"],
              4 * (3 * count_texels_with_mips(64) + count_texels_with_mips(4) + count_texels_with_mips(256)));
    EXPECT_THAT(result.err, HasSubstr("GPU memory: 0.40 MiB"));
}

TEST_F(Export, SourceAndBakedMaterialExportIdentically) {
    write_image(
        stone_directory / "normal_dx.png",
        convert_image(to_image(flip_normal_y(normals_from_height(make_pit(64, 64), 0.05, {}))), 3, ComponentType::u8));
    ASSERT_EQ(run_relief({"bake", stone_directory, "-o", temp_directory / "baked/stone"}).exit_code, 0);
    const json direct = export_to_json(stone_directory, Engine::godot);
    ASSERT_FALSE(direct["files"].empty());
    for (const fs::path& source :
         {temp_directory / "baked/stone", temp_directory / "baked/stone/material.toml", temp_directory / "baked"}) {
        fs::remove_all(output_directory = temp_directory / "again");
        export_to_json(source, Engine::godot);
        for (const std::string file : direct["files"]) {
            const fs::path reexported = output_directory / fs::path(file).filename();
            EXPECT_TRUE(file.ends_with(".png") ? read_image(file) == read_image(reexported)
                                               : read_file(file) == read_file(reexported))
                << file;
        }
    }
}

TEST_F(Export, ConvertsNormalMapToEngineConvention) {
    const NormalMap opengl_normals = normals_from_height(make_disc(), 0.1, {});
    for (const bool is_directx : {false, true}) {
        write_image(temp_directory / "lone.png", to_image(is_directx ? flip_normal_y(opengl_normals) : opengl_normals));
        for (const Engine engine : {Engine::unity, Engine::unreal}) {
            export_to_json(temp_directory / "lone.png", engine, {"--force"});
            // The normals of the disc's upper rim point up the image.
            EXPECT_EQ(read_image(output_directory / "normal.png").at(64, 29, 1) > 0.5, engine == Engine::unity);
        }
    }
}

TEST_F(Export, AppliesMaterialFileSettings) {
    write_image(stone_directory / "holes.png", to_image(make_disc()));
    const json report = export_to_json(temp_directory.write("in/wall.material.toml", R"(
        maps = { height = 'stone\HEIGHT.png', opacity = 'stone/holes.png', roughness = { file = 'stone/emission.png', channel = 'g', invert = true } }
        params = { depth = 0.02, edge = 'wrap, clip', color = '#ff8000', metallic = 1, shininess = 5 })"),
                                       Engine::godot);
    EXPECT_EQ(report["name"], "wall");
    EXPECT_EQ(report["depth"], 0.02);
    EXPECT_EQ(report["notes"][0], "not exported: params.shininess");
    EXPECT_THAT(read_file(output_directory / "relief.gdshader"),
                AllOf(HasSubstr("RELIEF_WRAP, RELIEF_CLIP"), HasSubstr("discard"), HasSubstr("ALPHA_SCISSOR")));
    const Image color = read_image(output_directory / "color.png");
    EXPECT_THAT(std::span(color.row(0), 4), testing::ElementsAre(255, 128, 0, 0));
    EXPECT_EQ(color.at(64, 64, 3), 1);
    const Image orm = read_image(output_directory / "orm.png");
    EXPECT_THAT(std::span(orm.row(10), 3), testing::ElementsAre(255, 245, 255));
}

/// Browsers apply an Exif orientation and engines do not, so a copy that kept it would not line up with the heights.
TEST_F(Export, CopiesJpegWithoutItsExifOrientation) {
    using namespace std::literals;
    fs::remove(stone_directory / "color.png");
    const std::string jpeg = encode_image(read_image(stone_directory / "emission.png"), "color.jpg");
    write_file(stone_directory / "color.jpg",
               std::string(jpeg).insert(2,
                                        "\xff\xe1\0\x22"
                                        "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0"sv));
    export_to_json(stone_directory, Engine::glsl);
    EXPECT_TRUE(read_file(output_directory / "color.jpg") == jpeg);
}

TEST_F(Export, ImportSettingsPreserveConeMap) {
    export_to_json(stone_directory, Engine::unity);
    for (const char* file : {"cone.png.meta", "cone_mips.png.meta"}) {
        EXPECT_THAT(read_file(output_directory / file),
                    AllOf(HasSubstr("sRGBTexture: 0"), HasSubstr("enableMipMap: 0"), HasSubstr("nPOTScale: 0"),
                          HasSubstr("textureCompression: 0"), HasSubstr("ignorePngGamma: 1"),
                          HasSubstr("maxTextureSize: 16384")));
    }
    EXPECT_THAT(read_file(output_directory / "color.png.meta"),
                AllOf(HasSubstr("sRGBTexture: 1"), HasSubstr("enableMipMap: 1"), HasSubstr("textureCompression: 1")));
    EXPECT_THAT(read_file(output_directory / "normal.png.meta"), HasSubstr("textureType: 1"));
    export_to_json(stone_directory, Engine::godot, {"--force"});
    EXPECT_THAT(
        read_file(output_directory / "normal.png.import"),
        AllOf(HasSubstr("compress/mode=2"), HasSubstr("compress/normal_map=1"), HasSubstr("mipmaps/generate=true")));
}

TEST_F(Export, PlainWritesSingleHeightMap) {
    write_image(temp_directory / "disc_height.png", to_image(make_disc()));
    for (const Engine engine : get_all_engines()) {
        SCOPED_TRACE(to_string(engine));
        output_directory = temp_directory / to_string(engine);
        const json report = export_to_json(temp_directory / "disc_height.png", engine, {"--plain"});
        EXPECT_EQ(report["files"].size(), engine == Engine::godot || engine == Engine::unity ? 2 : 1);
        const Image image = read_image(report["files"][0].get<std::string>());
        EXPECT_EQ(image.channels, engine == Engine::ogre ? 4 : 1);
        EXPECT_EQ(image.at(64, 64, image.channels - 1), 1);
        EXPECT_EQ(image.at(0, 0, image.channels - 1), 0);
    }
}

TEST_F(Export, DoesNotOverwriteUserFiles) {
    temp_directory.write("out/README.md", "mine");
    expect_error(run_export(stone_directory, Engine::godot, output_directory), "README.md", "already exists");
    EXPECT_EQ(std::distance(fs::directory_iterator(output_directory), {}), 1);
    export_to_json(stone_directory, Engine::godot, {"--force"});

    // An edited file is kept, and the other files are still updated.
    temp_directory.write("out/material.tres", "tuned");
    write_image(stone_directory / "color.png", read_image(stone_directory / "emission.png"));
    export_to_json(stone_directory, Engine::godot);
    EXPECT_EQ(read_image(output_directory / "color.png").width, 256);
    EXPECT_THAT(export_to_json(stone_directory, Engine::godot, {"--depth", "0.3"})["notes"].dump(),
                HasSubstr("material.tres: was edited, and is kept although it is out of date"));
    EXPECT_EQ(read_file(output_directory / "material.tres"), "tuned");

    expect_error(run_export(stone_directory, Engine::godot, stone_directory, {"--force"}), "stone",
                 "is both source and output");
    expect_error(run_export(stone_directory / "height.png", Engine::glsl, stone_directory, {"--plain", "--force"}),
                 "height.png", "is also an input");
}

TEST_F(Export, BatchContinuesAfterFailure) {
    write_file(add_material("in/bad") / "height.png", "not an image");
    const ProcessResult result = run_export(temp_directory / "in", Engine::glsl, output_directory);
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_THAT(result.err, AllOf(HasSubstr("bad/height.png"), HasSubstr("1 exported, 1 failed")));
    EXPECT_TRUE(fs::exists(output_directory / "stone/relief.glsl"));
    EXPECT_FALSE(fs::exists(output_directory / "bad"));
}

TEST_F(Export, RejectsInvalidInput) {
    expect_error(run_export(temp_directory.write("flat.material.toml", "maps.color = 'in/stone/color.png'"),
                            Engine::three, output_directory),
                 "flat.material.toml", "no relief");
    expect_error(run_export(temp_directory.write("lost.material.toml", "maps.height = 'gone.png'"), Engine::three,
                            output_directory),
                 "gone.png", "");
    const fs::path baked =
        temp_directory.write("baked.material.toml", "maps.cone = 'in/stone/height.png'\nparams.depth = 1e30");
    expect_error(run_export(baked, Engine::three, output_directory), "baked.material.toml", "from 0 to 10");
    temp_directory.write(baked, "maps.cone = 'in/stone/height.png'");
    const ExportOptions nan_depth_options{.bake = {.surface = {.depth = NAN}}};
    EXPECT_THAT(get_error_message(
                    [&] { export_material(find_export_sources(baked).at(0), output_directory, nan_depth_options); }),
                HasSubstr("from 0 to 10"));
    EXPECT_EQ(run_relief({"export", stone_directory, "--to", "blender", "-o", output_directory}).exit_code, 2);
    EXPECT_FALSE(fs::exists(output_directory));
}

TEST_F(Export, PreviewPageRendersOfflineFromFileUrl) {
    export_to_json(add_material(metacharacter_name), Engine::three);
    const fs::path page = temp_directory / "alone.html";
    fs::rename(output_directory / "index.html", page);
    const ProcessResult result =
        run_program({"node", get_source_path("tests/export/clients/page.js"), page, temp_directory / "page.png"});
    ASSERT_EQ(result.exit_code, 0) << result.err;
    EXPECT_EQ(result.out, metacharacter_name);
    // Red and green encode uv, which increases toward the near right corner; blue encodes the lighting.
    const Image image = read_image(temp_directory / "page.png");
    EXPECT_GT(image.at(560, 330, 0), image.at(100, 330, 0) + 0.3);
    EXPECT_GT(image.at(100, 330, 2), 0.4);
    EXPECT_THAT(read_file(page), HasSubstr("three.js authors"));
}

TEST(Quoting, EscapesMetacharacters) {
    using namespace exporting;
    EXPECT_EQ(sanitize_text("a\nb\xff"), "a b\xef\xbf\xbd");
    EXPECT_EQ(quote_for_ogre("a \"b\"\\"), R"("a \"b\"/")");
    EXPECT_EQ(escape_markdown("[a](b) <i>"), R"(\[a\](b) \<i\>)");
    EXPECT_EQ(make_identifier("Rocks_007"), "Rocks_007");
    EXPECT_THAT(make_identifier(metacharacter_name), testing::MatchesRegex("wet_it_s_[a-z_]*[0-9a-f]{6}"));
    EXPECT_NE(make_identifier("岩"), make_identifier("石"));
}

}  // namespace
}  // namespace relief::test

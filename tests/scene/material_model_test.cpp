// Loading, baking, export and the asset build must interpret a material identically.
#include <format>

#include "material/standard_schema.hpp"
#include "pipeline/build/build.hpp"
#include "scene/project.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;

class MaterialModel : public ProjectTest {
protected:
    /// Runs the program in the project directory.
    ProcessResult run(std::vector<std::string> arguments) {
        return run_relief(std::move(arguments), {.working_directory = directory.path()});
    }

    /// Expects success, and returns the log.
    std::string run_successfully(std::vector<std::string> arguments) {
        const ProcessResult result = run(std::move(arguments));
        EXPECT_EQ(result.exit_code, 0) << result.err;
        return result.err;
    }

    std::string export_glsl(const std::string& source, const std::string& output) {
        return run_successfully({"export", source, "--to", "glsl", "-o", output});
    }

    std::shared_ptr<const ResolvedMaterial> load_material(const fs::path& name, int instance = 0) {
        return load_scene(directory / name).instances.at(instance).material;
    }

    std::vector<int> read_first_texel(const fs::path& name) {
        const Image image = read_image(directory / name);
        return {image.row(0), image.row(0) + image.channels};
    }

    /// Writes source maps, and a material file beside them that uses a color map which discovery would not select.
    void write_saved_material(const fs::path& parent, const std::string& params) {
        write_sine_heights(parent / "rock_height.png");
        write_color(parent / "rock_color.png", {255, 0, 0});
        write_color(parent / "painted.png", {0, 0, 255});
        write(parent / "rock.material.toml",
              "[maps]\nheight = 'rock_height.png'\ncolor = 'painted.png'\n[params]\n" + params);
    }
};

TEST_F(MaterialModel, DepthMapIsInvertedWhereverItIsReferenced) {
    write_sine_heights("x_depth.png");
    write_sine_heights("x_height.png");
    write("m.material.toml", "maps.height = 'x_depth.png'");
    write("upright.material.toml", "maps.height = { file = 'x_depth.png', invert = false }");
    const auto has_same_cone_map = [&](const char* a, const char* b) {
        return has_same_texels(*load_material(a)->maps.at("cone").texture, *load_material(b)->maps.at("cone").texture);
    };
    EXPECT_FALSE(has_same_cone_map("x_depth.png", "x_height.png"));
    EXPECT_TRUE(has_same_cone_map("m.material.toml", "x_depth.png"));
    EXPECT_TRUE(has_same_cone_map("upright.material.toml", "x_height.png"));

    run_successfully({"bake", "m.material.toml", "-o", "from_file"});
    EXPECT_TRUE(has_same_cone_map("from_file", "x_depth.png"));
    run_successfully({"bake", "x_height.png", "--height", "x_depth.png", "-o", "from_flag"});
    EXPECT_TRUE(has_same_cone_map("from_flag", "x_depth.png"));

    run_successfully({"export", "m.material.toml", "--to", "glsl", "--plain", "-o", "exported"});
    const Image exported = read_image(directory / "exported/height.png");
    EXPECT_EQ(exported.at(8, 8, 0), 0);  // a maximum of the source
    EXPECT_EQ(exported.at(24, 8, 0), 1);
}

TEST_F(MaterialModel, OrmMapIsExportedAndBaked) {
    write_sine_heights("h.png");
    write_color("packed.png", {200, 30, 255});
    write_color("r.png", {90, 90, 90});
    write("m.material.toml", "maps = { height = 'h.png', orm = 'packed.png' }");
    EXPECT_THAT(export_glsl("m.material.toml", "a"), Not(HasSubstr("not exported")));
    EXPECT_THAT(read_first_texel("a/orm.png"), ElementsAre(200, 30, 255));

    run_successfully({"bake", "m.material.toml", "-o", "baked"});
    export_glsl("baked", "b");
    EXPECT_THAT(read_first_texel("b/orm.png"), ElementsAre(200, 30, 255));

    write("m.material.toml", "maps = { height = 'h.png', orm = 'packed.png', roughness = 'r.png' }");
    export_glsl("m.material.toml", "c");
    EXPECT_THAT(read_first_texel("c/orm.png"), ElementsAre(200, 90, 255));
    run_successfully({"export", "m.material.toml", "--to", "glsl", "-o", "d", "--metallic", "none"});
    EXPECT_THAT(read_first_texel("d/orm.png"), ElementsAre(200, 90, 0));
}

TEST_F(MaterialModel, EveryCommandRejectsInvalidMaterialWithSameMessage) {
    write_sine_heights("h.png");
    write("assets.toml", "assets = 'm.material.toml'");
    for (const auto& [line, message] : std::map<std::string, std::string>{
             {"params.rougness = 1", "unknown parameter 'rougness'; did you mean 'roughness'?"},
             {"maps.colour = 'h.png'", "unknown map 'colour'; did you mean 'color'?"},
             {"params.shading = 'pbrr'", "unknown value 'pbrr'; did you mean 'pbr'?"},
             {"params.edge = 'mirror'", "unknown value 'mirror'"},
             {"params.layers = 2.5", "layers must be an integer from 1 to 1024, got 2.5"},
             {"params.roughness = -1", "roughness must be at least 0, got -1"},
             {"params.tile_size = [1, 0]", "tile_size must be 0 along both axes or along neither"},
             {"far = { distance = 1, params.dept = 1 }", "unknown parameter 'dept'"}}) {
        SCOPED_TRACE(line);
        const fs::path file = write("m.material.toml", "maps.height = 'h.png'\n" + line);
        const std::string expected = "m.material.toml:2: " + message;
        EXPECT_THAT(get_error_message([&] { load_scene(file); }), HasSubstr(expected));
        EXPECT_THAT(build_assets(directory / "assets.toml").errors, ElementsAre(HasSubstr(expected)));
        expect_error(run({"export", file, "--to", "glsl", "-o", "out"}), "m.material.toml", expected);
        expect_error(run({"bake", file, "-o", "out"}), "m.material.toml", expected);
    }
}

TEST_F(MaterialModel, EveryMaterialOfMixedTreeIsProcessedOrNamed) {
    write_sine_heights("tree/raw/a_height.png");
    write_saved_material("tree/saved", "depth = 0.2");
    write_sine_heights("pack/b_height.png");
    write_sine_heights("pack/c_height.png");
    write("tree/paint.material.toml", "params.color = 1");
    run_successfully({"bake", "tree/raw", "-o", "tree/baked"});
    run_successfully({"bake", "pack", "-o", "tree/batch"});

    EXPECT_THAT(export_glsl("tree", "exported"),
                AllOf(HasSubstr("5 exported, 0 failed"), HasSubstr("paint.material.toml: skipped")));
    for (const char* name : {"raw", "saved", "baked", "batch/b", "batch/c"})
        EXPECT_TRUE(fs::exists(directory / "exported" / name / "relief.glsl")) << name;

    const std::string log = run_successfully({"bake", "tree", "-o", "rebaked"});
    EXPECT_THAT(log, AllOf(HasSubstr("2 baked"), HasSubstr("paint.material.toml: skipped")));
    for (const char* name : {"baked", "batch/b", "batch/c"})
        EXPECT_THAT(log, HasSubstr(std::format("tree/{}/material.toml: skipped, because it is already baked", name)));

    write("tree/saved/rock.material.toml", "[maps");
    const ProcessResult result = run({"export", "tree", "--to", "glsl", "-o", "exported"});
    EXPECT_EQ(result.exit_code, 1);
    EXPECT_THAT(result.err, AllOf(HasSubstr("rock.material.toml:1"), HasSubstr("4 exported, 1 failed")));
}

TEST_F(MaterialModel, MaterialBakedInItsSourceDirectoryCountsOnce) {
    write_sine_heights("tree/a/a_height.png");
    write_sine_heights("tree/b/b_height.png");
    run_successfully({"bake", "tree/a", "-o", "tree/a"});
    EXPECT_THAT(export_glsl("tree", "exported"), HasSubstr("2 exported"));
    EXPECT_THAT(run_successfully({"bake", "tree", "-o", "baked"}),
                AllOf(HasSubstr("2 baked"), Not(HasSubstr("skipped"))));
    EXPECT_THAT(export_glsl("tree/a", "single"), Not(HasSubstr("skipped")));
    write_sine_heights("tree/a/nested/c_height.png");
    EXPECT_THAT(export_glsl("tree/a", "single"), HasSubstr("skipped material 'nested'"));
}

TEST_F(MaterialModel, MaterialFileInZipArchiveIsNamed) {
    write_saved_material("rock", "depth = 0.2");
    const ProcessResult result = run_program({"/usr/bin/python3", "-m", "zipfile", "-c", "rock.zip", "rock"},
                                             {.working_directory = directory.path()});
    ASSERT_EQ(result.exit_code, 0) << result.err;
    EXPECT_THAT(run_successfully({"bake", "rock.zip", "-o", "baked"}),
                HasSubstr("rock.zip/rock/rock.material.toml: skipped, because it is in a zip archive"));
}

TEST_F(MaterialModel, MaterialFileBesideSourceMapsApplies) {
    write_saved_material("rock", "depth = 0.2\nedge = 'wrap,clip'\ntile_size = [2, 3]\nroughness = 0.4\n");
    run_successfully({"bake", "rock", "-o", "baked"});
    for (const char* name : {"rock", "baked"}) {
        SCOPED_TRACE(name);
        const auto material = load_material(name);
        EXPECT_EQ(material->get_param("depth").as_float(), 0.2F);
        EXPECT_EQ(material->get_param("edge").as_wrap_modes(), WrapModes(WrapMode::wrap, WrapMode::clip));
        EXPECT_THAT(material->get_param("tile_size").as_floats(2), ElementsAre(2, 3));
        EXPECT_EQ(material->maps.at("color").texture->levels[0].substr(0, 3), std::string("\0\0\xff", 3));

        const std::string output = std::format("{}_export", name);
        EXPECT_THAT(export_glsl(name, output), HasSubstr("0.2 (as given)"));
        EXPECT_THAT(read_first_texel(output + "/color.png"), ElementsAre(0, 0, 255));
        EXPECT_EQ(read_first_texel(output + "/orm.png").at(1), 102);
    }
    std::set<fs::path> dependencies;
    load_scene(directory / "rock", {.dependencies = &dependencies});
    EXPECT_TRUE(dependencies.contains(directory / "rock/rock.material.toml"));

    run_successfully({"bake", "rock", "-o", "baked", "--depth", "0.3"});
    EXPECT_EQ(load_material("baked")->get_param("depth").as_float(), 0.3F);
}

TEST_F(MaterialModel, BatchRebakesWhenMaterialFileChangesAndKeepsEdits) {
    write_saved_material("tree/rock", "tile_size = 2\nmetallic = 1");
    write_sine_heights("tree/sand/sand_height.png");
    run_successfully({"bake", "tree", "-o", "out"});
    write("out/rock/material.toml", read_file(directory / "out/rock/material.toml") + "normal_scale = 3\n");
    EXPECT_THAT(run_successfully({"bake", "tree", "-o", "out"}), HasSubstr("0 baked, 2 unchanged"));

    write_saved_material("tree/rock", "tile_size = 5\n[far]\ndistance = 9");
    EXPECT_THAT(run_successfully({"bake", "tree", "-o", "out"}),
                AllOf(HasSubstr("1 baked, 1 unchanged"), HasSubstr("rock.material.toml: not baked: far")));
    const auto material = load_material("out/rock");
    EXPECT_EQ(material->get_param("tile_size").as_floats(2)[0], 5);
    EXPECT_EQ(material->get_param("normal_scale").as_float(), 3);
    EXPECT_FALSE(material->params.contains("metallic"));
}

TEST_F(MaterialModel, BuildInfersColorSpaceFromDiscoveryKeywords) {
    const std::map<std::string, bool> is_srgb_by_name{
        {"wall_n", false},         {"wall_local", false}, {"wall_h", false},   {"wall_arm_1k", false},
        {"wall_OCC", false},       {"wall_ao_02", false}, {"dirtmask", false}, {"wall_cavity", false},
        {"wall_albedo", true},     {"wall_d", true},      {"wall_glow", true}, {"metal_plate", true},
        {"rough_metal_diff", true}};
    for (const auto& [name, is_srgb] : is_srgb_by_name) write_color(name + ".png", {128, 128, 255});
    ASSERT_THAT(build_assets(write("assets.toml", "assets = '*.png'")).errors, IsEmpty());
    constexpr std::size_t vk_format_offset = 12;
    constexpr char rgba8_unorm = 37;
    constexpr char rgba8_srgb = 43;
    for (const auto& [name, is_srgb] : is_srgb_by_name) {
        EXPECT_EQ(read_file(directory / "built" / (name + ".png.ktx2")).at(vk_format_offset),
                  is_srgb ? rgba8_srgb : rgba8_unorm)
            << name;
    }
}

TEST_F(MaterialModel, InlineTableAmendsMaterialFile) {
    write_saved_material("rock", "depth = 0.2\ntile_size = 1");
    write_model("pair");
    write("s.scene.toml", R"(
        [[entity]]
        mesh = "box"
        material = { file = "rock/rock.material.toml", params.tile_size = 2, maps.color.filter = "nearest" }
        [[entity]]
        mesh = "pair.obj"
        materials.left = { file = "rock", params.tile_size = 3 }
        materials.right = "rock/rock.material.toml")");
    write("assets.toml", "assets = 's.scene.toml'");
    ASSERT_THAT(build_assets(directory / "assets.toml").errors, IsEmpty());
    for (const char* scene : {"s.scene.toml", "built/s.scene.toml"}) {
        for (const auto& [instance, tile_size] : {std::pair(0, 2), {1, 3}, {2, 1}}) {
            SCOPED_TRACE(std::format("{}, instance {}", scene, instance));
            const auto material = load_material(scene, instance);
            EXPECT_EQ(material->get_param("tile_size").as_floats(2)[0], tile_size);
            EXPECT_EQ(material->get_param("depth").as_float(), 0.2F);
            EXPECT_EQ(material->get_param("color").as_color(), glm::vec4(1));  // not the model's
            EXPECT_EQ(material->maps.at("color").filter.has_value(), instance == 0);
            EXPECT_EQ(material->maps.at("cone").texture->width, 32);
        }
    }
    write_saved_material("rock", "depth = 0.4");
    ASSERT_THAT(build_assets(directory / "assets.toml").errors, IsEmpty());
    EXPECT_EQ(load_material("built/s.scene.toml")->get_param("depth").as_float(), 0.4F);
}

TEST_F(MaterialModel, MaterialFileAmendsMapsOrAnotherFile) {
    write_sine_heights("rock/rock_height.png");
    write("rock/rock.material.toml", "file = '.'\nparams.depth = 0.2");
    run_successfully({"bake", "rock", "-o", "baked"});
    write_sine_heights("other.png", 2);
    write("new.material.toml", "file = 'baked'\nmaps.height = 'other.png'");
    for (const char* name : {"rock", "baked", "new.material.toml"})
        EXPECT_EQ(load_material(name)->get_param("depth").as_float(), 0.2F) << name;
    EXPECT_TRUE(has_same_texels(*load_material("new.material.toml")->maps.at("cone").texture,
                                *load_material("other.png")->maps.at("cone").texture));

    write("a.material.toml", "file = 'b.material.toml'");
    write("b.material.toml", "file = './a.material.toml'");
    EXPECT_THAT(get_error_message([&] { load_material("a.material.toml"); }), HasSubstr("circular reference to"));
    fs::remove(directory / "b.material.toml");
    EXPECT_THAT(get_error_message([&] { load_material("a.material.toml"); }),
                AllOf(HasSubstr("a.material.toml: cannot read"), HasSubstr("b.material.toml")));
}

TEST(StandardSchema, EveryRowHasValidDefaultAndIsDocumented) {
    const std::string page = read_file(get_source_path("docs/standard-effect.md"));
    ASSERT_GE(get_standard_parameters().size(), 31U);
    for (const ParameterSpec& spec : get_standard_parameters()) {
        SCOPED_TRACE(spec.name);
        EXPECT_NO_THROW(std::ignore = ResolvedMaterial().get_param(spec.name));
        EXPECT_THAT(spec.label, Not(IsEmpty()));
        EXPECT_THAT(page, HasSubstr(std::format("`{}`", spec.name)));
        for (std::size_t i = 1; i < spec.condition.size(); ++i)
            EXPECT_THAT(find_standard_parameter(spec.condition[0])->enum_values, testing::Contains(spec.condition[i]));
    }
    ASSERT_GE(get_standard_maps().size(), 14U);
    for (const MapSpec& spec : get_standard_maps()) EXPECT_THAT(page, HasSubstr(std::format("`{}`", spec.name)));
}

}  // namespace
}  // namespace relief::test

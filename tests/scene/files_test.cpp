#include <algorithm>

#include "material/edit_toml.hpp"
#include "scene/project.hpp"
#include "scene/scene_files.hpp"

namespace relief::test {
namespace {

constexpr std::string_view boxes = R"-(# Two boxes.
ambient = [0.0, 0.0, 0.0]

[camera]
position = [0, 2, 6]
fov = 45   # vertical

[[light]]
position = [2, 3, 2]
color = "rgb(0, 255, 255)"
intensity = 0.5

[[light]]
type = "spot"
direction = [0, -2, 0]   # down

[[entity]]
mesh = "box"
material = { params = { color = "#ff0000" } }
rotation = [0, 30, 0]
scale = 2
)-";

Scene parse_scene(std::string_view text) {
    return read_scene(TomlValue::parse(text, "a.scene.toml"), {});
}

std::string apply_edit(std::string_view text, const std::string& key, const Param::Value& value) {
    return edit_toml(std::string(text), "a.toml", {{key, value}});
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result(text);
    for (std::size_t offset = 0; (offset = result.find(from, offset)) != std::string::npos; offset += to.size()) {
        result.replace(offset, from.size(), to);
    }
    return result;
}

const std::vector<float> half{0.5F};

TEST(SceneFiles, ReadsValuesAndDefaults) {
    const Scene scene = parse_scene(boxes);
    EXPECT_EQ(scene.camera->position, glm::vec3(0, 2, 6));
    const Light& light = scene.lighting.lights.at(0);
    EXPECT_EQ(light.color, glm::vec3(0, 1, 1));
    EXPECT_EQ(light.attenuation, glm::vec3(1, 0, 0));
    EXPECT_FALSE(light.shadows);
    EXPECT_EQ(scene.lighting.lights.at(1).direction, glm::vec3(0, -1, 0));
    EXPECT_EQ(scene.entities.at(0).transform.scale, glm::vec3(2));
    EXPECT_NEAR(Param{"#808080"}.as_color().r, 0.21586F, 1e-5);
}

TEST(SceneFiles, RotationIsAboutFixedXThenYThenZ) {
    const glm::vec4 rotated = Transform{.rotation = {90, 90, 0}}.world_from_object() * glm::vec4(0, 1, 0, 0);
    EXPECT_NEAR(rotated.x, 1, 1e-6);  // +Y rotates to +Z, and then to +X
}

TEST(SceneFiles, AllowsViewDirectionParallelToUp) {
    const glm::mat4 view = parse_scene("[camera]\nposition = [0, 5, 0]").camera->view_from_world();
    EXPECT_EQ(view * glm::vec4(1, 0, -2, 1), glm::vec4(1, 2, -5, 1));
}

TEST(SceneFiles, SerializationRoundTrips) {
    const std::string written = to_toml(parse_scene(boxes), "");
    EXPECT_EQ(to_toml(parse_scene(written), ""), written);
    EXPECT_THAT(written, AllOf(HasSubstr("format = 1"), HasSubstr("#ff0000"), HasSubstr("intensity = 0.5")));
}

TEST(SceneFiles, WritesFloatsWithoutNeedlessExponents) {
    EXPECT_EQ(to_toml(Param::Value(std::vector{100000.0F, 0.0005F, 0.1F, 0.0F, 1e30F})),
              "[100000, 0.0005, 0.1, 0, 1e+30]");
}

TEST(SceneFiles, AcceptsBomCrlfAndBackslashes) {
    const std::string expected = to_toml(parse_scene(boxes), "");
    EXPECT_EQ(to_toml(parse_scene("\xEF\xBB\xBF" + replace_all(boxes, "\n", "\r\n")), ""), expected);
    const MaterialDesc material = read_material(TomlValue::parse(R"(maps.normal = "textures\new\unit.png")", "m.toml"));
    EXPECT_EQ(material.maps.at("normal").files[0], "textures/new/unit.png");
}

TEST(SceneFiles, ErrorsIncludeFileLineAndMessage) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"[camera]\npostion = [0, 0, 1]", ":2: unknown key 'postion'; did you mean 'position'?"},
        {"[[entity]]\nmesh = \"bx\"", ":2: unknown mesh 'bx'; did you mean 'box'?"},
        {"[[light]]\ntype = \"Spot\"", ":2: unknown value 'Spot'; did you mean 'spot'?"},
        {"[[light]]\nintensity = nan", ":2: light[0].intensity must be finite"},
        {"[[light]]\nintensity = 1e300", "must be finite"},
        {"[[light]]\nintensity = 0,5", "a decimal point is '.'"},
        {"ambient = [0,5, 1, 1]", ":1: ambient must be 3 numbers (a decimal point is '.')"},
        {"[[light]]\nposition = [1e30, 0, 0]", "must be between"},
        {"[camera]\nfov = 180", "between 0 and 180"},
        {"[camera]\nnear = 2\nfar = 1", ":3: camera.far must be greater than 2, got 1"},
        {"[camera]\nposition = [0, 0, 0]", "camera.look_at must differ from camera.position"},
        {"[[entity]]\nmesh = \"box\"\nscale = 0", ":3: scale must not be 0"},
        {"[[entity]]\nposition = [0, 0, 0]", "requires 'mesh'"},
        {"format = 2\nnovelty = 1", "unsupported format 2"},
        {std::string("a\0=\0", 4), "is not UTF-8"},
    };
    for (const auto& test_case : cases) {
        EXPECT_THAT(get_error_message([&] { parse_scene(test_case.first); }),
                    AllOf(HasSubstr("a.scene.toml"), HasSubstr(test_case.second)));
    }
}

TEST(SceneFiles, PassesInheritTopLevelEffectSettings) {
    const Effect effect = read_effect(TomlValue::parse(R"(
        fragment = "a.frag"
        defines = { COUNT = 3, GAIN = 2.0, ON = true }
        state = { cull = "none", address = ["clamp", "wrap"] }
        params.sun.power = 2
        [[pass]]
        [[pass]]
        per_light = true
        fragment = { file = "b.hlsl", entry = "PS" }
    )",
                                                       "e.toml"));
    EXPECT_EQ(effect.passes.at(0).fragment.file, "a.frag");
    EXPECT_EQ(effect.passes.at(1).state, (RenderState{.cull = CullMode::none, .blend = BlendMode::add}));
    EXPECT_EQ(effect.passes[1].defines, (Defines{{"COUNT", "3"}, {"GAIN", "2.0"}, {"ON", "1"}}));
    EXPECT_EQ(effect.sampler_overrides.u, WrapMode::clamp);
    EXPECT_EQ(effect.params.at("sun.power").as_float(), 2);
}

TEST(TomlEditing, ReplacesOnlyTheValue) {
    EXPECT_EQ(apply_edit(boxes, "camera.fov", std::vector{30.5F}), replace_all(boxes, "fov = 45 ", "fov = 30.5 "));
    EXPECT_EQ(apply_edit(boxes, "light[1].direction", std::vector{1.0F, 0.1F, 0.0F}),
              replace_all(boxes, "[0, -2, 0]", "[1, 0.1, 0]"));
    EXPECT_EQ(apply_edit(boxes, "entity[0].material.params.color", "a\"b"), replace_all(boxes, "#ff0000", "a\\u0022b"));
    EXPECT_EQ(apply_edit(boxes, "ambient", std::vector<float>(3)), boxes);
    EXPECT_EQ(apply_edit("\xEF\xBB\xBFt = { \"石\" = 'a\\b', x = true }", "t.x", false),
              "\xEF\xBB\xBFt = { \"石\" = 'a\\b', x = false }");
    EXPECT_EQ(apply_edit("[m.\"Stone.001\"]\na = [\n  1, # x\n  2,\n] # y\n", "m.Stone.001.a", half),
              "[m.\"Stone.001\"]\na = 0.5 # y\n");
}

TEST(TomlEditing, InsertsMissingKeyInEveryTableSyntax) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"[params]\na = 1 # one\n\n[maps]\n", "[params]\na = 1 # one\ndepth = 0.5\n\n[maps]\n"},
        {"[params] # none\r\n[maps]\r\n", "[params] # none\r\ndepth = 0.5\r\n[maps]\r\n"},
        {"params = { a = 1 }", "params = { a = 1, depth = 0.5 }"},
        {"params = {}", "params = { depth = 0.5 }"},
        {"params.a = 1\nb = 2", "params.a = 1\nparams.depth = 0.5\nb = 2"},
        {"[maps]\na = 1", "[maps]\na = 1\n\n[params]\ndepth = 0.5\n"},
        {"[params.sun]\na = 1\n", "[params.sun]\na = 1\n\n[params]\ndepth = 0.5\n"},
    };
    for (const auto& [before, after] : cases) EXPECT_EQ(apply_edit(before, "params.depth", half), after);
    EXPECT_EQ(apply_edit("# Title\n[camera]\n", "exposure", half), "# Title\nexposure = 0.5\n[camera]\n");
    EXPECT_EQ(apply_edit(boxes, "exposure", half), replace_all(boxes, "0.0]\n", "0.0]\nexposure = 0.5\n"));
    EXPECT_EQ(apply_edit(boxes, "light[0].range", half), replace_all(boxes, "= 0.5\n", "= 0.5\nrange = 0.5\n"));
    EXPECT_EQ(apply_edit(boxes, "light[2].range", half), std::string(boxes) + "\n[[light]]\nrange = 0.5\n");
}

TEST(TomlEditing, FailedEditLeavesFileUnchanged) {
    const TempDirectory directory;
    const auto file = directory.write("a.scene.toml", boxes);
    for (const std::string key : {"light[5].range", "camera", "camera.fov.x"}) {
        EXPECT_THAT(get_error_message([&] { save_edits(file, {{"exposure", half}, {key, half}}); }), HasSubstr(key));
    }
    EXPECT_EQ(read_file(file), boxes);
    std::filesystem::create_symlink(file, directory / "link.toml");
    save_edits(directory / "link.toml", {{"exposure", half}});
    EXPECT_EQ(parse_scene(read_file(file)).lighting.exposure, 0.5F);
}

}  // namespace
}  // namespace relief::test

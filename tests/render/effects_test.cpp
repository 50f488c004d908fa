// User shaders, scene reloading on a long-lived renderer, and the render command.
#include <format>

#include <glm/geometric.hpp>

#include "base/files.hpp"
#include "support/render_fixture.hpp"

namespace relief::test {
namespace {

using glm::vec3;
using glm::vec4;
using render::PreparedScene;

class UserEffects : public RenderFixture {
protected:
    /// Writes `shader` to `file` with an effect that uses it. Returns the material's `effect = ...` line.
    std::string write_effect(const std::string& file, const std::string& shader, const std::string& extra_toml = "") {
        directory.write(file, shader);
        const bool is_hlsl = file.ends_with("hlsl");
        std::string text = std::format("fragment = {{ file = '{}', entry = '{}' }}\n", file, is_hlsl ? "PS" : "main");
        if (shader.contains(" VS(")) text += "vertex = { file = '" + file + "', entry = 'VS' }\n";
        directory.write(file + ".effect.toml", text + extra_toml);
        return "effect = '" + file + ".effect.toml'";
    }

    PreparedScene prepare(const std::string& scene) {
        return get_shared_renderer().prepare(load_scene(directory.write("live.scene.toml", front_camera + scene)));
    }

    [[nodiscard]] const std::vector<render::DrawRecord>& get_draws() const { return frame.passes.end()[-2].draws; }
};

const std::string tint_shader = R"(
    uniform vec3 tint = vec3(0.25, 0.5, 0.75);
    uniform float unused;
    layout(location = 0) out vec4 color;
    void main() { color = vec4(tint, 1); })";

TEST_F(UserEffects, RunsMinimalHlslShader) {
    const std::string dim = write_effect("dim.hlsl", R"(
        struct PS_INPUT { float4 Pos : SV_POSITION; float4 Color : COLOR0; };
        float4 PS(PS_INPUT input) : SV_Target { return input.Color / 2; })");
    EXPECT_THAT(render_center_pixel(make_wall(dim)), is_rgb(0.5, 0.5, 0.5));
}

TEST_F(UserEffects, ParameterPrecedenceIsMaterialThenEffectThenShader) {
    const std::string plain = write_effect("a.frag", tint_shader);
    EXPECT_THAT(render_center_pixel(make_wall(plain)), is_rgb(0.25, 0.5, 0.75));
    const std::string with_default = write_effect("b.frag", tint_shader, "[params]\ntint = '#ff0000'");
    EXPECT_THAT(render_center_pixel(make_wall(with_default)), is_rgb(1, 0, 0));
    EXPECT_THAT(render_center_pixel(make_wall(with_default + ", params = { tint = [0, 1, 0], unused = 3 }")),
                is_rgb(0, 1, 0));
    EXPECT_THAT(get_error_message([&] { render_scene(make_wall(plain + ", params = { tnit = 1 }")); }),
                AllOf(HasSubstr("test.scene.toml:5"), HasSubstr("did you mean 'tint'")));
    EXPECT_THAT(get_error_message([&] { render_scene(make_wall(plain + ", params = { tint = [1, 2] }")); }),
                HasSubstr("3 numbers"));

    const std::vector<render::Parameter> parameters = prepare(make_wall(plain)).materials[0]->parameters;
    ASSERT_EQ(parameters.size(), 2);
    EXPECT_EQ(parameters[0].name, "tint");
    EXPECT_EQ(parameters[0].kind, ParameterType::color);
    EXPECT_EQ(parameters[0].value.as_floats(3), (std::vector{0.25F, 0.5F, 0.75F}));
}

TEST_F(UserEffects, BindsMatricesLightsAndTexturesOfDirect3D9Shader) {
    write_texture("green.png", {0, 1, 0, 1});
    const std::string d3d9_effect = write_effect("old.hlsl", R"(
        float4x4 g_mWorldViewProj;
        float4x4 Placement : WORLD;
        float3 LightPosition;
        float4 LightColor;
        texture Paint;
        sampler2D PaintSampler = sampler_state { Texture = <Paint>; };
        sampler2D Unset;
        struct Out { float4 clip : POSITION; float3 world : TEXCOORD5; float3 up : TEXCOORD1; float2 uv : TEXCOORD0; };
        Out VS(float4 p : POSITION, float3 b : BINORMAL, float2 uv : TEXCOORD0) {
            Out o;
            o.clip = mul(p, g_mWorldViewProj);
            o.world = mul(p, Placement).xyz;
            o.up = mul(b, (float3x3)Placement);
            o.uv = uv;
            return o;
        }
        float4 PS(float3 world : TEXCOORD5, float3 up : TEXCOORD1, float2 uv : TEXCOORD0) : COLOR {
            float green = tex2D(PaintSampler, uv).g * tex2D(Unset, uv).g * LightColor.g;
            return float4(distance(world, LightPosition), green + tex2D(PaintSampler, uv).r, up.y, 1);
        })");
    const Image image =
        render_scene(make_entity("quad", "position = [0.5, 0.5, 0]", d3d9_effect + ", maps = { Paint = 'green.png' }") +
                     "[[light]]\nposition = [9, 9, 9]\n[[light]]\nposition = [1, 0, 1]\nintensity = 0.5\n");
    const auto expected = [](int x, int y) {
        return x >= 32 && y < 32 ? vec3(glm::distance(get_wall_position(x, y), vec3(1, 0, 1)), 0.5, 1) : vec3(0);
    };
    EXPECT_LT(get_max_error(image, expected), 1e-3);
}

TEST_F(UserEffects, LibraryLightingMatchesStandardEffectInGlslAndHlsl) {
    const std::string body = R"(
        vec3 sum = relief_view.ambient + relief_environment_light(normal);
        ReliefLightList lights = relief_lights_at(position);
        for (int i = 0; i < lights.count; ++i) {
            ReliefLight light = relief_light_in(lights, i);
            ReliefIncoming incoming = relief_incoming(light, position);
            sum += incoming.color * saturate(dot(normal, incoming.direction)) * relief_cast_shadow(light, position, normal);
        })";
    const std::string library = "#include \"relief/library.h\"\n";
    const std::string glsl = write_effect("lit.frag", library +
                                                          "in vec3 position; in vec3 normal; out vec4 color;\n"
                                                          "void main() {" +
                                                          body + "color = vec4(sum, 1); }");
    const std::string hlsl = write_effect("lit.hlsl", library + R"(
        void VS(float3 p : POSITION, float3 n : NORMAL, int id : SV_InstanceID, out float4 clip : SV_Position,
                out float3 position : TEXCOORD0, out float3 normal : TEXCOORD1) {
            position = relief_world_position(relief_world_from_object(id), p);
            normal = relief_world_normal(relief_world_from_object(id), n);
            clip = relief_clip_from_world(position);
        }
        float4 PS(float3 position : TEXCOORD0, float3 normal : TEXCOORD1) : SV_Target {)" +
                                                          body + "return float4(sum, 1); }");
    write_texture("sky.exr", {0.1, 0.2, 0.3, 1});
    const auto render_with = [&](const std::string& material) {
        std::string scene = "ambient = 0.1\nenvironment = 'sky.exr'\n" + make_wall(material) +
                            make_entity("box", "position = [0, 0, 1]\nscale = 0.5", material) +
                            "[[light]]\ntype = 'directional'\ndirection = [1, 0, -2]\nshadows = true\n";
        for (int i = 0; i < 6; ++i)
            scene += std::format("[[light]]\nposition = [{}, 0.5, 0.3]\nrange = 0.6\n", 0.3 * i - 1);
        return render_scene(scene);
    };
    const Image standard = render_with("");
    EXPECT_LT(get_max_difference(render_with(glsl), standard), 1e-3);
    EXPECT_LT(get_max_difference(render_with(hlsl), standard), 1e-3);
}

TEST_F(UserEffects, RunsPassesInOrderAndRepeatsPerLightPass) {
    const std::string passes =
        write_effect("each.hlsl", "float3 LightColor; float4 PS() : SV_Target { return float4(VALUE, 1); }", R"(
        [[pass]]
        defines = { VALUE = "0.1, 0.1, 0.1" }
        [[pass]]
        per_light = true
        defines = { VALUE = "LightColor" }
        [[pass]]
        defines = { VALUE = "1, 1, 0.5" }
        state = { blend = "multiply" })");
    const std::string lights =
        "[[light]]\nposition = [0, 0, 1]\ncolor = [1, 0, 0]\n[[light]]\nposition = [0, 0, 2]\n"
        "color = [0, 0, 0.5]\n[[light]]\nposition = [0, 0, 9]\nrange = 1\n";
    EXPECT_THAT(render_center_pixel(make_wall(passes) + lights), is_rgb(1.1, 0.1, 0.3));
    EXPECT_THAT(render_center_pixel(make_wall(passes)), is_rgb(0.1, 0.1, 0.05));
}

TEST_F(UserEffects, AppliesRenderState) {
    const auto is_drawn = [&](const std::string& state, const std::string& transform, int x = 20) {
        const std::string occluder = make_entity("quad", "position = [0, 0, 1]\nscale = 0.2", "");
        return render_scene(occluder +
                            make_entity("quad", transform, write_effect("a.frag", tint_shader, "[state]\n" + state)))
                   .at(x, 30, 0) > 0;
    };
    EXPECT_TRUE(is_drawn("", "scale = [-1, 1, 1]"));
    EXPECT_FALSE(is_drawn("", "rotation = [0, 180, 0]"));
    EXPECT_TRUE(is_drawn("cull = 'none'", "rotation = [0, 180, 0]"));
    EXPECT_FALSE(is_drawn("front_face = 'cw'", ""));
    EXPECT_FALSE(is_drawn("wireframe = true", ""));
    EXPECT_FALSE(is_drawn("", "", 30));
    EXPECT_TRUE(is_drawn("depth_test = false", "", 30));
}

TEST_F(UserEffects, CubeMapDefaultsToSceneEnvironment) {
    write_texture("red.exr", {1, 0, 0, 1});
    write_texture("blue.exr", {0, 0, 1, 1});
    const std::string mirror =
        write_effect("cube.hlsl",
                     "TextureCube world; SamplerState any;\n"
                     "float4 PS(float3 n : NORMAL) : SV_Target { return world.Sample(any, n); }");
    EXPECT_THAT(render_center_pixel("environment = 'red.exr'\n" + make_wall(mirror)), is_rgb(1, 0, 0));
    EXPECT_THAT(render_center_pixel(make_wall(mirror + ", maps = { world = 'blue.exr' }")), is_rgb(0, 0, 1));
}

TEST_F(UserEffects, UsesFarEffectBeyondDistance) {
    const std::string material =
        "params = { shading = 'unlit' }, far = { distance = 6, " + write_effect("a.frag", tint_shader) + " }";
    const Image image = render_scene(make_entity("quad", "position = [-0.5, 0, 0]", material) +
                                     make_entity("quad", "position = [0.5, 0, -2]", material));
    EXPECT_THAT(get_pixel(image, 16, 32), is_rgb(1, 1, 1));
    EXPECT_THAT(get_pixel(image, 48, 32), is_rgb(0.25, 0.5, 0.75));
}

TEST_F(UserEffects, CullsAndInstancesTenThousandEntities) {
    std::string scene;
    for (int i = 0; i < 10000; ++i) {
        scene += std::format("[[entity]]\nmesh = 'box'\nposition = [{}, {}, 0]\nscale = 0.1\n", (i % 100 - 49.5) / 4,
                             (static_cast<int>(i / 100) - 49.5) / 4);
    }
    const Image image = render_scene("ambient = 1\n" + scene);
    ASSERT_EQ(get_draws().size(), 1);
    EXPECT_EQ(get_draws()[0].instance_count, 64);
    for (int i = 0; i < 64; ++i) EXPECT_EQ(image.at(4 + i % 8 * 8, 4 + i / 8 * 8, 0), 1);
}

TEST_F(UserEffects, ProbeReturnsPixelHistoryWithDebugValues) {
    const std::string include = "#include \"relief/debug.h\"\n";
    const std::string glsl =
        write_effect("a.frag", include + "out vec4 color; void main() {\ndebug(gl_FragCoord.xy); color = vec4(7); }");
    const std::string hlsl =
        write_effect("b.hlsl", include + "float4 PS() : SV_Target { debug(0.5); return 1; }", "[state]\nblend = 'add'");
    const PreparedScene scene = prepare(make_entity("quad", "position = [0, 0, -1]", "") + make_wall(glsl) +
                                        make_entity("quad", "position = [0, 0, 1]", hlsl));
    const std::vector<render::PixelEvent> events = get_shared_renderer().probe(scene, small_linear_options, {20, 41});
    ASSERT_EQ(events.size(), 2);
    EXPECT_EQ(events[0].instance, 1);
    ASSERT_EQ(events[0].debug.size(), 1);
    EXPECT_EQ(events[0].debug[0].line, 3);
    EXPECT_EQ(events[0].debug[0].component_count, 2);
    EXPECT_EQ(events[0].debug[0].value, vec4(20.5, 41.5, 0, 0));
    EXPECT_EQ(events[1].color.r, 8);
    ASSERT_EQ(events[1].debug.size(), 1);
    EXPECT_EQ(events[1].debug[0].value.x, 0.5);
}

TEST_F(UserEffects, ReloadSharesUnchangedResourcesWithoutLeaksAndSurvivesErrors) {
    const auto prepare_scene = [&](int iteration, const std::string& shader) {
        write_texture("changing.png", vec4(iteration / 10.0F));
        return prepare(
            make_wall(write_effect("a.frag", shader)) +
            make_entity("box", "position = [9, 0, 0]", "maps = { color = 'same.png', emission = 'changing.png' }"));
    };
    write_texture("same.png", vec4(1));
    PreparedScene scene = prepare_scene(0, tint_shader);
    const Image first = get_shared_renderer().render(scene, small_linear_options);
    const std::size_t object_count = get_shared_renderer().get_device().get_live_objects().size();
    for (int iteration = 1; iteration < 5; ++iteration) {
        EXPECT_THAT(get_error_message([&] { prepare_scene(iteration, "\nnonsense"); }), HasSubstr("a.frag:"));
        EXPECT_EQ(get_shared_renderer().render(scene, small_linear_options), first);
        const PreparedScene next = prepare_scene(iteration, tint_shader + std::string(iteration, '\n'));
        EXPECT_EQ(next.materials[1]->maps.at("color"), scene.materials[1]->maps.at("color"));
        EXPECT_NE(next.materials[1]->maps.at("emission"), scene.materials[1]->maps.at("emission"));
        scene = next;
    }
    get_shared_renderer().render(scene, small_linear_options);
    EXPECT_EQ(get_shared_renderer().get_device().get_live_objects().size(), object_count);
    EXPECT_TRUE(scene.shader_files.contains(directory / "a.frag"));
}

using RenderCommand = RenderFixture;

TEST_F(RenderCommand, WritesEachDebugViewInItsFormat) {
    const std::string scene = directory.write(
        "a.scene.toml", "ambient = 0.25\nbackground = 0.5\n" + front_camera + make_entity("quad", "", ""));
    const auto render_to_file = [&](const std::string& show, const std::string& name) {
        const ProcessResult result =
            run_relief({"render", scene, "-o", directory / name, "--size", "64x64", "--show", show, "--json"});
        EXPECT_THAT(result.out, HasSubstr("\"frame_ms\":")) << result.err;
        return read_image(directory / name);
    };
    const Image color = render_to_file("color", "color.png");
    EXPECT_EQ(color.component_type, ComponentType::u8);
    EXPECT_NEAR(color.at(32, 32, 0), srgb_from_linear(0.25), 0.003);
    EXPECT_NEAR(color.at(0, 0, 0), srgb_from_linear(0.5), 0.003);
    const Image linear = render_to_file("linear", "linear.png");
    EXPECT_EQ(linear.component_type, ComponentType::u16);
    EXPECT_NEAR(linear.at(32, 32, 0), 0.25, 2e-5);
    EXPECT_EQ(linear.at(0, 0, 0), 0);
    EXPECT_THAT(get_pixel(render_to_file("uv", "uv.exr"), 16, 47), is_rgb(0.5 / 32, 31.5 / 32, 1, 1e-6));
    EXPECT_NEAR(render_to_file("depth", "depth.exr").at(32, 32, 0), 5, 1e-4);
}

TEST_F(RenderCommand, ErrorsPrintOneLineAndWriteNoFile) {
    write_texture("normal.png", {0.5, 0.5, 1, 1});
    const std::string original_bytes = read_file(directory / "normal.png");
    const std::string output_path = directory / "out.png";
    expect_error(run_relief({"render", directory / "normal.png", "-o", directory / "normal.png"}), "normal.png", "");
    EXPECT_EQ(read_file(directory / "normal.png"), original_bytes);
    expect_error(run_relief({"render", directory / "absent.scene.toml", "-o", output_path}), "absent.scene.toml", "");
    expect_error(run_relief({"render", "box", "-o", output_path, "--size", "99999x9"}), "99999 x 9",
                 "supports 1 x 1 to");
    const RunOptions no_driver{
        .environment = {"VK_ICD_FILENAMES=" + (directory / "none.json").string(), "RELIEF_VALIDATE=0"}};
    expect_error(run_relief({"render", "box", "-o", output_path}, no_driver), "no Vulkan 1.3 driver",
                 "mesa-vulkan-drivers");
    if (get_shared_renderer().get_device().get_info().is_software) {
        expect_error(run_relief({"render", "box", "-o", output_path, "--size", "16384x16384"}), "texture",
                     "out of GPU memory");
    }
    EXPECT_EQ(run_relief({"render", "box", "-o", output_path, "--size", "64"}).exit_code, 2);
    EXPECT_FALSE(std::filesystem::exists(output_path));
}

TEST_F(RenderCommand, RendersDemoWithoutInputFiles) {
    const ProcessResult result =
        run_relief({"demo"}, {.working_directory = directory.path(), .environment = {"DISPLAY=", "WAYLAND_DISPLAY="}});
    ASSERT_EQ(result.exit_code, 0) << result.err;
    const Image image = read_image(directory / "demo.png");
    std::array<int, 2> dark_pixel_counts{};
    for (int y = 0; y < image.height; y += 4) {
        for (int x = 0; x < image.width; x += 4)
            dark_pixel_counts[2 * x / image.width] += image.at(x, y, 1) < 0.2F ? 1 : 0;
    }
    EXPECT_GT(dark_pixel_counts[1], 2 * dark_pixel_counts[0]);
    EXPECT_LT(dark_pixel_counts[1], image.width * image.height / 16 / 8);
}

}  // namespace
}  // namespace relief::test

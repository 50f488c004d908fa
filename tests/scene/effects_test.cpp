// Renders custom shaders, the examples and the manual's files, and compares the pixels with analytic values.
#include <algorithm>
#include <format>

#include <glm/geometric.hpp>

#include "material/edit_toml.hpp"
#include "pipeline/build/build.hpp"
#include "render/effect_compiler.hpp"
#include "scene/project.hpp"
#include "shader/shader_compiler.hpp"
#include "support/rendering.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;
using glm::vec3;
using Floats = std::vector<float>;

testing::Matcher<vec3> is_near(vec3 expected, float tolerance = 0.004F) {
    return testing::AllOf(testing::Field("r", &vec3::x, testing::FloatNear(expected.x, tolerance)),
                          testing::Field("g", &vec3::y, testing::FloatNear(expected.y, tolerance)),
                          testing::Field("b", &vec3::z, testing::FloatNear(expected.z, tolerance)));
}

vec3 decode_srgb(int r, int g, int b) {
    return {linear_from_srgb(r / 255.0F), linear_from_srgb(g / 255.0F), linear_from_srgb(b / 255.0F)};
}

/// The quadrant colors of the examples' label texture: top left, top right, bottom left, bottom right.
const std::array quadrants{decode_srgb(230, 60, 50), decode_srgb(70, 190, 80), decode_srgb(60, 110, 230),
                           decode_srgb(240, 220, 90)};

/// The unit direction to the examples' light.
const vec3 to_light = vec3(2, 3, 6) / 7.0F;

class CustomEffects : public ProjectTest {
protected:
    /// Renders a quad that fills the viewport.
    Image draw(const std::string& material, const std::string& scene_settings = "") {
        return render_scene_text(directory,
                                 std::format("camera = {{ ortho = 1 }}\n{}\n[[entity]]\nmesh = 'quad'\nmaterial = {}",
                                             scene_settings, material));
    }

    vec3 draw_center_pixel(const std::string& material, const std::string& scene_settings = "") {
        return get_pixel(draw(material, scene_settings), 32, 32);
    }

    /// Writes each code block of the manual that starts with a file name, and the maps and model that they reference.
    std::vector<fs::path> write_manual_files() {
        std::vector<fs::path> files;
        for (const char* page : {"docs/scenes.md", "docs/effects.md", "docs/building.md"}) {
            const std::string text = read_file(get_source_path(page));
            for (const std::string fence : {"```toml\n# ", "```hlsl\n// "}) {
                for (std::size_t offset = text.find(fence); offset != std::string::npos;
                     offset = text.find(fence, offset + 1)) {
                    const std::size_t name = offset + fence.size();
                    const std::size_t body = text.find('\n', name);
                    files.push_back(
                        write(text.substr(name, body - name), text.substr(body, text.find("```", body) - body)));
                }
            }
        }
        write_color("brick.png", {200, 100, 50});
        write_color("textures/a/b.png", {1, 2, 3});
        write_sine_heights("brick_height.png");
        write_normals("brick_normal.png", NormalMapConvention::opengl);
        write_model("house", "Roof", "Wall");
        return files;
    }

    /// Copies the examples to the temporary directory, and returns the path of the copy of `scene`.
    fs::path copy_example(const char* scene) {
        fs::copy(get_source_path("examples"), directory / "examples",
                 fs::copy_options::recursive | fs::copy_options::skip_existing);
        return directory / "examples" / scene;
    }

    static void set_camera(const fs::path& scene, vec3 from, vec3 target, float height) {
        save_edits(scene, {{"camera.position", Floats{from.x, from.y, from.z}},
                           {"camera.look_at", Floats{target.x, target.y, target.z}},
                           {"camera.ortho", Floats{height}}});
    }
};

TEST_F(CustomEffects, EveryManualFileRendersOrBuilds) {
    const std::vector<fs::path> files = write_manual_files();
    EXPECT_GE(files.size(), 13U);
    ASSERT_THAT(build_assets(directory / "assets.toml", {.effect_compiler = render::make_effect_compiler()}).errors,
                testing::IsEmpty());
    for (const fs::path& file : files) {
        if (file.extension() != ".toml" || file.filename() == "assets.toml") continue;
        const Image image = render_file(file);
        EXPECT_GT(get_max_difference(image, Image(image.width, image.height, image.channels, image.component_type)),
                  0.1F)
            << file;
        if (!file.string().ends_with(".scene.toml")) continue;
        EXPECT_EQ(get_max_difference(image, render_file(directory / "built" / file.filename())), 0) << file;
    }
}

TEST_F(CustomEffects, ManualShadersMatchExpectedColors) {
    write_manual_files();
    EXPECT_THAT(draw_center_pixel("{ effect = 'dim.effect.toml' }"), is_near(vec3(0.5F)));

    const std::string lights =
        "ambient = [0.1, 0.2, 0.3]\nlight = [{ position = [1, 1, 1], color = [1, 0, 1] },"
        "{ type = 'directional', direction = [2, 3, -6], intensity = 0.5 }]";
    const Image standard =
        draw("{ maps = { color = 'brick.png', normal = 'brick_normal.png' }, params.method = 'normal' }", lights);
    EXPECT_LT(get_max_difference(draw("'bumpy.material.toml'", lights), standard), 0.004F);
}

TEST_F(CustomEffects, TracerLibraryMatchesStandardEffectInHlslAndGlsl) {
    write_manual_files();
    fs::copy(get_source_path("examples/textured-box/label.png"), directory / "label.png");
    write("deep.frag", R"(#include "relief/library.h"
        uniform float depth;
        uniform sampler2D color_map, cone_map;
        #define RELIEF_SAMPLE(uv, level) textureLod(cone_map, uv, level).rg
        #include "relief/surface.h"
        in vec3 position, normal, texcoord2, texcoord3;
        in vec2 uv;
        out vec4 result;
        void main() {
            ReliefMap map = relief_map(textureSize(cone_map, 0), textureQueryLevels(cone_map), depth, RELIEF_CONE);
            ReliefSurface hit = relief_surface(map, relief_frame(map, texcoord2, texcoord3, normal), uv, dFdx(uv),
                                               dFdy(uv), -relief_to_eye(position));
            result = textureGrad(color_map, hit.uv, hit.uv_dx, hit.uv_dy);
        })");
    write("glsl.effect.toml", "fragment = 'deep.frag'\nmaps.cone = {}");
    const auto render_oblique = [&](const std::string& material_settings) {
        return render_scene_text(
            directory,
            "camera.position = [1, 0.3, 0.8]\n[[entity]]\nmesh = 'quad'\n[entity.material]\n"
            "maps = { color = { file = 'label.png', filter = 'linear' }, height = 'brick_height.png' "
            "}\nparams.depth = 0.2\n" +
                material_settings);
    };
    const Image standard = render_oblique("params.shading = 'unlit'");
    EXPECT_LT(get_max_difference(render_oblique("effect = 'deep.effect.toml'"), standard), 0.02F);
    EXPECT_LT(get_max_difference(render_oblique("effect = 'glsl.effect.toml'"), standard), 0.02F);
    EXPECT_GT(get_max_difference(render_oblique("params.shading = 'unlit'\nparams.method = 'flat'"), standard), 0.3F);
}

TEST_F(CustomEffects, ParameterPrecedenceIsMaterialThenEffectThenShader) {
    write("p.hlsl", R"(float a = 0.1, b = 0.2, c = 0.3; float unused; int steps; bool on; float2 pairs[2];
        struct Sun { float3 color; }; Sun sun;
        float4 main() : COLOR { return on ? float4(sun.color * pairs[1].x * steps, 1) : float4(a, b, c * GAIN, 1); })");
    write("p.effect.toml", "fragment = 'p.hlsl'\ndefines.GAIN = 1\nparams = { a = 0.4, b = 0.5 }");
    EXPECT_THAT(draw_center_pixel("{ effect = 'p.effect.toml', params = { a = 0.9, unused = 1 }, defines.GAIN = 2 }"),
                is_near({0.9F, 0.5F, 0.6F}));
    EXPECT_THAT(draw_center_pixel("{ effect = 'p.effect.toml', params = { on = true, steps = 2, sun.color = '#00ffff', "
                                  "pairs = [[1, 2], [0.25, 4]] } }"),
                is_near({0, 0.5F, 0.5F}));
    EXPECT_THAT(get_error_message([&] { draw("{ effect = 'p.effect.toml', params.step = 1 }"); }),
                HasSubstr(".toml:5: unknown parameter 'step'; did you mean 'steps'?"));
    write("p.hlsl", "\n\nfloat4 main() : COLOR { return tint; }");
    EXPECT_THAT(get_error_message([&] { draw("{ effect = 'p.effect.toml' }"); }),
                AllOf(HasSubstr("p.hlsl:3"), HasSubstr("tint")));
}

TEST_F(CustomEffects, PassesArraysAndMatricesBetweenStages) {
    write("v.fx", R"(float4x4 WorldViewProjection;
        struct Out { float4 clip : POSITION; float parts[2] : TEXCOORD0; float3x3 frame : TEXCOORD2; };
        Out VS(float4 position : POSITION) {
            Out result = (Out)0;
            result.clip = mul(position, WorldViewProjection);
            result.parts[0] = 0.25;
            result.parts[1] = 0.5;
            result.frame[1].z = 0.75;
            return result;
        }
        half4 Whole(Out input) : COLOR0 { return half4(input.parts[0], input.parts[1], input.frame[1].z, 1); }
        float4 Part(float second : TEXCOORD1, float2 pixel : VPOS, float side : VFACE) : COLOR {
            return float4(second, pixel.x / 64, side, 1);
        }
        float4 Twice(float a : TEXCOORD0, float b : TEXCOORD) : COLOR { return a + b; })");
    const auto draw_with_entry_point = [&](const std::string& entry) {
        write("v.effect.toml",
              "vertex = { file = 'v.fx', entry = 'VS' }\nfragment.file = 'v.fx'\nfragment.entry = " + entry);
        return draw_center_pixel("{ effect = 'v.effect.toml' }");
    };
    EXPECT_THAT(draw_with_entry_point("'Whole'"), is_near({0.25F, 0.5F, 0.75F}));
    EXPECT_THAT(draw_with_entry_point("'Part'"), is_near({0.5F, 0.5F, 1}, 0.01F));
    EXPECT_THAT(get_error_message([&] { draw_with_entry_point("'Twice'"); }), HasSubstr("both read TEXCOORD"));
}

TEST_F(CustomEffects, RejectsShadersThatAreMalformedOrExceedLimits) {
    const auto get_compile_error = [&](const std::string& text) {
        return get_error_message([&] { compile_shader({write("a.hlsl", text)}); });
    };
    for (const std::string array : {"float4 a[4097]", "float4 a[268435456]", "struct S { float b; }; S a[100000000]"})
        EXPECT_THAT(get_compile_error(array + "; float4 main() : COLOR { return 1; }"), HasSubstr("64 KiB"));
    EXPECT_THAT(get_compile_error("Texture2D a[100000]; float4 main() : COLOR { return 1; }"),
                HasSubstr("1 to 16 elements"));
    write("a.frag", "layout(constant_id = 0) const int n = 2; uniform B { vec4 a[n * 2]; }; void main() {}");
    EXPECT_THAT(get_error_message([&] { compile_shader({directory / "a.frag"}); }),
                HasSubstr("specialization constant"));
    EXPECT_THAT(get_compile_error("float4 main() : COLOR { return " + std::string(100000, '(')),
                HasSubstr("bracket nesting depth exceeds the maximum of 128"));
    EXPECT_THAT(get_compile_error("float a,, b;"), HasSubstr("a.hlsl:1"));
    for (int i = 0; i < 70; ++i) write(std::format("{}.h", i), std::format("#include \"{}.h\"", i + 1));
    EXPECT_THAT(get_compile_error("#include \"0.h\""), HasSubstr("63.h:1: include depth exceeds the maximum of 64"));
}

TEST_F(CustomEffects, CompilesSourceWithNonBreakingSpaces) {
    write("w.hlsl", "float4\u00A0main() : COLOR {\r\n\u00A0 return\u00A00.25; }");
    write("w.effect.toml", "fragment = 'w.hlsl'");
    EXPECT_THAT(draw_center_pixel("{ effect = 'w.effect.toml' }"), is_near(vec3(0.25F)));
}

TEST_F(CustomEffects, RemainderFollowsHlslSemantics) {
    write("r.hlsl",
          "float x = -1; float4 main() : COLOR { return -float4(fmod(x, 3), x % 3, fmod(-1.0, 3.0), -1) / 4; }");
    write("r.effect.toml", "fragment = 'r.hlsl'");
    EXPECT_THAT(draw_center_pixel("{ effect = 'r.effect.toml' }"), is_near(vec3(0.25F)));
}

TEST_F(CustomEffects, BindsSpirvResourcesByName) {
    write("s.frag", "uniform vec3 tint; in vec2 uv; out vec4 result; void main() { result = vec4(tint * uv.x, 1); }");
    const std::vector<std::uint32_t> words = compile_shader({directory / "s.frag"}).spirv;
    write("s.spv", {reinterpret_cast<const char*>(words.data()), 4 * words.size()});
    write("s.effect.toml", "fragment = 's.spv'");
    EXPECT_THAT(draw_center_pixel("{ effect = 's.effect.toml', params.tint = [1, 0, 2] }"),
                is_near(vec3(1, 0, 2) * (32.5F / 64)));
}

TEST_F(CustomEffects, AppliesDeclaredColorSpaceFilterAndAddressMode) {
    Image two_texels(2, 1, 1);
    two_texels.bytes = {128, 255};
    write_image(directory / "two.png", two_texels);
    write("t.hlsl", R"(float u; sampler2D image_map; samplerCUBE sky;
        float4 main() : COLOR { return float4(tex2D(image_map, float2(u, 0.5)).r, texCUBE(sky, float3(0, 1, 0)).gb, 1); })");
    const auto sample_texture = [&](float u, const std::string& effect, const std::string& map = "") {
        write("t.effect.toml", "fragment = 't.hlsl'\n" + effect);
        return draw_center_pixel(
            std::format("{{ effect = 't.effect.toml', params.u = {}, maps.image_map = {{ file = 'two.png'{} }} }}", u,
                        map),
            "environment = 'sky.png'");
    };
    write_color("sky.png", {0, 255, 128});
    const float gray = linear_from_srgb(128 / 255.0F);
    EXPECT_THAT(sample_texture(1.25F, ""), is_near({gray, 1, gray}));
    EXPECT_NEAR(sample_texture(0.25F, "maps.image_map.kind = 'data'").r, 0.502F, 0.004F);
    EXPECT_NEAR(sample_texture(0.45F, "state.filter = 'nearest'").r, gray, 0.004F);
    EXPECT_NEAR(sample_texture(1.25F, "state.address = 'clamp'").r, 1, 0.004F);
    EXPECT_NEAR(sample_texture(1.25F, "state.address = 'clamp'", ", address = 'border'").r, 0, 0.004F);
}

TEST_F(CustomEffects, AppliesEachRenderState) {
    write("c.frag", "out vec4 result; void main() { result = vec4(0.8, 0.4, 0, 0.25); }");
    const auto draw_over_gray = [&](const std::string& state) {
        write("c.effect.toml", "fragment = 'c.frag'\n[state]\n" + state);
        return get_pixel(draw("{ effect = 'c.effect.toml' }",
                              "[[entity]]\nmesh = 'quad'\nposition = [0, 0, -1]\n"
                              "material.params = { shading = 'unlit', color = 0.5 }"),
                         20, 32);
    };
    const vec3 source_color(0.8F, 0.4F, 0);
    const vec3 gray(0.5F);
    const std::vector<std::pair<std::string, vec3>> cases{
        {"", source_color},
        {"cull = 'front'", gray},
        {"front_face = 'cw'", gray},
        {"front_face = 'cw'\ncull = 'none'", source_color},
        {"depth_test = 'greater'\ndepth_write = false", gray},
        {"wireframe = true", gray},
        {"blend = 'alpha'", source_color * 0.25F + gray * 0.75F},
        {"blend = 'premultiplied'", source_color + gray * 0.75F},
        {"blend = 'add'", source_color + gray},
        {"blend = 'multiply'", source_color * gray},
    };
    for (const auto& [state, expected] : cases) EXPECT_THAT(draw_over_gray(state), is_near(expected)) << state;
}

TEST_F(CustomEffects, StarterEffectMatchesInHlslAndGlslAndNeverOverwrites) {
    const RunOptions run_options{.working_directory = directory.path()};
    ASSERT_EQ(run_relief({"new", "effect", "my \"toon\""}, run_options).exit_code, 0);
    ASSERT_EQ(run_relief({"new", "effect", "fx/starter", "--language", "glsl"}, run_options).exit_code, 0);
    const Image image = render_file(directory / "my \"toon\".scene.toml");
    EXPECT_LT(get_max_difference(image, render_file(directory / "fx/starter.scene.toml")), 0.004F);
    EXPECT_THAT(
        draw_center_pixel("{ effect = 'fx/starter.effect.toml', params = { specular = 0, color = [1, 0.5, 0] } }",
                          "light = { type = 'directional', direction = [0, -3, -4] }"),
        is_near({0.8F, 0.4F, 0}));
    expect_error(run_relief({"new", "effect", "fx/starter"}, run_options), "starter.effect.toml", "already exists");
    EXPECT_FALSE(fs::exists(directory / "fx/starter.hlsl"));
}

TEST_F(CustomEffects, TexturedBoxFacesAreUprightAndLambertian) {
    const fs::path scene = copy_example("textured-box/boxes.scene.toml");
    save_edits(scene,
               {{"entity[0].rotation", Floats(3)}, {"entity[1].rotation", Floats(3)}, {"camera.near", Floats{0.01F}}});
    for (const bool soft : {false, true}) {
        for (const vec3 face_normal :
             {vec3(0, 0, 1), vec3(0, 0, -1), vec3(1, 0, 0), vec3(-1, 0, 0), vec3(0, 1, 0), vec3(0, -1, 0)}) {
            const vec3 box_center(soft ? 0.9F : -0.9F, 0, 0);
            const vec3 up = face_normal.y == 0 ? vec3(0, 1, 0) : vec3(0, 0, -face_normal.y);
            const vec3 right = glm::cross(up, face_normal);
            const vec3 light = to_light.x * right + to_light.y * up + to_light.z * face_normal;
            set_camera(scene, box_center + face_normal, box_center, 1);
            save_edits(scene, {{"light[0].direction", Floats{-light.x, -light.y, -light.z}}});
            const Image image = render_file(scene);
            for (int quadrant = 0; quadrant < 4; ++quadrant) {
                const glm::ivec2 pixel(quadrant % 2 == 0 ? 12 : 52, quadrant < 2 ? 12 : 52);
                const vec3 local_position((pixel.x + 0.5F) / 64 - 0.5F, 0.5F - (pixel.y + 0.5F) / 64, 0.5F);
                const vec3 normal = soft ? glm::normalize(local_position) : vec3(0, 0, 1);
                EXPECT_THAT(get_pixel(image, pixel.x, pixel.y),
                            is_near(quadrants[quadrant] * glm::dot(normal, to_light)))
                    << soft << face_normal.x << face_normal.y << face_normal.z << quadrant;
            }
        }
    }
}

TEST_F(CustomEffects, ThreeBoxesMatchExpectedColorsForEachLight) {
    const fs::path scene = copy_example("three-boxes/boxes.scene.toml");
    set_camera(scene, {0, 0, 10}, vec3(0), 8);
    for (const auto& [color, intensity] : {std::pair("#ffffff", 1.0F), {"#00ffff", 1.0F}, {"#ffffff", 0.5F}}) {
        save_edits(scene, {{"light[0].color", color}, {"light[0].intensity", Floats{intensity}}});
        const vec3 light = vec3(Param{color}.as_color()) * intensity * to_light.z;
        const Image image = render_file(scene);
        // Each front face is 16 pixels wide. The sample points are 3.5 pixels from its top left corner.
        const vec3 mesh_color(3.5F / 16, 12.5F / 16, 1);
        EXPECT_THAT(get_pixel(image, 3, 27), is_near(quadrants[0] * light));
        EXPECT_THAT(get_pixel(image, 27, 27), is_near(mesh_color * light));
        EXPECT_THAT(get_pixel(image, 51, 27), is_near((quadrants[0] + mesh_color) / 2.0F * light));
    }
}

TEST_F(CustomEffects, ThreeBoxesOcclusionIsIndependentOfEntityOrder) {
    const fs::path scene = copy_example("three-boxes/boxes.scene.toml");
    set_camera(scene, {10, 0, 2.2F}, {0, 0, 2.2F}, 8);
    save_edits(scene, {{"light[0].direction", Floats{-1, 0, 0}}});
    const std::string text = read_file(scene);
    std::array<std::size_t, 3> starts{text.find("[[entity]]")};
    for (const int i : {1, 2}) starts[i] = text.find("[[entity]]", starts[i - 1] + 1);
    const std::string head = text.substr(0, starts[0]);
    do {
        std::string shuffled = head;
        for (const std::size_t offset : starts)
            shuffled += text.substr(offset, text.find("[[entity]]", offset + 1) - offset);
        write(scene, shuffled);
        // At z = 2.39 the blended box occludes the textured box, which is visible at z = 1.39.
        const Image image = render_file(scene);
        const vec3 mesh_color(1, 12.5F / 16, 0.3875F / 2);
        EXPECT_THAT(get_pixel(image, 30, 27), is_near((quadrants[1] + mesh_color) / 2.0F));
        EXPECT_THAT(get_pixel(image, 38, 27), is_near(quadrants[1]));
    } while (std::ranges::next_permutation(starts).found);
}

TEST_F(CustomEffects, FastVariantMatchesStandardEffectOnlyForDistantLights) {
    const fs::path lane_scene = copy_example("fast-far/lane.scene.toml");
    const auto compute_difference = [&](const std::string& lights) {
        const auto render_material = [&](const std::string& material_settings) {
            write("examples/fast-far/m.toml",
                  "maps = { color = 'bricks_color.png', normal = 'bricks_normal.png', "
                  "height = 'bricks_height.png' }\nparams.depth = 0.03\n" +
                      material_settings);
            return render_scene_text(directory,
                                     lights +
                                         "\ncamera = { position = [2, 1, 3], ortho = 0.5 }\n"
                                         "entity = { mesh = 'quad', material = 'examples/fast-far/m.toml' }",
                                     {.width = 256, .height = 256, .show = render::DebugView::linear, .samples = 1});
        };
        return get_max_difference(render_material("effect = 'fast.effect.toml'"),
                                  render_material("params.method = 'offset'\nparams.shading = 'blinn-phong'"));
    };
    EXPECT_LT(
        compute_difference(
            "light = [{ position = [50, 0, 99], color = [1, 0, 0] }, { position = [0, 50, 99], color = [0, 1, 0] },"
            "{ type = 'directional', direction = [1, 1, -1], color = [0, 0, 1] }]"),
        0.02F);
    EXPECT_GT(compute_difference("light = { position = [0, 0, 0.1], attenuation = [1, 0, 20] }"), 0.3F);

    render::Frame frame;
    render_file(lane_scene, small_linear_options, &frame);
    std::map<std::string, int> instance_counts;
    for (const render::PassRecord& pass : frame.passes) {
        for (const render::DrawRecord& draw_record : pass.draws)
            instance_counts[fs::path(draw_record.material).filename()] += draw_record.instance_count;
    }
    EXPECT_EQ(instance_counts["bricks.material.toml"], 6);
    EXPECT_EQ(instance_counts["bricks.material.toml, far"], 12);
}

}  // namespace
}  // namespace relief::test

// Tests `relief inspect`: its JSON against analytic results, and its page in a browser.
#include <nlohmann/json.hpp>

#include "apps/inspect/texel_reader.hpp"
#include "base/files.hpp"
#include "support/render_fixture.hpp"

namespace relief::test {
namespace {
using nlohmann::json;

class Inspect : public RenderFixture {
protected:
    json run_inspect(const std::string& scene, std::vector<std::string> arguments = {},
                     const std::string& name = "a.scene.toml") {
        directory.write(name, scene);
        arguments.insert(arguments.begin(), {"inspect", name, "-o", "out", "--size", "64x64"});
        result = run_relief(arguments, {directory.path()});
        EXPECT_EQ(result.exit_code, 0) << result.err;
        return json::parse(read_file(directory / "out/frame.json"));
    }

    /// A flat floor at height 0.25 (two corner texels extend the map's range to [0, 1]), viewed at 45 degrees.
    std::string make_floor_scene(const std::string& extra_toml = "") {
        write_texture("floor.exr", 64, 64, [](float u, float v) {
            return glm::vec4(glm::vec3(v > 0.02F || u > 0.04F ? 0.25F : u < 0.02F ? 0 : 1), 1);
        });
        write_texture("ramp.png", 8, 4, [](float u, float v) {
            return glm::vec4(std::floor(8 * u) * 30 / 255, std::floor(4 * v) * 60 / 255, 1, u < 0.5F ? 0 : 1);
        });
        return "camera = { position = [-3, 0, 3], look_at = [0, 0, 0], ortho = 0.5 }\n" + head_light +
               make_entity("quad", extra_toml,
                           "maps = { height = 'floor.exr', color = 'ramp.png' }, params = { depth = 0.2 }");
    }

    ProcessResult result;
};

TEST_F(Inspect, ReportsPixelDrawsDebugValuesAndNaNs) {
    directory.write("own.effect.toml", "fragment = { file = 'own.frag' }\n[state]\nblend = 'add'\ncull = 'none'\n");
    directory.write("own.frag",
                    "#include \"relief/library.h\"\nuniform float gain = 1.0;\nin vec2 uv;\nout vec4 color;\n"
                    "void main() {\n    debug(uv);\n    debug(gain * 2.0);\n"
                    "    color = vec4(gain, sqrt(uv.x - 0.25), 0.0, 1.0);\n}\n");
    const json frame_json = run_inspect(
        front_camera + make_wall("params = { shading = 'unlit', color = [0, 0, 0.5] }") +
            make_entity("quad", "scale = 2\nposition = [0, 0, 1]", "effect = 'own.effect.toml', params = { gain = 3 }"),
        {"--pixel", "47,15", "--pixel", "3,4", "--samples", "1"});
    EXPECT_EQ(frame_json["nan_pixels"], 16 * 64);
    const json& draws = frame_json["pixels"][0]["draws"];
    ASSERT_EQ(draws.size(), 2);
    EXPECT_EQ(draws[0]["output"]["color"][2], 0.5);
    EXPECT_EQ(draws[1]["output"]["color"][0], 3);
    EXPECT_NEAR(draws[1]["output"]["color"][1], std::sqrt(47.5 / 64 - 0.25), 1e-5);
    EXPECT_NEAR(draws[0]["output"]["distance"], 5, 1e-4);
    EXPECT_NEAR(draws[0]["output"]["position"][1], get_wall_position(47, 15).y, 1e-4);
    EXPECT_EQ(draws[1]["state"]["blend"], "add");
    EXPECT_EQ(draws[1]["parameters"]["gain"], 3);
    EXPECT_EQ(draws[1]["debug"][0]["at"], "line 6");
    EXPECT_NEAR(draws[1]["debug"][0]["value"][1], 15.5 / 64, 1e-5);
    EXPECT_EQ(draws[1]["debug"][1]["value"], 6);
    EXPECT_EQ(frame_json["pixels"][1]["draws"][1]["output"]["color"][1], "NaN");
    EXPECT_THAT(result.err, AllOf(HasSubstr("Pixel 47,15"), HasSubstr("line 7"), HasSubstr("NaN")));

    EXPECT_EQ(frame_json["passes"][0]["draws"].size(), 2);
    EXPECT_GT(frame_json["passes"][0]["ms"], 0);
    EXPECT_GT(frame_json["memory_bytes"], 64 * 64 * 16);
}

TEST_F(Inspect, PlotsRayAndDisplaysPageInBrowser) {
    const std::string name = "<img src=x onerror=alert(1)>.scene.toml";
    const json frame_json = run_inspect(make_floor_scene("name = '</script><b>wall'"), {}, name);
    const json& draw = frame_json["pixels"][0]["draws"][0];
    const json& ray = draw["ray"];
    EXPECT_NEAR(ray["hit_height"], 0.25, 1e-3);
    EXPECT_NEAR(ray["hit_uv"][0].get<double>() - ray["entry_uv"][0].get<double>(), 0.75 * 0.2, 1e-3);
    EXPECT_LT(ray["error_texels"], 0.01);
    std::map<std::string, json> series;
    for (const json& entry : draw["plot"]["series"]) series[entry["name"]] = entry["paths"];
    EXPECT_NEAR(series["hit"][0][0][0], 0.75 * 0.2 * 64, 0.05);
    EXPECT_NEAR(series["surface"][0][100][1], 0.25, 1e-3);
    EXPECT_NEAR(series["cones"][0][0][1], 0.25, 1e-3);
    EXPECT_EQ(series["samples"][0].size() + series["cells solved"].size(), ray["fetches"]);

    const ProcessResult browser_result =
        run_program({"node", get_source_path("tests/viewer/inspector_page.js"), directory / "out", name});
    EXPECT_EQ(browser_result.exit_code, 0) << browser_result.err;
}

TEST_F(Inspect, RespectsTextureBudgetAndRejectsInvalidPixels) {
    run_inspect(make_floor_scene(), {"--texture-memory", "0"});
    EXPECT_THAT(result.err, HasSubstr("omits the"));
    EXPECT_THAT(read_file(directory / "out/index.html"), testing::Not(HasSubstr("id=\"texels-")));
    const auto run_with_pixel = [&](const std::string& pixel) {
        return run_relief({"inspect", "box", "-o", "rejected", "--size", "8x8", "--pixel", pixel}, {directory.path()});
    };
    expect_error(run_with_pixel("8,0"), "8,0", "outside");
    EXPECT_EQ(run_with_pixel("3").exit_code, 2);
    EXPECT_EQ(run_with_pixel("a,b").exit_code, 2);
    EXPECT_FALSE(std::filesystem::exists(directory / "rejected"));
}

TEST(TexelReader, ReadsBackStoredValues) {
    const gpu::Device& device = get_shared_renderer().get_device();
    gpu::CommandList commands(device);
    inspect::TexelReader reader(device);
    for (const gpu::TextureOptions& options :
         {gpu::TextureOptions{"color", 16, 16, VK_FORMAT_R8G8B8A8_SRGB, 2},
          {"cube", 8, 8, VK_FORMAT_R16G16_UNORM, 2, 6, TextureType::cube},
          {"uint", 4, 4, VK_FORMAT_R32_UINT, 2, 2, TextureType::texture_2d_array},
          {"array", 10, 6, VK_FORMAT_R8_UNORM, 2, 3, TextureType::texture_2d_array}}) {
        const gpu::Texture texture(device, options);
        const std::size_t slice_bytes = gpu::get_texel_size(options.format) * options.width * options.height / 4;
        std::vector<std::uint8_t> bytes(slice_bytes * options.layer_count);
        for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = i * 37 + i / 256;
        commands.upload(texture, gpu::as_bytes(bytes), 1);
        commands.submit_and_wait();
        for (int index = 0; index < options.layer_count; ++index) {
            EXPECT_THAT(reader.read_image({texture, 1, index}).bytes,
                        testing::ElementsAreArray(&bytes[index * slice_bytes], slice_bytes))
                << options.name << index;
        }
    }
}

}  // namespace
}  // namespace relief::test

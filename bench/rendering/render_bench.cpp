// Frame times at 1920 × 1080 with one sample, from the start of command recording to the end of execution.
#include <algorithm>
#include <format>
#include <numbers>
#include <print>
#include <random>

#include "apps/demo/stone.hpp"
#include "base/platform/platform.hpp"
#include "bench.hpp"
#include "fixtures/paths.hpp"
#include "fixtures/process.hpp"
#include "render/renderer.hpp"

namespace relief::bench {
namespace {

namespace fs = std::filesystem;
using render::FrameOptions;

constexpr FrameOptions full_hd{.width = 1920, .height = 1080, .samples = 1};

const std::string floor_camera = "ambient = 0.05\ncamera = { position = [0, 5, 4], look_at = [0, 0, 0], fov = 40 }\n";

/// Returns a floor entity that fills the view of floor_camera.
std::string make_floor_entity(const std::string& material) {
    return std::format("[[entity]]\nmesh = 'quad'\nrotation = [-90, 0, 0]\nscale = 16\nmaterial = '{}'\n", material);
}

class RenderFixture {
public:
    RenderFixture() {
        const Stone stone_maps = make_stone(512);
        write_image(directory / "color.png", stone_maps.color);
        write_image(directory / "normal.png", convert_image(stone_maps.normal, 3, ComponentType::u8));
        std::print("\nOn {}.\n", renderer.get_device().get_info().name);
    }

    /// Writes a stone material with trilinear filtering, and returns its file name.
    std::string write_stone_material(const std::string& method) const {
        const std::string text = R"(
            maps.color = {{ file = "color.png", filter = "linear" }}
            maps.normal = {{ file = "normal.png", filter = "linear" }}
            params = {{ shading = "blinn-phong", method = "{}", depth = 0.03, specular = 0.25, shininess = 32, uv_scale = 4 }})";
        return directory.write(method + ".material.toml", std::vformat(text, std::make_format_args(method))).filename();
    }

    struct Case {
        std::string scene;
        FrameOptions options = full_hd;
    };

    /// Returns each case's median frame time in milliseconds. Cases are interleaved, so that load affects all alike.
    std::vector<double> measure_median_ms(const std::vector<Case>& cases) {
        std::vector<render::PreparedScene> scenes;
        scenes.reserve(cases.size());
        for (const Case& test_case : cases)
            scenes.push_back(renderer.prepare(load_scene(directory.write("a.scene.toml", test_case.scene))));
        std::vector<std::vector<double>> times(cases.size());
        gpu::CommandList commands(renderer.get_device());
        for (int round = 0; round < 3; ++round) {
            for (std::size_t i = 0; i < cases.size(); ++i) {
                // Frame 0 is a warm-up: it compiles pipelines, creates render targets and builds the light clusters.
                for (int frame = 0; frame <= get_frame_count() / 3; ++frame) {
                    const double seconds = measure_min_seconds(1, [&] {
                        renderer.draw(commands, scenes[i], cases[i].options);
                        commands.submit_and_wait();
                    });
                    if (frame > 0) times[i].push_back(1000 * seconds);
                }
            }
        }
        std::vector<double> medians;
        for (std::vector<double>& samples : times) {
            std::ranges::sort(samples);
            medians.push_back(samples[samples.size() / 2]);
        }
        return medians;
    }

    [[nodiscard]] int get_frame_count() const { return renderer.get_device().get_info().is_software ? 9 : 99; }

    test::TempDirectory directory;
    render::Renderer renderer;
};

void print_times(const std::vector<std::string>& names, const std::vector<double>& times) {
    print_header({"", "ms per frame", "÷ first row"});
    for (std::size_t i = 0; i < times.size(); ++i)
        print_row({names[i], std::format("{:.3f}", times[i]), std::format("{:.2f}", times[i] / times[0])});
}

bool is_installed(const std::string& program) {
    return test::run_program({"sh", "-c", "command -v \"$0\"", program}).exit_code == 0;
}

double compute_mean_difference(const Image& a, const Image& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.bytes.size(); ++i) sum += std::abs(a.bytes[i] - b.bytes[i]);
    return sum / static_cast<double>(a.bytes.size());
}

void measure_three_lights() {
    RenderFixture fixture;
    const std::string material = fixture.write_stone_material("offset");
    std::string scene = floor_camera + make_floor_entity(material);
    for (int i = -1; i <= 1; ++i) {
        scene += std::format("[[entity]]\nmesh = 'sphere'\nposition = [{}, 0.7, 0]\nscale = 1.4\nmaterial = '{}'\n",
                             2.5 * i, material);
        scene +=
            std::format("[[light]]\nposition = [{}, 2.5, {}]\ncolor = [{}, 0.7, {}]\nattenuation = [1, 0.05, 0.02]\n",
                        3 * i, 2 - 3 * i * i, 0.7 + 0.3 * i, 0.7 - 0.3 * i);
    }
    FrameOptions multi_pass = full_hd;
    multi_pass.passes = render::LightingMode::multi;
    std::vector<double> times = fixture.measure_median_ms({{scene}, {scene, multi_pass}});
    const std::vector<std::string> names{"Relief, one pass", "Relief, `--passes multi`", "Ogre 1.12, a pass a light"};

    const fs::path peer = test::get_relief_executable().parent_path() / "ogre_peer";
    std::string note = "Ogre was skipped: it requires libogre-1.12-dev, and a display or xvfb.";
    if (fs::exists(peer) && (has_display() || is_installed("xvfb-run"))) {
        const fs::path file = fixture.directory.write("ogre.scene.toml", scene);
        std::vector<std::string> command{peer,   file,   fixture.directory / "ogre.png",
                                         "1920", "1080", std::to_string(fixture.get_frame_count())};
        if (!has_display()) command.insert(command.begin(), {"xvfb-run", "-a"});
        const test::ProcessResult result = test::run_program(command);
        if (result.exit_code != 0) throw Error(peer, result.err);
        times.push_back(std::stod(result.out));
        const Image relief_frame = fixture.renderer.render(fixture.renderer.prepare(load_scene(file)), full_hd);
        note = std::format("Ogre rendered on{}. The mean absolute difference of the images is {:.2f} of 255.",
                           result.out.substr(result.out.find(' ')),
                           compute_mean_difference(relief_frame, read_image(fixture.directory / "ogre.png")));
    }
    print_times(names, times);
    std::print("\n{}\n", note);
}

/// Returns `count` lights at random positions 0.3 m above the floor. Without a `range`, each lights the whole floor.
std::string make_random_lights(int count, std::optional<double> range) {
    std::mt19937 random(1);
    std::uniform_real_distribution<double> coordinate(-8, 8);
    std::string text;
    for (int i = 0; i < count; ++i) {
        const double x = coordinate(random);
        text += std::format("[[light]]\nposition = [{}, 0.3, {}]\nattenuation = [1, 0, 1]\n", x, coordinate(random));
        if (range) text += std::format("range = {}\n", *range);
    }
    return text;
}

void measure_many_lights() {
    RenderFixture fixture;
    const std::string scene = floor_camera + make_floor_entity(fixture.write_stone_material("normal"));
    // The range is chosen so that the lit discs cover the 16 × 16 m floor eight times.
    const auto make_ranged_lights = [](int count) {
        return make_random_lights(count, std::sqrt(8 * 256 / (std::numbers::pi * count) + 0.09));
    };
    print_times({"8 lights that reach every pixel", "1,024 lights, 8 a pixel", "4,096 lights, 8 a pixel"},
                fixture.measure_median_ms({{scene + make_random_lights(8, {})},
                                           {scene + make_ranged_lights(1024)},
                                           {scene + make_ranged_lights(4096)}}));
}

void measure_minimal_variant() {
    RenderFixture fixture;
    // A custom shader always renders to a float target, so the standard effect is forced to as well.
    FrameOptions with_floats = full_hd;
    with_floats.force_float_target = true;
    const auto compare_variant = [&](const std::string& name, const std::string& fragment, const std::string& maps) {
        fixture.directory.write("minimal.vert", R"(
            uniform mat4 WorldViewProjection;
            in vec3 position; in vec2 uv; out vec2 v_uv;
            void main() { gl_Position = WorldViewProjection * vec4(position, 1); v_uv = uv; })");
        fixture.directory.write(name + ".frag", "out vec4 result;\n" + fragment);
        fixture.directory.write(name + ".effect.toml", "vertex = 'minimal.vert'\nfragment = '" + name + ".frag'");
        fixture.directory.write(name + ".material.toml", "effect = '" + name + ".effect.toml'\n" + maps);
        fixture.directory.write(name + "_standard.material.toml", "params.shading = 'unlit'\n" + maps);
        print_times({"a minimal shader, " + name, "the standard effect, unlit"},
                    fixture.measure_median_ms(
                        {{floor_camera + make_floor_entity(name + ".material.toml")},
                         {floor_camera + make_floor_entity(name + "_standard.material.toml"), with_floats}}));
    };
    compare_variant("plain", "uniform vec4 color = vec4(1); void main() { result = color; }", "");
    compare_variant("textured", "uniform sampler2D color; in vec2 v_uv; void main() { result = texture(color, v_uv); }",
                    "maps.color = { file = 'color.png', filter = 'linear' }");
}

void measure_many_entities() {
    RenderFixture fixture;
    fixture.directory.write("unbatched.vert", R"(
        uniform mat4 WorldViewProjection;
        in vec3 position;
        void main() { gl_Position = WorldViewProjection * vec4(position, 1); })");
    fixture.directory.write("unbatched.frag", "out vec4 result; void main() { result = vec4(1); }");
    fixture.directory.write("unbatched.effect.toml", "vertex = 'unbatched.vert'\nfragment = 'unbatched.frag'");
    const auto make_box_scene = [](int height, const std::string& material) {
        std::string scene = std::format("camera = {{ position = [0, {}, 1], look_at = [0, 0, 0] }}\n", height);
        for (int i = 0; i < 10000; ++i) {
            scene += std::format("[[entity]]\nmesh = 'box'\nposition = [{}, 0, {}]\nscale = 0.5\nmaterial = {{ {} }}\n",
                                 i % 100 - 50, i / 100 - 50, material);
        }
        return scene;
    };
    const std::string unlit = "params = { shading = 'unlit' }";
    print_times({"10,000 boxes in view, instanced", "about 800 of them in view", "10,000 in view, a draw for each"},
                fixture.measure_median_ms({{make_box_scene(125, unlit)},
                                           {make_box_scene(25, unlit)},
                                           {make_box_scene(125, "effect = 'unbatched.effect.toml'")}}));
}

const BenchmarkRegistration passes("render-passes", "Three lights, offset mapping and specular", measure_three_lights);
const BenchmarkRegistration lights("render-lights", "Many lights", measure_many_lights);
const BenchmarkRegistration plain("render-plain", "The minimal standard variant versus a dedicated shader",
                                  measure_minimal_variant);
const BenchmarkRegistration entities("render-entities", "Many entities", measure_many_entities);

}  // namespace
}  // namespace relief::bench

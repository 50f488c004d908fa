// Tests the viewer in a real window. Coordinates assume an 800 × 500 window, with a 480 × 432 viewport at y = 42.
#include <csignal>
#include <format>
#include <thread>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "support/render_fixture.hpp"
#include "viewer/desktop.hpp"

namespace relief::test {
namespace {

constexpr glm::ivec2 center(240, 42 + 216);
constexpr glm::ivec3 red(204, 0, 0);  // sRGB of linear 0.604, which tone mapping leaves unchanged
constexpr glm::ivec3 green(0, 204, 0);
constexpr glm::ivec3 panel_color(33, 34, 37);
constexpr glm::ivec3 error_color(255, 128, 116);

std::string make_shader_source(const std::string& color) {
    return "uniform float gain = 0.604;\nout vec4 color;\nvoid main() {\n    color = vec4(gain * vec3(" + color +
           "), 1);\n}\n";
}

int count_pixels(const Image& image, glm::ivec3 color) {
    int count = 0;
    for (std::size_t i = 0; i < image.bytes.size(); i += 3) {
        count += image.bytes[i] == color.r && image.bytes[i + 1] == color.g && image.bytes[i + 2] == color.b ? 1 : 0;
    }
    return count;
}

class Viewer : public RenderFixture {
protected:
    Viewer() {
        directory.write("own.effect.toml", "fragment = { file = 'own.frag' }\n");
        directory.write("own.frag", make_shader_source("1, 0, 0"));
        directory.write("a.scene.toml",
                        "# Kept\n[camera]\nposition = [0, 0, 5]\n\n[[light]]\nposition = [1, 1, 0] # lamp\n\n" +
                            make_entity("quad", "", "effect = 'own.effect.toml'"));
    }

    void start(std::vector<std::string> arguments = {"a.scene.toml"}) {
        arguments.insert(arguments.begin(), {"view", "--size", "800x500", "--samples", "1", "--json"});
        window.emplace(arguments, directory.path());
    }

    bool wait_for_color(glm::ivec3 color, glm::ivec2 position = center) {
        return wait_until([&] { return window->has_exited() || window->get_pixel_color(position) == color; }) &&
               !window->has_exited();
    }

    bool wait_for_title(const std::string& name) {
        return wait_until([&] { return window->get_title() == name + " – Relief"; });
    }

    /// Saves with Ctrl + S, and reads the scene back.
    LoadedScene save_and_reload() {
        EXPECT_TRUE(wait_for_title("*a.scene.toml"));
        window->run_xdotool("key ctrl+s");
        EXPECT_TRUE(wait_for_title("a.scene.toml"));
        return load_scene(directory / "a.scene.toml");
    }

    /// Waits until the viewer is idle, and returns the bounding box of the red pixels: left, top, right, bottom.
    glm::ivec4 get_red_bounds() {
        EXPECT_TRUE(window->wait_until_idle());
        const Image image = window->capture_screenshot();
        glm::ivec4 box(image.width, image.height, 0, 0);
        for (int y = 0; y < image.height; ++y) {
            for (int x = 0; x < image.width; ++x) {
                const std::uint8_t* pixel = image.row(y) + 3 * x;
                if (pixel[0] == red.r && pixel[1] == 0)
                    box = {std::min(box.x, x), std::min(box.y, y), std::max(box.z, x + 1), y + 1};
            }
        }
        return box;
    }

    /// Quits, and checks the exit status and that the validation layer logged nothing.
    nlohmann::json quit() {
        window->run_xdotool("key ctrl+q");
        EXPECT_TRUE(wait_until([&] { return window->has_exited(); }));
        EXPECT_EQ(window->get_result().exit_code, 0) << window->get_log();
        EXPECT_THAT(window->get_log(), testing::Not(HasSubstr("validation")));
        return nlohmann::json::parse(window->get_result().out);
    }

    std::optional<ViewerWindow> window;
};

TEST_F(Viewer, SuggestsRenderWithoutDisplay) {
    const RunOptions no_display{.environment = {"DISPLAY=", "WAYLAND_DISPLAY="}};
    expect_error(run_relief({"view", "box"}, no_display), "window", "relief render");
    expect_error(run_relief({"view", "box"}, {.environment = {"DISPLAY=nonsense"}}), "nonsense", "relief render");
    expect_error(run_relief({"view", "absent.toml"}, no_display), "absent.toml", "No such file");
}

TEST_F(Viewer, MouseAndKeyboardMoveCamera) {
    start();
    ASSERT_TRUE(wait_for_color(red)) << window->get_log();
    const glm::ivec4 initial_bounds = get_red_bounds();
    const auto measure_motion = [&](const std::function<void()>& action) {
        window->run_xdotool("key Home");
        action();
        return get_red_bounds() - initial_bounds;
    };
    const auto measure_key_motion = [&](const std::string& keys) {
        return measure_motion([&] { window->run_xdotool("key " + keys); });
    };
    EXPECT_EQ(measure_motion([&] { window->drag(center, center + glm::ivec2(50, 30), 2); }),
              glm::ivec4(50, 30, 50, 30));
    const glm::ivec4 orbited = measure_motion([&] { window->drag(center, center + glm::ivec2(110, 0)); });
    EXPECT_TRUE(orbited.x > 15 && orbited.z < -15);
    const glm::ivec4 zoomed = measure_motion([&] { window->run_xdotool("click --repeat 3 --delay 0 4"); });
    EXPECT_TRUE(zoomed.x < -15 && zoomed.z > 15);
    const glm::ivec4 up_left = measure_key_motion("a e");
    EXPECT_TRUE(up_left.x > 0 && up_left.y > 0);
    const glm::ivec4 down_right = measure_key_motion("d q");
    EXPECT_TRUE(down_right.x < 0 && down_right.y < 0);
    EXPECT_LT(measure_key_motion("w w w").x, 0);
    EXPECT_GT(measure_key_motion("s s s").x, 0);
    const glm::ivec4 framed = initial_bounds + measure_key_motion("f");
    EXPECT_THAT(framed.w - framed.y, AllOf(testing::Gt(260), testing::Lt(432)));
    EXPECT_EQ(window->get_title(), "a.scene.toml – Relief");
    quit();
}

TEST_F(Viewer, EditsAndSavesLightsAndParameters) {
    start();
    ASSERT_TRUE(wait_for_color(red)) << window->get_log();
    // At a distance of 5 m with a 45-degree field of view, 1 m is 104 pixels.
    const glm::ivec2 gizmo = center + glm::ivec2(104, -104);
    EXPECT_TRUE(wait_for_color({255, 255, 255}, gizmo));
    window->drag(gizmo, gizmo + glm::ivec2(0, 104));
    const glm::vec3 dragged = save_and_reload().lighting.lights[0].position;
    EXPECT_THAT(dragged, is_rgb(1, 0, 0, 0.01F));
    window->run_xdotool("key Left Up Page_Up");
    ASSERT_TRUE(window->wait_until_idle());
    const glm::vec3 moved = save_and_reload().lighting.lights[0].position;
    EXPECT_THAT(glm::sign(moved - dragged), is_rgb(-1, 1, -1));
    window->run_xdotool("key c");
    ASSERT_TRUE(wait_for_title("*a.scene.toml")) << "expected the light to start orbiting";
    window->run_xdotool("key c");
    ASSERT_TRUE(window->wait_until_idle());
    const glm::vec3 orbited = save_and_reload().lighting.lights[0].position;
    EXPECT_NEAR(glm::length(orbited), glm::length(moved), 1e-3);
    EXPECT_NE(orbited.x, moved.x);

    window->click({700, 176});
    window->run_xdotool("key ctrl+a type 0");
    window->run_xdotool("key Return");
    EXPECT_TRUE(wait_for_color({0, 0, 0}));
    window->run_xdotool("key ctrl+q");
    ASSERT_TRUE(wait_for_color(panel_color, {400, 205})) << "expected the unsaved changes dialog";
    window->run_xdotool("key Return");
    ASSERT_TRUE(wait_until([&] { return window->has_exited(); }));
    EXPECT_THAT(read_file(directory / "a.scene.toml"), AllOf(HasSubstr("# Kept\n[camera]\nposition = [0, 0, 5]\n"),
                                                             HasSubstr("] # lamp"), HasSubstr("gain = 0")));
}

TEST_F(Viewer, ShowsErrorsOverLastValidFrameAndSleepsWhenIdle) {
    start();
    ASSERT_TRUE(wait_for_color(red)) << window->get_log();
    directory.write("own.frag", make_shader_source("0, one, 0"));
    ASSERT_TRUE(window->wait_for_log("own.frag:4:"));
    EXPECT_TRUE(wait_until([&] { return count_pixels(window->capture_screenshot(), error_color) > 500; }));
    EXPECT_EQ(window->get_pixel_color(center - glm::ivec2(0, 45)), red);
    directory.write("own.frag", make_shader_source("sqrt(gain - 1.0), 1, 0"));
    EXPECT_TRUE(wait_for_color({255, 0, 255})) << "expected magenta for NaN pixels";
    directory.write("own.frag", make_shader_source("0, 1, 0"));
    ASSERT_TRUE(wait_for_color(green));
    window->run_xdotool("key p key F12");
    ASSERT_TRUE(window->wait_for_log("from RenderDoc"));
    const Image image = read_image(directory / "a-view.png");
    EXPECT_EQ(glm::ivec2(image.width, image.height), glm::ivec2(480, 432));
    EXPECT_THAT(get_pixel(image, 240, 216), is_rgb(0, 0.8F, 0));

    window->run_xdotool("windowsize --sync WINDOW 1000 700");
    EXPECT_TRUE(wait_for_color(green, {340, 42 + 316}));
    window->run_xdotool("windowminimize --sync WINDOW");
    directory.write("own.frag", make_shader_source("1, 0, 0"));
    EXPECT_TRUE(window->wait_until_idle());
    window->run_xdotool("windowactivate --sync WINDOW");
    EXPECT_TRUE(wait_for_color(red, {340, 42 + 316}));
    window->run_xdotool("windowsize --sync WINDOW 20 10");
    EXPECT_TRUE(window->wait_until_idle());
    window->run_xdotool("windowsize --sync WINDOW 800 500");
    EXPECT_TRUE(wait_for_color(red));

    // The status message expires once; after that, no thread is scheduled.
    const auto is_idle = [&] {
        const long before = window->get_context_switch_count();
        std::this_thread::sleep_for(std::chrono::seconds(1));
        return window->get_context_switch_count() == before;
    };
    EXPECT_TRUE(wait_until(is_idle));
    kill(window->get_pid(), SIGINT);
    EXPECT_EQ(window->get_result().exit_code, 128 + SIGINT);
}

TEST_F(Viewer, OpensDroppedDirectoryWithSplitViewAndInspector) {
    write_texture("Höhe 1/a_height.png", 32, 32,
                  [](float u, float) { return glm::vec4(glm::vec3(0.5F + 0.5F * std::sin(12.566F * u)), 1); });
    start({});
    ASSERT_TRUE(wait_until([&] { return count_pixels(window->capture_screenshot(), {104, 82, 50}) > 2000; }))
        << "expected the welcome screen's highlighted button";
    window->drop(directory / "Höhe 1");
    ASSERT_TRUE(window->wait_for_log("Loaded Höhe 1"));

    constexpr glm::ivec3 divider(232, 232, 230);
    window->run_xdotool("key v");
    ASSERT_TRUE(wait_for_color(divider, {240, 400}));
    window->drag({240, 400}, {120, 400});
    EXPECT_TRUE(wait_for_color(divider, {120, 400}));

    window->run_xdotool("key i");
    window->click(center);
    EXPECT_TRUE(wait_until([&] { return count_pixels(window->capture_screenshot(), {0x6f, 0xd0, 0x8c}) > 10; }))
        << "expected the exact hit marker in the ray plot";
    for (const int tab : {520, 600, 680, 750}) {
        window->click({tab, 66});
        window->run_xdotool("mousemove --window WINDOW 600 350");
        EXPECT_TRUE(wait_until([&] { return window->get_pixel_color({tab, 57}) == glm::ivec3(104, 82, 50); })) << tab;
    }
    window->run_xdotool("key ctrl+o");
    ASSERT_TRUE(window->wait_until_idle());
    window->run_xdotool("type --delay 0 a.scene.toml");
    window->run_xdotool("key Return");
    EXPECT_TRUE(window->wait_for_log("Loaded a.scene.toml"));
    quit();
}

/// The built-in font would render both names as the same string of question marks.
TEST_F(Viewer, FallsBackToSystemFonts) {
    const auto capture_toolbar = [&](const std::string& name) {
        std::filesystem::copy(directory / "a.scene.toml", directory / name);
        start({name});
        EXPECT_TRUE(wait_for_color(red) && window->wait_until_idle()) << window->get_log();
        const Image image = window->capture_screenshot();
        quit();
        return std::vector(image.row(0), image.row(40));
    };
    EXPECT_NE(capture_toolbar("ქვა.scene.toml"), capture_toolbar("քար.scene.toml"));
}

TEST_F(Viewer, WarnsAboutMissingMtlFile) {
    directory.write("a.obj", "mtllib lost.mtl\nusemtl wall\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    start({"a.obj"});
    EXPECT_TRUE(window->wait_for_log("lost.mtl is missing"));
}

TEST_F(Viewer, OpensAfterDemoCommand) {
    window.emplace(std::vector<std::string>{"demo"}, directory.path());
    EXPECT_TRUE(std::filesystem::exists(directory / "demo.png"));
    EXPECT_TRUE(wait_until([&] { return window->get_title().starts_with("baked/material.toml"); }));
}

TEST_F(Viewer, ScalesToHighDpiDisplay) {
    set_dots_per_inch(192);
    window.emplace(std::vector<std::string>{"view", "a.scene.toml", "--size", "1280x800", "--samples", "1", "--json"},
                   directory.path());
    set_dots_per_inch(96);
    ASSERT_TRUE(wait_for_color(red, {320, 415})) << window->get_log();
    const glm::ivec4 box = get_red_bounds();
    EXPECT_NEAR(box.x + box.z, 1280 - 640, 1);
    EXPECT_NEAR(box.y + box.w, 83 + 800 - 53, 1);
    quit();
}

TEST_F(Viewer, FiveHundredReloadsLeakNoMemoryOrGpuObjects) {
    const auto save = [&](int iteration) {
        const float value = iteration / 600.0F;
        switch (iteration % 5) {
        case 0:
            return void(directory.write("own.frag", make_shader_source(std::format("1, {}, 0", value))));
        case 1:
            return write_texture("color.png", 128, 128, [&](float u, float) { return glm::vec4(u, value, 0, 1); });
        case 2:
            return write_texture("height.png", 32, 32,
                                 [&](float u, float v) { return glm::vec4(glm::vec3(u * v > value / 2 ? 1 : 0), 1); });
        case 3:
            return void(directory.write(
                "tri.obj", std::format("v 0 0 0\nv 1 0 0\nv {} 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n", value)));
        default:
            directory.write(
                "b.scene.toml",
                std::format("ambient = {}\n", value) + front_camera +
                    make_entity("quad", "", "effect = 'own.effect.toml'") +
                    make_entity("tri.obj", "position = [0, 0, 1]",
                                "maps = { color = 'color.png', height = 'height.png' }, params = { edge = 'clamp' }"));
        }
    };
    for (int iteration = 0; iteration < 5; ++iteration) save(iteration);
    // Validation is disabled because the layer retains a record of every shader.
    window.emplace(std::vector<std::string>{"view", "b.scene.toml", "--size", "240x160", "--samples", "1", "--json"},
                   directory.path(), std::vector<std::string>{"RELIEF_VALIDATE=0"});
    ASSERT_TRUE(window->wait_for_log("Loaded") && window->wait_until_idle());

    std::vector<std::pair<std::string, long>> states;
    for (int iteration = 5; iteration < 555; ++iteration) {
        const std::size_t log_offset = window->get_log().size();
        save(iteration);
        std::string line;
        ASSERT_TRUE(wait_until([&] {
            return (line = window->get_log().substr(log_offset)).contains("Reloaded") && line.ends_with('\n');
        })) << iteration;
        if (iteration == 54 || iteration == 554)
            states.emplace_back(line.substr(line.rfind('(')), window->get_resident_bytes());
    }
    EXPECT_EQ(states[0].first, states[1].first);
#ifndef __SANITIZE_ADDRESS__  // ASan quarantines freed memory
    EXPECT_LT(states[1].second - states[0].second, 6 << 20);
#endif
    std::cout << "After 50 and 550 reloads: " << (states[0].second >> 10) << " and " << (states[1].second >> 10)
              << " KiB " << states[1].first;
    EXPECT_GE(quit()["loads"], 550);
}

}  // namespace
}  // namespace relief::test

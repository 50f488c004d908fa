// Tests loading, reloading and saving without a window.
#include "apps/viewer/document.hpp"

#include <fstream>
#include <thread>

#include "apps/viewer/camera_controls.hpp"
#include "apps/viewer/viewport_renderer.hpp"
#include "base/files.hpp"
#include "render/view.hpp"
#include "support/render_fixture.hpp"
#include "viewer/desktop.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

const std::string red = "[1, 0, 0]";
const std::string green = "[0, 1, 0]";

std::string make_unlit_material(const std::string& color) {
    return "[params]\nshading = 'unlit'\ncolor = " + color + "\n";
}

class ViewerDocument : public RenderFixture {
protected:
    void open(const fs::path& input) {
        document.open(input, 1);
        ASSERT_TRUE(update_until([&] { return document.get_contents() || document.get_error(); }));
    }

    void open_wall(const std::string& material_file) {
        open(directory.write("wall.scene.toml", front_camera + "[[entity]]\nmesh = 'quad'\nscale = 2\nmaterial = '" +
                                                    material_file + "'\n"));
    }

    /// Runs the viewer's update loop until `condition` is true and no load is in progress.
    bool update_until(const std::function<bool()>& condition) {
        return wait_until([&] {
            const bool is_idle = !document.get_load_status();
            document.update();
            viewport_renderer.update(document, small_linear_options, false);
            return is_idle && condition();
        });
    }

    glm::vec3 get_center_pixel() {
        return viewport_renderer.get_images().empty() ? glm::vec3(-1)
                                                      : get_pixel(viewport_renderer.capture_screenshot(0.5F), 32, 32);
    }
    bool wait_for_color(float r, float g, float b) {
        return update_until(
            [&] { return !document.get_error() && glm::distance(get_center_pixel(), glm::vec3(r, g, b)) < 0.01F; });
    }

    const ResolvedMaterial& get_material(int instance = 0) {
        return *document.get_contents()->variants[0].loaded.instances[instance].material;
    }
    void set_color(std::vector<float> color) { document.set_param(get_material(), "color", color); }

    void write_height_map(const std::string& name) {
        write_texture(name, 32, 32, [](float u, float v) {
            return glm::vec4(glm::vec3(0.5F + 0.5F * std::sin(12.566F * u) * std::sin(6.283F * v)), 1);
        });
    }

    viewer::Document document{get_shared_renderer(), [] {}};
    viewer::ViewportRenderer viewport_renderer{get_shared_renderer()};
};

TEST_F(ViewerDocument, ReloadsForEveryEditorSaveStrategy) {
    const fs::path file = directory.write("in/paint.material.toml", make_unlit_material(red));
    open_wall("in/paint.material.toml");
    const std::vector<std::pair<const char*, std::function<void(const std::string&)>>> save_strategies{
        {"in place", [&](const std::string& text) { std::ofstream(file) << text; }},
        {"atomic rename", [&](const std::string& text) { write_file(file, text); }},
        {"rename to backup, then write",
         [&](const std::string& text) {
             fs::rename(file, directory / "in/backup~");
             ASSERT_TRUE(update_until([&] { return document.get_error().has_value(); }));
             std::ofstream(file) << text;
         }},
        {"two partial writes",
         [&](const std::string& text) {
             std::ofstream out(file);
             out << text.substr(0, 20) << std::flush;
             std::this_thread::sleep_for(std::chrono::milliseconds(40));
             out << text.substr(20);
         }},
        {"modification time preserved",
         [&](const std::string& text) {
             const auto time = fs::last_write_time(file);
             std::ofstream(file) << text;
             fs::last_write_time(file, time);
         }},
        {"directory recreated",
         [&](const std::string& text) {
             fs::remove_all(directory / "in");
             ASSERT_TRUE(update_until([&] { return document.get_error().has_value(); }));
             write_file(file, text);
         }},
        {"replaced by a symlink",
         [&](const std::string& text) {
             fs::remove(file);
             fs::create_symlink(directory.write("far/away.toml", text), file);
         }},
        {"symlink target rewritten", [&](const std::string& text) { write_file(directory / "far/away.toml", text); }}};
    bool is_green = false;
    for (const auto& [strategy_name, save] : save_strategies) {
        is_green = !is_green;
        save(make_unlit_material(is_green ? green : red));
        ASSERT_TRUE(wait_for_color(is_green ? 0 : 1, is_green ? 1 : 0, 0)) << strategy_name;
    }
}

TEST_F(ViewerDocument, ReloadsIncludesAndKeepsLastValidFrame) {
    directory.write("own.effect.toml", "fragment = { file = 'own.frag' }\n");
    directory.write("own.material.toml", "effect = 'own.effect.toml'\n");
    const std::string body = "out vec4 color;\nvoid main() { color = vec4(TINT, 1); }\n";
    directory.write("own.frag", "#include \"lib/tint.glsl\"\n" + body);
    directory.write("lib/tint.glsl", "// broken from the start\nconst vec3 TINT = nonsense;\n");
    open_wall("own.material.toml");
    ASSERT_TRUE(document.get_error() && document.get_error()->location);
    EXPECT_EQ(document.get_error()->location->file.filename(), "tint.glsl");
    EXPECT_EQ(document.get_error()->location->line, 2);
    EXPECT_THAT(document.get_error()->location->message, testing::StartsWith("'nonsense'"));
    EXPECT_THAT(document.get_error()->location->excerpt,
                testing::Contains(std::pair(2, std::string("const vec3 TINT = nonsense;"))));

    directory.write("lib/tint.glsl", "const vec3 TINT = vec3(0, 0, 1);\n");
    ASSERT_TRUE(wait_for_color(0, 0, 1));
    directory.write("own.frag", "\n#include \"new.glsl\"\n" + body);
    ASSERT_TRUE(update_until([&] { return document.get_error().has_value(); }));
    EXPECT_THAT(document.get_error()->message, HasSubstr("own.frag:2:"));
    viewport_renderer.invalidate();
    ASSERT_TRUE(viewport_renderer.update(document, small_linear_options, false));
    EXPECT_THAT(get_center_pixel(), is_rgb(0, 0, 1));
    directory.write("new.glsl", "const vec3 TINT = vec3(0, 1, 0);\n");
    EXPECT_TRUE(wait_for_color(0, 1, 0));
}

TEST_F(ViewerDocument, RebakesChangedHeightMap) {
    write_height_map("height.png");
    open(directory.write("hills.material.toml", "[maps]\nheight = 'height.png'\n"));
    const auto get_cone_map_width = [&] { return get_material().maps.at("cone").texture->width; };
    ASSERT_EQ(get_cone_map_width(), 32);
    write_texture("height.png", 16, 16, [](float u, float) { return glm::vec4(u, u, u, 1); });
    EXPECT_TRUE(update_until([&] { return get_cone_map_width() == 16; }));
}

TEST_F(ViewerDocument, SavesOnlyEditedValuesAndPreservesFormatting) {
    const std::string material_text = "# Paint\r\n[params]\r\ncolor   = [1, 0, 0]  # red\r\nshading = 'unlit'\r\n";
    directory.write("paint.material.toml", material_text);
    const std::string scene = "# Walls\n" + front_camera + "[[light]]\nintensity = 1 # full\nposition = [0,0,1]\n" +
                              "[[entity]]\nmesh = 'quad'\nmaterial = 'paint.material.toml'\n" +
                              make_entity("quad", "position = [9, 0, 0]", "params = { depth = 0.1 }") +
                              make_entity("box", "position = [9, 9, 0]", "params = { depth = 0.1 }");
    open(directory.write("walls.scene.toml", scene));
    viewer::orbit(document.camera, {0.1F, 0});
    EXPECT_FALSE(document.is_modified());
    document.reset_camera();

    set_color({0, 0.5F, 0});
    document.set_param(get_material(1), "depth", std::vector{0.2F});
    document.lighting.lights[0].intensity = 0.25F;
    ASSERT_TRUE(wait_for_color(0, 0.5F, 0));
    EXPECT_TRUE(document.is_modified());
    EXPECT_EQ(read_file(directory / "paint.material.toml"), material_text);

    EXPECT_EQ(document.save().size(), 2);
    EXPECT_FALSE(document.is_modified());
    const auto replace_first = [](std::string text, const std::string& old_text, const std::string& new_text) {
        return text.replace(text.find(old_text), old_text.size(), new_text);
    };
    EXPECT_EQ(read_file(directory / "paint.material.toml"), replace_first(material_text, red, "[0, 0.5, 0]"));
    EXPECT_EQ(
        read_file(directory / "walls.scene.toml"),
        replace_first(replace_first(replace_first(scene, "= 1 #", "= 0.25 #"), "0.1 }", "0.2 }"), "0.1 }", "0.2 }"));
    ASSERT_TRUE(wait_for_color(0, 0.5F, 0));
    EXPECT_FALSE(document.is_modified());
}

TEST_F(ViewerDocument, SavedFileRendersIdentically) {
    write_height_map("Hills/hills_height.png");
    directory.write("spot.scene.toml", "[[light]]\ntype = 'spot'\nposition = [0, 0, 2]\n" + make_wall(""));
    for (const std::string input : {"spot.scene.toml", "Hills"}) {
        open(directory / input);
        if (document.is_scene()) {
            viewer::move_light(document.lighting.lights[0], document.camera, {0.5F, 0, 0});
            document.lighting.lights[0].outer_angle = 33;
            viewer::orbit(document.camera, {0.3F, 0.2F});
            document.mark_camera_for_save();
        }
        document.set_param(get_material(), "depth", std::vector{0.15F});
        document.set_param(get_material(), "method", std::string("linear"));
        ASSERT_TRUE(update_until([&] { return get_material().params.contains("method"); }));
        const Image expected = get_shared_renderer().render(document.get_scene(0), small_linear_options);
        const viewer::PathSet saved = document.save();
        ASSERT_EQ(saved.size(), 1) << input;
        EXPECT_LT(get_max_difference(expected, get_shared_renderer().render(get_shared_renderer().prepare(load_scene(
                                                                                *saved.begin(), {.aspect = 1})),
                                                                            small_linear_options)),
                  2e-3F)
            << input;
    }
    EXPECT_EQ(document.get_input(), directory / "Hills/Hills.material.toml");
}

TEST_F(ViewerDocument, ReloadKeepsUnsavedEditsUnlessTheyConflict) {
    const auto write = [&](const std::string& light, const std::string& params) {
        return directory.write("a.scene.toml", front_camera + "[[light]]\n" + light + "\n" +
                                                   make_wall("params = { shading = 'unlit', " + params + " }"));
    };
    open(write("intensity = 1", "color = " + red));
    set_color({0, 0, 1});
    document.lighting.lights[0].position.x = 7;
    document.lighting.lights[0].intensity = 3;
    viewer::zoom(document.camera, 0.5F);
    write("intensity = 2", "depth = 0.3, color = " + red);
    ASSERT_TRUE(update_until([&] { return document.lighting.lights[0].intensity == 2; }));
    EXPECT_TRUE(wait_for_color(0, 0, 1));
    EXPECT_EQ(document.lighting.lights[0].position.x, 7);
    EXPECT_EQ(document.camera.ortho, 1);

    write("intensity = 2", "color = " + green);
    EXPECT_TRUE(wait_for_color(0, 1, 0));
    document.revert();
    EXPECT_EQ(document.lighting.lights[0].position.x, 0);
    EXPECT_FALSE(document.is_modified());
}

TEST_F(ViewerDocument, SavedDepthMapKeepsItsPolarityAndAppliesToItsDirectory) {
    write_height_map("Hills/hills_depth.png");
    open(directory / "Hills");
    const std::string texels(get_material().maps.at("cone").texture->levels[0]);
    document.set_param(get_material(), "depth", std::vector{0.15F});
    const viewer::PathSet saved = document.save();
    ASSERT_EQ(saved.size(), 1);
    for (const fs::path& input : {*saved.begin(), directory / "Hills"}) {
        const auto material = load_scene(input).instances.at(0).material;
        EXPECT_TRUE(material->maps.at("cone").texture->levels[0] == texels) << input;
        EXPECT_EQ(material->get_param("depth").as_float(), 0.15F) << input;
    }
}

TEST_F(ViewerDocument, SavesEditOfAmendedMaterialInEveryEqualTable) {
    directory.write("paint.material.toml", make_unlit_material(red));
    directory.write("pair.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\nusemtl b\nf 1 3 2\n");
    const auto make_scene = [](const std::string& params) {
        const std::string table = "{ file = 'paint.material.toml', " + params + " }\n";
        return "[[entity]]\nmesh = 'pair.obj'\nmaterials.a = " + table + "materials.b = " + table;
    };
    open(directory.write("a.scene.toml", make_scene("params.tile_size = 2")));
    set_color({0, 1, 0});
    EXPECT_EQ(document.save(), viewer::PathSet{directory / "a.scene.toml"});
    EXPECT_EQ(read_file(directory / "a.scene.toml"), make_scene("params.tile_size = 2, params.color = " + green));
    EXPECT_EQ(read_file(directory / "paint.material.toml"), make_unlit_material(red));
}

TEST_F(ViewerDocument, FailedSaveKeepsEdits) {
    const fs::path file = directory.write("paint.material.toml", make_unlit_material(red));
    open_wall("paint.material.toml");
    set_color({0, 0, 1});
    directory.write("paint.material.toml", "[params\n");
    EXPECT_THAT(get_error_message([&] { document.save(); }), HasSubstr("paint.material.toml:1"));
    EXPECT_EQ(read_file(file), "[params\n");
    EXPECT_TRUE(document.is_modified());
}

TEST_F(ViewerDocument, SplitViewMatchesSingleMethodRenders) {
    write_height_map("height.png");
    const auto file = [&](const std::string& method) {
        return directory.write(method + ".material.toml",
                               "[maps]\nheight = 'height.png'\n[params]\ndepth = 0.2\nmethod = '" + method + "'\n");
    };
    open(file("flat"));
    document.set_split(std::array{Method::offset, Method::cone_step});
    ASSERT_TRUE(update_until([&] { return viewport_renderer.get_images().size() == 2; }));
    const std::array sides{viewport_renderer.capture_screenshot(1), viewport_renderer.capture_screenshot(0)};
    EXPECT_GT(get_max_difference(sides[0], sides[1]), 0.1F);
    EXPECT_GT(viewport_renderer.get_images()[0].milliseconds * viewport_renderer.get_images()[1].milliseconds, 0);
    EXPECT_FALSE(document.is_modified());
    document.set_split(std::nullopt);
    for (int side = 0; side < 2; ++side) {
        open(file(side == 0 ? "offset" : "cone-step"));
        EXPECT_EQ(get_max_difference(viewport_renderer.capture_screenshot(0), sides[side]), 0);
    }
}

TEST_F(ViewerDocument, RedrawsCityWhenItsOptionsChange) {
    open(get_source_path("tests/stored/format-1/city"));
    ASSERT_TRUE(document.get_contents());
    const Image shaded = viewport_renderer.capture_screenshot(0);
    EXPECT_FALSE(viewport_renderer.update(document, small_linear_options, false));
    document.city_options.show_levels = true;
    EXPECT_TRUE(viewport_renderer.update(document, small_linear_options, false));
    EXPECT_GT(get_max_difference(viewport_renderer.capture_screenshot(0), shaded), 0.05F);
}

TEST(CameraControls, KeepCameraValidAtLimits) {
    const Aabb box{glm::vec3(-1), glm::vec3(1)};
    for (Camera camera : {Camera{.position = {0, 5, 0}}, Camera{.position = {2e4F, 30, 1}, .look_at = {2e4F, 0, -90}},
                          Camera{.ortho = 2}}) {
        for (int i = 0; i < 600; ++i) {
            viewer::orbit(camera, {0.3F, i < 300 ? 0.2F : -0.2F});
            viewer::zoom(camera, i < 300 ? 0.5F : 2);
            viewer::fit_clip_planes(camera, box);
            ASSERT_TRUE(std::isfinite(glm::determinant(camera.view_from_world()))) << i;
            ASSERT_LT(camera.near, camera.far);
        }
        viewer::frame_bounds(camera, box, 0.5F);
        viewer::fit_clip_planes(camera, box);
        const render::View view(camera, {100, 200});
        for (int corner = 0; corner < 8; ++corner) {
            const glm::vec3 point(corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1);
            EXPECT_TRUE(view.intersects_frustum({point, point})) << corner;
        }
    }
}

TEST_F(ViewerDocument, RunsInputGeneratorOnceWithoutBlocking) {
    std::atomic<int> call_count = 0;
    std::atomic<bool> may_finish = false;
    document.open(directory / "made.material.toml", 1, [&](const Progress& progress) {
        progress.update("generating", 0.5F);
        ++call_count;
        wait_until([&] { return may_finish.load(); });
        directory.write("made.material.toml", make_unlit_material(red));
    });
    EXPECT_TRUE(wait_until([&] { return call_count > 0; }));
    EXPECT_EQ(document.get_load_status().value_or(viewer::LoadStatus()).stage, "generating");
    may_finish = true;
    EXPECT_TRUE(wait_for_color(1, 0, 0));
    directory.write("made.material.toml", make_unlit_material(green));
    EXPECT_TRUE(wait_for_color(0, 1, 0));
    EXPECT_EQ(call_count, 1);
}

}  // namespace
}  // namespace relief::test

#include "apps/cli/frame_options.hpp"
#include "apps/demo/demo.hpp"
#include "apps/viewer/viewer.hpp"
#include "base/paths.hpp"
#include "base/platform/platform.hpp"
#include "image/image_file.hpp"

namespace relief::cli {
namespace {

struct DemoArguments {
    std::optional<std::string> output;
    std::string sample_directory = viewer::get_sample_directory().string();
    bool no_window = false;
    bool force = false;
};

constexpr ImageInfo image_info{1280, 640, 3};

bool is_demo_image(const std::filesystem::path& path) try {
    const std::string bytes = read_image_file(path);
    return decode_image_info(bytes, path) == image_info && has_relief_encoding(bytes, path);
} catch (const Error&) {
    return false;
}

/// The user did not name the default output, so it replaces only an earlier demo's image.
std::string get_output_path(const DemoArguments& arguments) {
    if (arguments.output) return *arguments.output;
    return arguments.force ? "demo.png" : make_unused_path("demo", ".png", is_demo_image).string();
}

void render_demo(const DemoArguments& arguments, Context& context) {
    const std::string output = get_output_path(arguments);
    get_storage_format(image_info, output);
    render::DemoFiles files;
    const auto [loaded, device] = render::load_scene_and_create_device([&] {
        files = render::write_demo(arguments.sample_directory, arguments.force, context.progress);
        return load_scene(files.scene, {.progress = context.progress});
    });
    context.progress.update("Drawing", 0);
    // 2x2 supersampling: MSAA does not antialias relief silhouettes inside a polygon.
    constexpr int width = image_info.width;
    constexpr int height = image_info.height;
    render::Renderer renderer(device, render::create_city_layer);
    const Image supersampled =
        renderer.render(renderer.prepare(loaded), {2 * width, 2 * height, render::DebugView::color, 1});
    Image image = resize_image(supersampled, width, height, ColorSpace::srgb);
    render::draw_demo_divider(image);
    context.progress.throw_if_cancelled();
    write_image(output, image);
    context.console.log("Wrote " + output + ": a normal map on the left, and the relief baked from it on the right");
    context.result = {{"picture", output}, {"scene", files.scene.string()}, {"device", device.get_info().name}};
    report_output_warnings(context, files.warnings);
}

void run_demo(const DemoArguments& arguments, Context& context) {
    render_demo(arguments, context);
    if (arguments.no_window || !has_display()) return;
    try {
        viewer::run_viewer({.input = render::get_demo_material_path(arguments.sample_directory),
                            .starts_split = true,
                            .log = [&](std::string_view line) { context.console.log(line); }});
    } catch (const viewer::WindowError& error) {
        context.console.log(error.what());
    }
}

Action declare_demo(CLI::App& app) {
    const auto arguments = std::make_shared<DemoArguments>();
    app.add_option("-o,--output", arguments->output, "Output image (default: demo.png)");
    app.add_option("--keep", arguments->sample_directory,
                   "Directory for the sample's maps and scene (default: in the cache)");
    app.add_flag("--no-window", arguments->no_window, "Do not open the viewer, even if a display is available");
    add_force_flag(app, arguments->force);
    return [arguments](Context& context) { run_demo(*arguments, context); };
}

const Command demo_command(10, "demo", "Bake the built-in sample and render it with and without relief", "relief demo",
                           declare_demo);

}  // namespace
}  // namespace relief::cli

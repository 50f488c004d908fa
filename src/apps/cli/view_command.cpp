#include "apps/cli/frame_options.hpp"
#include "apps/viewer/viewer.hpp"
#include "geometry/shapes.hpp"

namespace relief::cli {
namespace {

struct ViewArguments {
    std::string input;
    viewer::ViewerOptions viewer;
};

void run_view(const ViewArguments& arguments, bool has_size, Context& context) {
    // An invalid file can be fixed while the viewer runs, but a mistyped path cannot, so only the latter is fatal.
    std::error_code error_code;
    if (!arguments.input.empty() && !parse_enum<Shape>(arguments.input) &&
        !std::filesystem::exists(arguments.input, error_code)) {
        throw Error(arguments.input, "cannot read: No such file or directory");
    }
    viewer::ViewerOptions options = arguments.viewer;
    options.input = arguments.input;
    if (has_size) options.window_size = {options.frame.width, options.frame.height};
    options.log = [&](std::string_view line) { context.console.log(line); };
    const viewer::ViewerSummary summary = viewer::run_viewer(options);
    context.result = {{"device", summary.device}, {"frames", summary.frame_count}, {"loads", summary.load_count}};
}

Action declare_view(CLI::App& app) {
    const auto arguments = std::make_shared<ViewArguments>();
    app.add_option("INPUT", arguments->input,
                   "A scene, material (baked or not), mesh or city; or drop one on the window");
    add_frame_options(app, arguments->viewer.frame, arguments->viewer.city);
    app.get_option("--size")->description("Window size in pixels (default: based on the screen size)");
    app.add_flag("--split", arguments->viewer.starts_split, "Start with normal mapping and relief side by side");
    return [arguments, &app](Context& context) { run_view(*arguments, app.count("--size") > 0, context); };
}

const Command view_command(80, "view", "Show a scene, material or mesh in a window, and reload it as its files change",
                           "relief view rocks/material.toml", declare_view);

}  // namespace
}  // namespace relief::cli

#include <format>

#include "apps/cli/frame_options.hpp"
#include "apps/inspect/capture.hpp"
#include "pipeline/page/report_directory.hpp"

namespace relief::cli {
namespace {
namespace fs = std::filesystem;

struct InspectArguments {
    std::string input;
    std::string output;
    std::vector<std::pair<int, int>> pixels;
    std::size_t texture_mebibytes = inspect::CaptureOptions().texture_budget_bytes >> 20;
    render::FrameOptions frame;
    city::ViewOptions city;
    bool force = false;
};

void print_pixel(Console& console, const inspect::PixelReport& report) {
    const std::string prefix = std::format("Pixel {},{}", report.pixel.x, report.pixel.y);
    if (report.draws.empty()) console.log(prefix + ": no draw wrote to it");
    for (const inspect::PixelDraw& event : report.draws) {
        console.log(std::format("{}: {}, with {}", prefix, event.draw.mesh, event.draw.material));
        for (const inspect::PropertyList& properties :
             {event.output, event.debug, event.ray ? event.ray->properties : inspect::PropertyList()}) {
            for (const inspect::Property& property : properties)
                console.log(std::format("  {:<13}{}", property.name, inspect::format_value(property.value)));
        }
    }
}

void run_inspect(const InspectArguments& arguments, Context& context) {
    inspect::CaptureOptions options{
        arguments.input, arguments.frame, {}, arguments.texture_mebibytes << 20, context.progress};
    for (const auto& [x, y] : arguments.pixels) options.pixels.emplace_back(x, y);
    const float aspect = static_cast<float>(options.frame.width) / options.frame.height;
    std::set<fs::path> sources;
    const auto [loaded, device] = render::load_scene_and_create_device(
        [&] { return load_scene(arguments.input, {aspect, context.progress, &sources}); });
    for (const std::string& warning : loaded.warnings) context.console.log(warning);

    render::Renderer renderer(device, render::create_city_layer);
    const render::PreparedScene scene = renderer.prepare(loaded);
    render::set_city_options(scene, arguments.city);
    inspect::Capture capture;
    render_interruptibly(context.progress, [&] { capture = inspect::capture_frame(renderer, loaded, scene, options); });
    ReportDirectory directory(arguments.output, "inspect", "frame.json",
                              {arguments.force, std::make_shared<InputFiles>(sources)}, context.progress);
    const std::vector<std::string> output_warnings = directory.write(capture.page, capture.json);
    const fs::path page_path = directory.get_page_path();
    const fs::path json_path = directory.get_json_path();

    if (!options.pixels.empty() || capture.nans.count > 0) {
        for (const inspect::PixelReport& pixel : capture.pixels) print_pixel(context.console, pixel);
    }
    if (capture.nans.count > 0) context.console.log(std::format("NaN or infinite pixels: {}", capture.nans.count));
    if (capture.omitted_level_count > 0) {
        context.console.log(
            std::format("The page omits the {} largest texture levels; --texture-memory raises the limit",
                        capture.omitted_level_count));
    }
    context.console.log(std::format("Wrote {} and {}", page_path.string(), json_path.string()));
    context.result = {{"page", page_path.string()},
                      {"frame", json_path.string()},
                      {"frame_ms", capture.milliseconds},
                      {"nan_pixels", capture.nans.count}};
    report_output_warnings(context, output_warnings);
}

Action declare_inspect(CLI::App& app) {
    const auto arguments = std::make_shared<InspectArguments>();
    app.add_option("INPUT", arguments->input, "A scene, material (baked or not), mesh or city")->required();
    app.add_option("-o,--output", arguments->output, "Output directory for index.html and frame.json")->required();
    app.add_option("--pixel", arguments->pixels,
                   "Pixel to inspect, from the top left; may be repeated (default: the center)")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("X,Y");
    add_frame_options(app, arguments->frame, arguments->city);
    app.add_option("--texture-memory", arguments->texture_mebibytes,
                   std::format("Budget in MiB for texture data embedded in the page (default: {})",
                               arguments->texture_mebibytes))
        ->check(CLI::Range(0, 4096).description(""));
    add_force_flag(app, arguments->force);
    return [arguments](Context& context) { run_inspect(*arguments, context); };
}

const Command inspect_command(95, "inspect", "Capture one frame's passes, textures and pixels as HTML and JSON",
                              "relief inspect rocks/material.toml -o frame --pixel 640,360", declare_inspect);

}  // namespace
}  // namespace relief::cli

#include <algorithm>
#include <chrono>

#include "apps/cli/frame_options.hpp"
#include "base/files.hpp"
#include "city/runtime/city_layer.hpp"
#include "render/output_image.hpp"

namespace relief::cli {
namespace {

struct RenderArguments {
    std::string input;
    std::string output;
    render::FrameOptions frame;
    city::ViewOptions city;
    int timed_frame_count = 0;
};

/// Measures from the start of command recording to GPU completion. The caller has already rendered one frame, so
/// shader compilation is excluded.
double measure_median_frame_ms(render::Renderer& renderer, const render::PreparedScene& scene,
                               const RenderArguments& arguments) {
    gpu::CommandList commands(renderer.get_device());
    std::vector<double> times(std::max(arguments.timed_frame_count, 1));
    for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        renderer.draw(commands, scene, arguments.frame);
        commands.submit_and_wait();
        time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
}

void report_city(const render::CityLayer& city, const city::ViewOptions& options, Image& image, Context& context) {
    const render::CityStats& stats = city.get_stats();
    context.result["city"] = {{"block_maps", stats.block_map_count},
                              {"meshes", stats.mesh_count},
                              {"bytes", stats.required_bytes},
                              {"error", stats.error}};
    if (!city.get_attribution().empty()) image.metadata["Copyright"] = city.get_attribution();
    if (stats.error > options.error)
        context.console.log("The city's screen-space error exceeds --error; increase --budget to reduce it");
}

void run_render(const RenderArguments& arguments, bool is_timed, Context& context) {
    get_storage_format({1, 1, 3}, arguments.output);
    render::FrameOptions options = arguments.frame;
    options.allow_cropping = true;
    std::set<std::filesystem::path> sources;
    const auto [loaded, device] = render::load_scene_and_create_device([&] {
        return load_scene(arguments.input,
                          {static_cast<float>(options.width) / options.height, context.progress, &sources});
    });
    for (const std::string& warning : loaded.warnings) context.console.log(warning);
    for (const std::filesystem::path& source : sources) check_not_overwriting(source, arguments.output);

    render::Renderer renderer(device, render::create_city_layer);
    const render::PreparedScene scene = renderer.prepare(loaded);
    render::set_city_options(scene, arguments.city);
    render::Frame frame;
    Image image;
    render_interruptibly(context.progress, [&] {
        image = render::convert_for_output(renderer.render(scene, options, &frame), options.show, arguments.output);
    });
    std::size_t draw_count = 0;
    for (const render::PassRecord& pass : frame.passes) draw_count += pass.draws.size();
    context.result = {{"device", device.get_info().name},
                      {"width", options.width},
                      {"height", options.height},
                      {"draws", draw_count}};
    if (const auto city = find_city_layer(scene)) report_city(*city, arguments.city, image, context);
    if (is_timed) {
        render_interruptibly(context.progress,
                             [&] { context.result["frame_ms"] = measure_median_frame_ms(renderer, scene, arguments); });
    }
    context.progress.throw_if_cancelled();
    write_image(arguments.output, image);
    if (arguments.timed_frame_count > 0)
        context.console.log("Median frame time: " + context.result["frame_ms"].dump() + " ms");
}

Action declare_render(CLI::App& app) {
    const auto arguments = std::make_shared<RenderArguments>();
    app.add_option("INPUT", arguments->input, "A scene, material (baked or not), mesh or city")->required();
    app.add_option("-o,--output", arguments->output, "Output image")->required();
    add_frame_options(app, arguments->frame, arguments->city);
    app.add_option("--frames", arguments->timed_frame_count,
                   "Number of additional frames to time (default: 1 with --json)")
        ->check(CLI::Range(1, 100000).description(""));
    return [arguments, &app](Context& context) {
        run_render(*arguments, arguments->timed_frame_count > 0 || app.count("--json") > 0, context);
    };
}

const Command render_command(70, "render", "Render a scene, material or mesh to an image, without a display",
                             "relief render rocks/material.toml -o rocks.png --size 1920x1080", declare_render);

}  // namespace
}  // namespace relief::cli

#include "apps/cli/frame_options.hpp"

#include <charconv>
#include <format>

#include "base/platform/platform.hpp"

namespace relief::cli {
namespace {

int parse_dimension(std::string_view digits) {
    int dimension = 0;
    const auto [end, error_code] = std::from_chars(digits.data(), digits.data() + digits.size(), dimension);
    return error_code == std::errc() && end == digits.data() + digits.size() ? dimension : 0;
}

void add_city_options(CLI::App& app, city::ViewOptions& options) {
    CLI::App& group = *app.add_option_group("Cities");
    add_enum_option<city::FarLodMode>(group, "--far", options.far,
                                      "Representation of distant buildings (default: auto, the faster)");
    group
        .add_option("--error", options.error,
                    "Maximum screen-space error in pixels (default: 1; 0 draws full-detail meshes)")
        ->check(CLI::Range(0.0F, 1000.0F).description(""));
    group.add_option("--budget", options.budget_mib, "GPU memory budget in MiB (default: 512)")
        ->check(CLI::Range(1, 1 << 20).description(""));
    group.add_flag("--levels", options.show_levels, "Color-code the quadtree levels");
    add_enum_option<city::CameraPathType>(group, "--path", options.path,
                                          "Animate the camera along a 60-second path; see --time");
}

}  // namespace

void add_frame_options(CLI::App& app, render::FrameOptions& options, city::ViewOptions& city_options) {
    const auto store_size = [&options](const std::string& size) {
        const std::size_t separator = std::min(size.find_first_of("xX"), size.size());
        options.width = parse_dimension(size.substr(0, separator));
        options.height = separator < size.size() ? parse_dimension(size.substr(separator + 1)) : 0;
        if (options.width < 1 || options.height < 1)
            throw CLI::ValidationError("--size", "expected WIDTHxHEIGHT, such as 1920x1080; got " + size);
    };
    app.add_option_function<std::string>(
           "--size", store_size, std::format("Image size in pixels (default: {}x{})", options.width, options.height))
        ->type_name("WxH");
    add_enum_option<render::DebugView>(app, "--show", options.show, "Shaded color, or a debug view (default: color)");
    app.add_option("--samples", options.samples,
                   std::format("Samples per pixel: 4 is MSAA, other counts supersample (default: {})", options.samples))
        ->check(CLI::Range(1, render::max_samples).description(""));
    add_enum_option<render::LightingMode>(app, "--passes", options.passes,
                                          "All lights in one pass (default), or one pass per light");
    app.add_option("--time", options.time, "Shader time in seconds (default: 0)");
    add_city_options(app, city_options);
}

void render_interruptibly(const Progress& progress, const std::function<void()>& draw) {
    restore_interrupt_handlers();
    progress.throw_if_cancelled();
    draw();
    install_interrupt_handlers();
}

}  // namespace relief::cli

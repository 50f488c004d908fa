#include "apps/cli/bake_options.hpp"

#include <format>

#include "material/names.hpp"
#include "material/surface.hpp"

namespace relief::cli {
namespace {

/// Parses FILE, FILE:CHANNEL or "none".
MapSource parse_map(const std::string& text) {
    if (text == "none") return {};
    const std::size_t colon = text.rfind(':');
    const auto channel =
        colon == std::string::npos ? std::nullopt : parse_enum<Channel>(to_lower(text.substr(colon + 1)));
    return {{channel ? text.substr(0, colon) : text}, channel};
}

std::string describe_wrap_modes(WrapModes wrap_modes) {
    if (wrap_modes.u == wrap_modes.v) return wrap_modes.u == WrapMode::wrap ? "it tiles" : "it does not tile";
    return wrap_modes.u == WrapMode::wrap ? "it tiles across only" : "it tiles downwards only";
}

}  // namespace

void add_bake_options(CLI::App& app, FindOptions& find_options, BakeOptions& options) {
    const CLI::Validator size_validator = CLI::Range(1, max_image_dimension).description("");
    app.add_option("--max-size", options.max_size, "Downsample every map to this maximum width and height")
        ->check(size_validator);
    app.add_option("--cone-size", options.surface.cone_size,
                   "Downsample the height map to this maximum width and height before computing cones")
        ->check(size_validator);

    SurfaceOptions& surface = options.surface;
    const std::string group = "Overrides (each is detected from the maps by default)";
    add_enum_option<NormalMapConvention>(
        app, "--green", surface.normal_convention,
        "Y convention of the normal map's green channel: up (OpenGL) or down (DirectX)")
        ->group(group);
    app.add_flag_callback(
           "--invert", [&] { surface.invert = true; }, "Invert the height map (white is low)")
        ->group(group);
    app.add_flag_callback(
           "--no-invert", [&] { surface.invert = false; }, "Do not invert the height map (white is high)")
        ->group(group)
        ->excludes("--invert");
    app.add_option_function<float>(
           "--depth", [&](float depth) { surface.depth = depth; }, "Relief depth, as a fraction of the longer side")
        ->check(CLI::Range(0.0F, max_depth).description(""))
        ->group(group);
    add_wrap_mode_option(app, surface.edge, "Wrap mode of the maps, for both axes or per axis")->group(group);
    for (const std::string& name : get_enum_names<TextureSlot>()) {
        const auto set_map_override = [&find_options, name](const std::string& text) {
            find_options.overrides[*parse_enum<TextureSlot>(name)] = parse_map(text);
        };
        app.add_option_function<std::string>("--" + name, set_map_override, "The " + name + " map")
            ->type_name("FILE[:r|g|b|a]|none")
            ->group(group);
    }
}

void print_detected_parameters(Console& console, const MaterialSource& source, const DetectedParameters& parameters) {
    const auto print_row = [&](std::string_view label, const std::string& value) {
        console.log(std::format("  {:<10} {}", label, value));
    };
    const auto print_parameter = [&](std::string_view label, const std::string& value,
                                     DetectionSource detection_source) {
        print_row(label, std::format("{} ({})", value, to_string(detection_source)));
    };
    console.log(source.name.generic_string());
    for (const auto& [slot, map] : source.maps) {
        const std::string channel = map.channel ? std::format(":{}", to_string(*map.channel)) : "";
        const bool is_gloss = map.inverted && slot != TextureSlot::height;
        print_row(to_string(slot),
                  map.file.get_display_path().filename().string() + channel + (is_gloss ? ", inverted" : ""));
    }
    print_row("relief", std::format("from the {}", to_string(parameters.height_source)));
    if (source.maps.contains(TextureSlot::normal))
        print_parameter("green", std::string(to_string(parameters.normal_convention)), parameters.convention_source);
    print_parameter("polarity", parameters.inverted ? "white is low, so inverted" : "white is high",
                    parameters.invert_source);
    print_parameter("depth", std::format("{:.3g}", parameters.depth), parameters.depth_source);
    print_parameter("edge", std::format("{}: {}", to_string(parameters.edge), describe_wrap_modes(parameters.edge)),
                    parameters.edge_source);
    for (const std::string& warning : parameters.warnings) print_row("check", warning);
}

}  // namespace relief::cli

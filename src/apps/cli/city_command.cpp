#include <format>
#include <memory>

#include "apps/cli/command.hpp"
#include "city/build/build.hpp"

namespace relief::cli {
namespace {

struct CityArguments {
    std::string source;
    std::string output_directory;
    city::BuildOptions options;
};

void run_city(const CityArguments& arguments, Context& context) {
    const city::BuildReport report =
        build_city(arguments.source, arguments.output_directory, arguments.options, context.progress);
    for (const std::string& line : report.warnings.format_messages()) context.console.log(line);
    for (const std::string& message : report.missing_materials)
        context.console.log("Using a white fallback material: " + message);
    if (!report.attribution.empty()) context.console.log("Data: " + report.attribution);
    if (const auto center = report.center_lon_lat) {
        // Swapped latitude and longitude are often still in range, so print the center for the user to verify.
        context.console.log(std::format("Center: {:.4f}° {}, {:.4f}° {}", std::abs(center->y),
                                        center->y < 0 ? 'S' : 'N', std::abs(center->x), center->x < 0 ? 'W' : 'E'));
    }
    context.console.log(std::format("{}: {} buildings in {} nodes", report.scene_file.string(), report.building_count,
                                    report.node_count));
    context.result = {{"buildings", report.building_count},
                      {"skipped", report.warnings.get_skipped_count()},
                      {"repaired", report.warnings.get_count(city::FeatureWarning::repaired)},
                      {"nodes", report.node_count},
                      {"attribution", report.attribution},
                      {"scene", report.scene_file.string()}};
    report_output_warnings(context, report.output_warnings);
}

Action declare_city(CLI::App& app) {
    const auto arguments = std::make_shared<CityArguments>();
    auto& [footprints, facade_options, attribution, force] = arguments->options;
    app.add_option("SOURCE", arguments->source, "Footprints (GeoJSON, OpenStreetMap PBF or XML), or a city model")
        ->required();
    app.add_option("-o,--output", arguments->output_directory, "Output directory")->required();
    add_enum_option<city::Coordinates>(app, "--coordinates", footprints.coordinates,
                                       "Units of GeoJSON coordinates (default: degrees)");
    app.add_option("--height-property", footprints.height_property,
                   "Name of a nonstandard property that stores building heights");
    app.add_option("--default-height", footprints.default_height,
                   "Height in meters of buildings that specify none (default: 9.6)")
        ->check(CLI::Range(0.1F, city::max_building_height));
    app.add_option("--facades", facade_options.facades, "Custom wall material, or a directory of several");
    app.add_option("--roofs", facade_options.roofs, "Custom roof material, or a directory of several");
    app.add_option("--tile", facade_options.tile_meters, "Tile size of the custom materials, in meters (default: 10)")
        ->check(CLI::Range(0.1F, 1000.0F));
    app.add_option("--attribution", attribution, "Data attribution, added to any in the source file");
    add_force_flag(app, force);
    return [arguments](Context& context) { run_city(*arguments, context); };
}

const Command city_command(130, "city", "Build a city of block maps from footprints or a model",
                           "relief city london.geojson -o london", declare_city);

}  // namespace
}  // namespace relief::cli

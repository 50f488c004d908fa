#include <algorithm>
#include <format>
#include <memory>

#include "apps/cli/bake_options.hpp"
#include "base/text.hpp"
#include "heightfield/cone_names.hpp"
#include "material/names.hpp"

namespace relief::cli {
namespace {
using nlohmann::json;

struct BakeArguments {
    std::string source;
    std::string output;
    FindOptions find_options;
    BakeOptions bake;
};

json make_report_json(const MaterialSource& source, const BakeReport& report) {
    json maps = json::object();
    for (const auto& [slot, map] : source.maps)
        maps[std::string(to_string(slot))] = map.file.get_display_path().string();
    return {
        {"name", source.name.generic_string()},
        {"output", report.output.string()},
        {"maps", maps},
        {"green", to_string(report.normal_convention)},
        {"depth", std::stod(std::format("{}", report.depth))},  // shortest float representation, as in material.toml
        {"edge", to_string(report.edge)},
        {"inverted", report.inverted},
        {"height_from", to_string(report.height_source)},
        {"doubts", report.warnings},
        {"output_warnings", report.output_warnings}};
}

std::string format_summary_line(const MaterialSource& source, const BakeReport& report) {
    std::vector<std::string> fields{
        std::format("from the {}{}", to_string(report.height_source), report.inverted ? ", inverted" : "")};
    if (source.maps.contains(TextureSlot::normal))
        fields.push_back(
            std::format("green {} ({})", to_string(report.normal_convention), to_string(report.convention_source)));
    fields.push_back(std::format("depth {:.3g}, {}", report.depth, to_string(report.edge)));
    for (const std::string& warning : report.warnings) fields.push_back("check: " + warning);
    return std::format("{}: {}", source.name.generic_string(), join(fields, ", "));
}

void report_batch(Context& context, const BatchReport& batch) {
    json materials = json::array();
    std::vector<std::string> errors;
    int unchanged_count = 0;
    int materials_with_warnings = 0;
    for (const BatchItem& item : batch.items) {
        if (!item.error.empty()) {
            errors.push_back(item.error);
            materials.push_back({{"name", item.source.name.generic_string()}, {"error", item.error}});
            continue;
        }
        if (!item.unchanged) context.console.log(format_summary_line(item.source, item.report));
        for (const std::string& warning : item.report.output_warnings) context.console.log(warning);
        materials.emplace_back(make_report_json(item.source, item.report))["unchanged"] = item.unchanged;
        unchanged_count += item.unchanged ? 1 : 0;
        materials_with_warnings += item.report.warnings.empty() ? 0 : 1;
    }
    for (const std::string& error : errors) context.console.log("relief: " + error);
    const std::size_t baked_count = batch.items.size() - errors.size() - unchanged_count;
    context.console.log(std::format("{} baked, {} unchanged, {} failed; {} to check in {}", baked_count,
                                    unchanged_count, errors.size(), materials_with_warnings,
                                    batch.contact_sheet.string()));
    context.result = {{"materials", materials},
                      {"baked", baked_count},
                      {"unchanged", unchanged_count},
                      {"failed", errors.size()},
                      {"contact_sheet", batch.contact_sheet.string()}};
    report_output_warnings(context, batch.output_warnings);
    context.failed = !errors.empty();
}

void run_bake(const BakeArguments& arguments, Context& context) {
    const BatchReport batch =
        bake(arguments.source, arguments.output, arguments.bake, arguments.find_options.overrides, context.progress);
    if (!batch.contact_sheet.empty()) return report_batch(context, batch);
    const BatchItem& item = batch.items.front();
    print_detected_parameters(context.console, item.source, item.report);
    context.result = make_report_json(item.source, item.report);
    report_output_warnings(context, item.report.output_warnings);
    context.console.log("Wrote " + item.report.output.string());
}

Action declare_bake(CLI::App& app) {
    const auto arguments = std::make_shared<BakeArguments>();
    BakeOptions& options = arguments->bake;
    app.add_option("SOURCE", arguments->source, "A material directory, zip archive, single map or material tree")
        ->required();
    app.add_option("-o,--output", arguments->output, "Output directory")->required()->type_name("DIR");
    add_enum_option<OutputLayout>(app, "--layout", options.layout,
                                  "Output layout: a material (default), or one engine texture");
    app.add_option_function<std::string>(
           "--format", [&](const std::string& name) { options.format = parse_enum<ImageFormat>(name); },
           "File format of every texture (default: PNG; JPEG sources are copied)")
        ->check(CLI::IsMember({"png", "tga", "dds", "ktx2"}))
        ->type_name("");
    add_enum_option<ConeKind>(app, "--kind", options.surface.kind, "Cone type (default: relaxed)");
    add_force_flag(app, options.force);
    add_bake_options(app, arguments->find_options, options);
    return [arguments](Context& context) { run_bake(*arguments, context); };
}

const Command bake_command(20, "bake", "Bake a material's maps into a self-contained material with true depth",
                           "relief bake Rocks007_1K-JPG.zip -o rocks", declare_bake);

}  // namespace
}  // namespace relief::cli

#include <format>
#include <memory>

#include "apps/cli/bake_options.hpp"
#include "apps/cli/command.hpp"
#include "material/names.hpp"
#include "pipeline/export/export.hpp"

namespace relief::cli {
namespace {
using nlohmann::json;

struct ExportArguments {
    std::string source;
    std::string output;
    FindOptions find_options;
    ExportOptions options;
};

std::size_t get_gpu_bytes(const ExportReport& report) {
    std::size_t sum = 0;
    for (const TextureMemory& texture : report.textures) sum += texture.bytes;
    return sum;
}

std::string format_mebibytes(std::size_t bytes) {
    return std::format("{:.2f} MiB", static_cast<double>(bytes) / (1 << 20));
}

json make_report_json(const MaterialSource& source, const std::filesystem::path& output_directory,
                      const ExportReport& report) {
    json textures = json::array();
    for (const auto& [file, width, height, bytes] : report.textures) {
        textures.push_back({{"file", file}, {"width", width}, {"height", height}, {"gpu_bytes", bytes}});
    }
    return {{"name", source.name.generic_string()},
            {"output", output_directory.string()},
            {"files", std::vector<std::string>(report.files.begin(), report.files.end())},
            {"textures", textures},
            {"gpu_bytes", get_gpu_bytes(report)},
            {"depth", std::stod(std::format("{}", report.depth))},
            {"edge", to_string(report.edge)},
            {"notes", report.warnings}};
}

void export_single(const MaterialSource& source, const BatchScope& scope, const ExportArguments& arguments,
                   Context& context) {
    const ExportReport report = export_material(source, arguments.output, arguments.options, context.progress, scope);
    print_detected_parameters(context.console, source, report);
    for (const std::string& warning : report.warnings) context.console.log("  note       " + warning);
    context.console.log("GPU memory: " + format_mebibytes(get_gpu_bytes(report)));
    for (const auto& [file, width, height, bytes] : report.textures) {
        context.console.log(std::format("  {:>10}  {}, {} x {}", format_mebibytes(bytes), file, width, height));
    }
    context.console.log(std::format("Wrote {}{}", arguments.output,
                                    arguments.options.plain ? "" : "; its README.md explains how to use it"));
    context.result = make_report_json(source, arguments.output, report);
}

void run_export_batch(const std::vector<MaterialSource>& sources, const BatchScope& scope,
                      const ExportArguments& arguments, std::vector<std::string> warnings, Context& context) {
    json materials = json::array();
    int failed_count = 0;
    const auto report_result = [&](const MaterialSource& source,
                                   const std::expected<ExportReport, std::string>& result) {
        if (!result) {
            context.console.log("relief: " + result.error());
            materials.push_back({{"name", source.name.generic_string()}, {"error", result.error()}});
            ++failed_count;
            return;
        }
        const std::filesystem::path directory = arguments.output / source.name;
        std::string line =
            std::format("{}: {} of GPU memory", directory.string(), format_mebibytes(get_gpu_bytes(*result)));
        for (const std::string& warning : result->DetectedParameters::warnings) line += "; check: " + warning;
        for (const std::string& warning : result->warnings) line += "; " + warning;
        context.console.log(line);
        materials.push_back(make_report_json(source, directory, *result));
    };
    warnings.append_range(
        export_batch(sources, arguments.output, scope, arguments.options, report_result, context.progress));
    context.result = {{"materials", materials}, {"failed", failed_count}};
    report_output_warnings(context, warnings);
    context.console.log(std::format("{} exported, {} failed", sources.size() - failed_count, failed_count));
    context.failed = failed_count > 0;
}

void run_export(ExportArguments& arguments, Context& context) {
    arguments.find_options.normal_convention =
        arguments.options.bake.surface.normal_convention.value_or(NormalMapConvention::opengl);
    arguments.find_options.excluded_directory = arguments.output;
    std::vector<std::string> warnings;
    const std::vector<MaterialSource> sources =
        find_export_sources(arguments.source, arguments.find_options, context.progress, &warnings);
    // Overrides can select a subset of the tree.
    BatchScope scope;
    if (arguments.find_options.overrides.empty()) {
        scope = {arguments.options.plain ? "export plain" : "export", arguments.source, arguments.output};
    }
    std::error_code error_code;
    if (!scope.is_batch(sources, std::filesystem::exists(arguments.output / sources.front().name / export_manifest_name,
                                                         error_code))) {
        export_single(sources.front(), scope, arguments, context);
        report_output_warnings(context, warnings);
    } else {
        run_export_batch(sources, scope, arguments, std::move(warnings), context);
    }
}

Action declare_export(CLI::App& app) {
    const auto arguments = std::make_shared<ExportArguments>();
    ExportOptions& options = arguments->options;
    app.add_option("MATERIAL", arguments->source, "Any input of bake, a baked material, or a material file")
        ->required();
    add_enum_option<Engine>(app, "--to", options.engine, "Target engine, or a shading language for a custom renderer")
        ->required();
    app.add_option("-o,--output", arguments->output, "Output directory")->required()->type_name("DIR");
    app.add_flag("--plain", options.plain, "Write only a height map, for the engine's built-in parallax");
    app.add_flag_callback(
        "--no-self-shadows", [&] { options.self_shadows = false; },
        "Disable self-shadows by default (three, godot, ogre)");
    app.add_flag("--true-depth", options.true_depth, "Write the hit's depth by default (three, godot, ogre)");
    add_force_flag(app, options.bake.force);
    add_bake_options(app, arguments->find_options, options.bake);
    return [arguments](Context& context) { run_export(*arguments, context); };
}

const Command export_command(26, "export", "Write a material with true depth for an engine",
                             "relief export Rocks007_1K-JPG.zip --to godot -o game/materials/rocks", declare_export);

}  // namespace
}  // namespace relief::cli

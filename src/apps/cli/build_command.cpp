#include <format>
#include <memory>

#include "apps/cli/command.hpp"
#include "base/text.hpp"
#include "pipeline/build/build.hpp"
#include "render/effect_compiler.hpp"

namespace relief::cli {
namespace {

struct BuildArguments {
    std::string asset_list;
    std::string output;
    std::string depfile;
    bool force = false;
};

void run_build(const BuildArguments& arguments, Context& context) {
    const BuildReport report = build_assets(
        arguments.asset_list, {arguments.output, arguments.depfile, render::make_effect_compiler(), arguments.force},
        context.progress);
    for (const std::string& warning : report.warnings) context.console.log(warning);
    for (const std::string& error : report.errors) context.console.log("relief: " + error);
    if (!report.failed_assets.empty())
        context.console.log(std::format("Not built: {}", join(report.failed_assets, ", ")));
    context.console.log(std::format("{} built, {} unchanged, {} failed; {} files written in {}", report.built_count,
                                    report.unchanged_count, report.failed_assets.size(), report.written_files.size(),
                                    report.manifest.parent_path().string()));
    context.result = {
        {"manifest", report.manifest.string()}, {"built", report.built_count}, {"unchanged", report.unchanged_count},
        {"failed", report.failed_assets},       {"errors", report.errors},     {"remarks", report.warnings},
        {"written", report.written_files}};
    context.failed = !report.errors.empty();
}

Action declare_build(CLI::App& app) {
    const auto arguments = std::make_shared<BuildArguments>();
    app.add_option("ASSETS", arguments->asset_list,
                   R"(A TOML file such as: assets = ["level.scene.toml", "textures/*.png"])")
        ->required();
    app.add_option("-o,--output", arguments->output, "Output directory (default: the asset list's `output`, or built)")
        ->type_name("DIR");
    app.add_option("--depfile", arguments->depfile, "Write a Ninja or Make dependency file for DIR/manifest.json")
        ->type_name("FILE");
    add_force_flag(app, arguments->force);
    return [arguments](Context& context) { run_build(*arguments, context); };
}

const Command build_command(65, "build", "Incrementally build an asset list into a self-contained directory",
                            "relief build assets.toml -o built --depfile built/assets.d", declare_build);

}  // namespace
}  // namespace relief::cli

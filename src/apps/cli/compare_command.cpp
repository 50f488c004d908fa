#include <iostream>
#include <memory>

#include "apps/cli/command.hpp"
#include "apps/compare/comparison.hpp"
#include "pipeline/page/report_directory.hpp"

namespace relief::cli {
namespace {

struct CompareArguments {
    std::string material;
    std::string output;
    std::optional<float> depth;
    int ray_count = BenchmarkOptions{}.ray_count;
    std::optional<std::array<int, 2>> size;
    bool force = false;
};

void run_compare(const CompareArguments& arguments, bool print_table, Context& context) {
    const TestMaterial material = load_test_material(arguments.material, arguments.depth, context.progress);
    ReportDirectory directory(arguments.output, "compare", "compare.json", {arguments.force}, context.progress);

    const gpu::Device device = gpu::Device::get_shared();
    BenchmarkOptions options = BenchmarkOptions::get_defaults(device);
    options.ray_count = arguments.ray_count;
    if (arguments.size) options.frame_size = {(*arguments.size)[0], (*arguments.size)[1]};
    const Comparison comparison = compare_methods(device, material, options, context.progress);

    context.result = to_json(comparison);
    const std::string json = context.result.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
    // Unlike in other commands, the key is omitted when it is empty, so that --json prints exactly compare.json.
    if (const auto warnings = directory.write(to_html_report(comparison), json); !warnings.empty())
        report_output_warnings(context, warnings);
    context.console.log("Wrote " + directory.get_page_path().string());
    if (print_table) std::cout << to_table(comparison);
}

Action declare_compare(CLI::App& app) {
    const auto arguments = std::make_shared<CompareArguments>();
    app.add_option("MATERIAL", arguments->material, "A material file, directory, zip archive or single map")
        ->required();
    app.add_option("-o,--output", arguments->output, "Output directory for index.html and compare.json")->required();
    app.add_option("--depth", arguments->depth,
                   "Relief depth, as a fraction of the longer side (default: the material's)")
        ->check(CLI::Range(1e-6, 1.0).description(""));
    app.add_option("--rays", arguments->ray_count, "Ray count at each of the five view angles (default: 100000)")
        ->check(CLI::Range(1, 4'000'000).description(""));
    app.add_option("--size", arguments->size, "Size of the timed frame (default: 3840x2160, or 320x180 without a GPU)")
        ->delimiter('x')
        ->type_name("WxH")
        ->check(CLI::Range(1, 8192).description(""));
    add_force_flag(app, arguments->force);
    return [arguments, &app](Context& context) { run_compare(*arguments, app.count("--json") == 0, context); };
}

const Command compare_command(90, "compare", "Benchmark every tracing method against an exact ray caster",
                              "relief compare rocks/material.toml -o report", declare_compare);

}  // namespace
}  // namespace relief::cli

#include "apps/compare/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <nlohmann/json.hpp>

namespace relief {
namespace {

std::string format_significant_digits(double value, int digits) {
    const int integer_digits = value > 0 ? static_cast<int>(std::floor(std::log10(value))) + 1 : digits;
    return std::format("{:.{}f}", value, std::max(digits - integer_digits, 0));
}

nlohmann::json metrics_to_json(const TracerMetrics& metrics) {
    return {{"rays", metrics.score.ray_count},
            {"wrong", metrics.score.wrong_hit_count},
            {"wrong_percent", metrics.score.get_wrong_hit_percent()},
            {"fetches", metrics.score.get_mean_fetches()},
            {"most_fetches", metrics.score.max_fetches},
            {"compute_ms", metrics.compute_ms},
            {"fragment_ms", metrics.fragment_ms}};
}

}  // namespace

Comparison compare_methods(const gpu::Device& device, const TestMaterial& test_material,
                           const BenchmarkOptions& options, const Progress& progress) {
    const TracerBenchmark benchmark(device, options);
    const GpuTestMaterial gpu_material(device, test_material);
    Comparison comparison{.material = test_material.name,
                          .map_size = {test_material.relaxed.heights.width, test_material.relaxed.heights.height},
                          .depth = test_material.depth,
                          .device = device.get_info(),
                          .options = options,
                          .results = benchmark.run(gpu_material, progress)};
    for (const int degrees : view_angles) {
        progress.update("drawing", static_cast<float>(comparison.views.size()) / view_angles.size());
        comparison.views.push_back(render_comparison_view(benchmark, gpu_material, degrees));
    }
    return comparison;
}

std::string format_percent(double percent) {
    return percent > 0 ? format_significant_digits(percent, 2) + "%" : "0";
}

std::string format_time_ms(double milliseconds) {
    return format_significant_digits(milliseconds, 3);
}

std::string to_table(const Comparison& comparison) {
    std::string table = std::format(
        "{}: {} x {}, depth {:.3g}. {} rays at each of five angles; times for {} x {} on {}\n\n", comparison.material,
        comparison.map_size.x, comparison.map_size.y, comparison.depth, comparison.options.ray_count,
        comparison.options.frame_size.x, comparison.options.frame_size.y, comparison.device.name);
    const auto add_row = [&](const auto&... cells) {
        table += std::format("{:<14}{:>9}{:>11}{:>9}{:>7}{:>12}{:>13}\n", cells...);
    };
    add_row("method", "wrong", "at 75°", "fetches", "max", "compute ms", "fragment ms");
    const auto grazing_angle_index = std::ranges::find(measured_angles, 75) - measured_angles.begin();
    for (const BenchmarkResult& result : comparison.results) {
        const TracerMetrics total = result.get_overall();
        add_row(result.tracer_config.name, format_percent(total.score.get_wrong_hit_percent()),
                format_percent(result.by_angle[grazing_angle_index].score.get_wrong_hit_percent()),
                std::format("{:.1f}", total.score.get_mean_fetches()), total.score.max_fetches,
                format_time_ms(total.compute_ms), format_time_ms(total.fragment_ms));
    }
    return table;
}

nlohmann::json to_json(const Comparison& comparison) {
    nlohmann::json methods = nlohmann::json::array();
    for (const BenchmarkResult& result : comparison.results) {
        nlohmann::json& method = methods.emplace_back(metrics_to_json(result.get_overall()));
        method["name"] = result.tracer_config.name;
        method["method"] = to_string(result.tracer_config.tracer.method);
        for (std::size_t i = 0; i < measured_angles.size(); ++i) {
            method["angles"].emplace_back(metrics_to_json(result.by_angle[i]))["degrees"] = measured_angles[i];
        }
    }
    return {{"format", 1},
            {"material", comparison.material},
            {"size", {comparison.map_size.x, comparison.map_size.y}},
            {"depth", comparison.depth},
            {"device", comparison.device.name},
            {"frame", {comparison.options.frame_size.x, comparison.options.frame_size.y}},
            {"methods", methods}};
}

}  // namespace relief

// Error rates, fetch counts and timings of the tracers. See docs/performance/tracing.md for the method and results.

#include <format>
#include <print>

#include "apps/compare/comparison.hpp"
#include "bench.hpp"
#include "fixtures/height_maps.hpp"

namespace relief::bench {
namespace {

constexpr float depth = 0.05f;
constexpr int real_ray_count = 170'000;  // per map and angle: 10.2 million in total on twelve maps
constexpr int thin_ray_count = 100'000;

std::vector<TestMaterial> make_test_materials(const std::vector<test::NamedHeights>& height_maps) {
    std::vector<TestMaterial> materials;
    materials.reserve(height_maps.size());
    for (const auto& [name, heights] : height_maps)
        materials.emplace_back(name, ConeMap{heights, find_cones(heights)}, depth);
    return materials;
}

std::vector<BenchmarkResult> trace_on_cpu(const TestMaterial& material, int count) {
    std::vector<BenchmarkResult> results;
    for (const TracerConfig& tracer_config : get_tracer_configs()) results.push_back({tracer_config});
    for (std::size_t angle = 0; angle < measured_angles.size(); ++angle) {
        const int degrees = measured_angles[angle];
        const auto rays = make_random_rays(material.relaxed.heights, depth, degrees, count, degrees);
        const std::vector<double> exact = compute_exact_hits(material.relaxed, rays);
        for (BenchmarkResult& result : results) {
            const Tracer& tracer = result.tracer_config.tracer;
            const auto hits = trace_rays(material.get_cone_map(tracer.method), rays, {tracer, depth});
            result.by_angle[angle].score = compute_hit_metrics(material.relaxed.heights, rays, hits, exact);
        }
    }
    return results;
}

/// Results for several maps.
struct ResultTable {
    std::vector<std::string> names;
    std::vector<std::vector<BenchmarkResult>> by_map;

    template <typename Measure>
    ResultTable(const std::vector<test::NamedHeights>& height_maps, const Measure& measure) {
        for (const TestMaterial& material : make_test_materials(height_maps)) {
            names.push_back(material.name);
            by_map.push_back(measure(material));
        }
    }

    [[nodiscard]] BenchmarkResult combine_maps(std::size_t tracer_index) const {
        BenchmarkResult result{get_tracer_configs()[tracer_index]};
        for (std::size_t angle = 0; angle < measured_angles.size(); ++angle) {
            std::vector<TracerMetrics> metrics_by_map;
            metrics_by_map.reserve(by_map.size());
            for (const std::vector<BenchmarkResult>& results : by_map)
                metrics_by_map.push_back(results[tracer_index].by_angle[angle]);
            result.by_angle[angle] = combine_metrics(metrics_by_map);
        }
        return result;
    }
};

std::string format_error_rate(const TracerMetrics& metrics) {
    return format_percent(metrics.score.get_wrong_hit_percent());
}

std::string format_per_ray(const HitMetrics& score, std::int64_t count) {
    return std::format("{:.2f}", score.get_mean_per_ray(count));
}

void print_errors(const ResultTable& real, const ResultTable& thin) {
    std::print("\n{} rays on the real maps, and {} on each thin one.\n",
               real.combine_maps(0).get_overall().score.ray_count, thin.by_map[0][0].get_overall().score.ray_count);
    print_header(
        {"method", "fetches", "most", "wrong", "wrong rays", "at 75°", thin.names[0], thin.names[1], thin.names[2]});
    for (std::size_t i = find_tracer_index("offset"); i < get_tracer_configs().size(); ++i) {
        const BenchmarkResult result = real.combine_maps(i);
        const TracerMetrics all = result.get_overall();
        print_row(
            {result.tracer_config.name, format_per_ray(all.score, all.score.fetches),
             std::to_string(all.score.max_fetches), format_error_rate(all), std::to_string(all.score.wrong_hit_count),
             format_error_rate(result.by_angle[3]), format_error_rate(thin.by_map[0][i].get_overall()),
             format_error_rate(thin.by_map[1][i].get_overall()), format_error_rate(thin.by_map[2][i].get_overall())});
    }
}

void print_cone_details(const ResultTable& real, const ResultTable& thin) {
    const std::size_t cone = find_tracer_index("cone");
    print_header({"cone, on", "fetches", "of which patch solves", "most", "wrong rays"});
    const auto print = [](const std::string& name, const HitMetrics& score) {
        print_row({name, format_per_ray(score, score.fetches), format_per_ray(score, score.patch_solves),
                   std::to_string(score.max_fetches), std::to_string(score.wrong_hit_count)});
    };
    const BenchmarkResult all = real.combine_maps(cone);
    print("all real maps", all.get_overall().score);
    for (std::size_t i = 0; i < measured_angles.size(); ++i) {
        print(std::format("at {}°", measured_angles[i]), all.by_angle[i].score);
    }
    for (const ResultTable* table : {&real, &thin}) {
        for (std::size_t i = 0; i < table->names.size(); ++i)
            print(table->names[i], table->by_map[i][cone].get_overall().score);
    }
}

void print_times(const ResultTable& real, const std::string& stage, double TracerMetrics::* time) {
    print_header({stage + ", ms", "30°", "45°", "60°", "75°", "85°", "mean", "÷ cone"});
    const double cone_ms = real.combine_maps(find_tracer_index("cone")).get_overall().*time;
    for (std::size_t i = find_tracer_index("normal"); i < get_tracer_configs().size(); ++i) {
        const BenchmarkResult result = real.combine_maps(i);
        std::vector<std::string> row{result.tracer_config.name};
        for (const TracerMetrics& metrics : result.by_angle) row.push_back(format_time_ms(metrics.*time));
        row.push_back(format_time_ms(result.get_overall().*time));
        row.push_back(std::format("{:.2f}", result.get_overall().*time / cone_ms));
        print_row(row);
    }
}

void run_on_cpu() {
    require_data();
    const ResultTable real(test::load_all_material_heights(),
                           [](const TestMaterial& material) { return trace_on_cpu(material, real_ray_count); });
    const ResultTable thin(test::make_thin_feature_maps(1024),
                           [](const TestMaterial& material) { return trace_on_cpu(material, thin_ray_count); });
    print_errors(real, thin);
    print_cone_details(real, thin);
}

void run_on_gpu() {
    require_data();
    const gpu::Device device = gpu::Device::get_shared();
    const auto measure = [&](const std::vector<test::NamedHeights>& height_maps, const BenchmarkOptions& options) {
        const TracerBenchmark tracer_benchmark(device, options);
        return ResultTable(height_maps,
                           [&](const TestMaterial& material) { return tracer_benchmark.run({device, material}); });
    };
    BenchmarkOptions options = BenchmarkOptions::get_defaults(device);
    options.ray_count = device.get_info().is_software ? real_ray_count / 10 : real_ray_count;
    std::print("\n{}, {} × {}.\n", device.get_info().name, options.frame_size.x, options.frame_size.y);
    const ResultTable real = measure(test::load_all_material_heights(), options);
    print_errors(real, measure(test::make_thin_feature_maps(1024),
                               {.ray_count = std::min(thin_ray_count, options.ray_count), .frame_size = {1, 1}}));
    print_times(real, "compute", &TracerMetrics::compute_ms);
    print_times(real, "fragment", &TracerMetrics::fragment_ms);
}

const BenchmarkRegistration on_cpu("tracing", "The tracers' errors and fetches, compiled as C++", run_on_cpu);
const BenchmarkRegistration on_gpu("tracing-gpu", "The tracers' errors and times on the Vulkan device", run_on_gpu);

}  // namespace
}  // namespace relief::bench

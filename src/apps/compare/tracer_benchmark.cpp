#include "apps/compare/tracer_benchmark.hpp"

#include "base/parallel.hpp"

namespace relief {
namespace {

const GpuRelief& select_cone_map(std::size_t tracer_index, const GpuTestMaterial& test_material) {
    const bool is_relaxed = get_cone_kind(get_tracer_configs()[tracer_index].tracer.method) == ConeKind::relaxed;
    return is_relaxed ? test_material.relaxed : test_material.conservative;
}

}  // namespace

TracerMetrics combine_metrics(std::span<const TracerMetrics> metrics) {
    TracerMetrics total;
    for (const TracerMetrics& angle_metrics : metrics) {
        total.score += angle_metrics.score;
        total.compute_ms += angle_metrics.compute_ms / static_cast<double>(metrics.size());
        total.fragment_ms += angle_metrics.fragment_ms / static_cast<double>(metrics.size());
    }
    return total;
}

BenchmarkOptions BenchmarkOptions::get_defaults(const gpu::Device& device) {
    if (device.get_info().is_software) return {.frame_size = {320, 180}, .run_count = 2};
    return {.frame_size = {3840, 2160}, .run_count = 4};
}

GpuTestMaterial::GpuTestMaterial(const gpu::Device& device, const TestMaterial& test_material)
    : source(test_material),
      relaxed(device, source.relaxed, source.depth),
      conservative(device, source.conservative, source.depth) {}

TracerBenchmark::TracerBenchmark(const gpu::Device& device, const BenchmarkOptions& options)
    : options_(options),
      target_(make_timing_target(device, options.frame_size.x, options.frame_size.y)),
      tracers_(get_tracer_configs().size()) {
    parallel_each(static_cast<int>(tracers_.size()),
                  [&](int i) { tracers_[i].emplace(device, get_tracer_configs()[i].tracer); });
}

std::vector<TracedHit> TracerBenchmark::trace(std::size_t tracer_index, const GpuTestMaterial& test_material,
                                              const std::vector<TextureRay>& rays) const {
    return tracers_[tracer_index]->trace(select_cone_map(tracer_index, test_material), rays);
}

std::vector<BenchmarkResult> TracerBenchmark::run(const GpuTestMaterial& test_material,
                                                  const Progress& progress) const {
    const ConeMap& map = test_material.source.relaxed;
    std::vector<BenchmarkResult> results;
    for (const TracerConfig& tracer_config : get_tracer_configs()) results.push_back({tracer_config});
    for (std::size_t angle_index = 0; angle_index < measured_angles.size(); ++angle_index) {
        const int degrees = measured_angles[angle_index];
        const auto rays =
            make_random_rays(map.heights, test_material.source.depth, degrees, options_.ray_count, degrees);
        const std::vector<double> exact = compute_exact_hits(map, rays);
        for (std::size_t i = 0; i < results.size(); ++i) {
            progress.update("measuring", static_cast<float>(angle_index * results.size() + i) /
                                             static_cast<float>(measured_angles.size() * results.size()));
            const auto measure_ms = [&](ShaderStage stage) {
                return tracers_[i]->measure_ms(select_cone_map(i, test_material), degrees, target_, stage,
                                               options_.run_count);
            };
            results[i].by_angle[angle_index] = {
                compute_hit_metrics(map.heights, rays, trace(i, test_material, rays), exact),
                measure_ms(ShaderStage::compute), measure_ms(ShaderStage::fragment)};
        }
    }
    return results;
}

}  // namespace relief

// Benchmarks every TracerConfig on one device: error rates under that device's texture filtering, and GPU times.
#pragma once

#include "apps/compare/gpu_tracer.hpp"
#include "apps/compare/test_material.hpp"
#include "heightfield/trace/measure.hpp"

namespace relief {

/// The measurements of one tracer at one angle, or aggregated over several angles.
struct TracerMetrics {
    HitMetrics score;
    double compute_ms = 0;  ///< time to trace one frame, without shading
    double fragment_ms = 0;
};

/// Sums the scores and averages the times.
TracerMetrics combine_metrics(std::span<const TracerMetrics> metrics);

struct BenchmarkResult {
    TracerConfig tracer_config;
    std::array<TracerMetrics, measured_angles.size()> by_angle;

    [[nodiscard]] TracerMetrics get_overall() const { return combine_metrics(by_angle); }
};

struct BenchmarkOptions {
    int ray_count = 100'000;  ///< per angle
    glm::ivec2 frame_size{};  ///< in pixels, of the timed frames
    int run_count = 1;        ///< repetitions of each timed frame; the minimum time is reported

    /// Selects 3840 × 2160 frames on a GPU, and 320 × 180 on a software device.
    static BenchmarkOptions get_defaults(const gpu::Device& device);
};

/// The cone maps of a TestMaterial, uploaded to a device.
struct GpuTestMaterial {
    GpuTestMaterial(const gpu::Device& device, const TestMaterial& test_material);

    const TestMaterial& source;
    GpuRelief relaxed;
    GpuRelief conservative;
};

class TracerBenchmark {
public:
    /// Compiles the pipelines of every TracerConfig.
    TracerBenchmark(const gpu::Device& device, const BenchmarkOptions& options);

    /// Returns one result per TracerConfig, in the same order.
    [[nodiscard]] std::vector<BenchmarkResult> run(const GpuTestMaterial& test_material,
                                                   const Progress& progress = {}) const;

    /// Traces `rays` with the TracerConfig at `tracer_index`.
    [[nodiscard]] std::vector<TracedHit> trace(std::size_t tracer_index, const GpuTestMaterial& test_material,
                                               const std::vector<TextureRay>& rays) const;

private:
    BenchmarkOptions options_;
    gpu::Texture target_;
    std::vector<std::optional<GpuTracer>> tracers_;
};

}  // namespace relief

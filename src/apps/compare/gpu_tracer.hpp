// Runs the tracers on a Vulkan device without shading, to measure their error rates and GPU times.
#pragma once

#include "heightfield/trace/tracer.hpp"
#include "vulkan/pipeline.hpp"
#include "vulkan/resources.hpp"

namespace relief {

/// Mip level 0 of a cone map on a device, and the relief depth to trace it with.
struct GpuRelief {
    GpuRelief(const gpu::Device& device, const ConeMap& map, float relief_depth);

    gpu::Texture texture;
    gpu::Sampler sampler;
    float depth;
};

/// Creates the render target of the timed frames.
gpu::Texture make_timing_target(const gpu::Device& device, int width, int height);

class GpuTracer {
public:
    GpuTracer(const gpu::Device& device, const Tracer& tracer);

    /// Traces at most four million rays. The fetch counts do not distinguish patch solves from other fetches.
    [[nodiscard]] std::vector<TracedHit> trace(const GpuRelief& relief, const std::vector<TextureRay>& rays) const;

    /// Returns the minimum GPU time of `run_count` runs in which the compute or fragment `stage` fills `target` with
    /// hits of rays at `degrees` from the normal. The frame covers the whole map.
    [[nodiscard]] double measure_ms(const GpuRelief& relief, double degrees, const gpu::Texture& target,
                                    ShaderStage stage, int run_count) const;

private:
    gpu::Device device_;
    gpu::Pipeline ray_list_pipeline_;
    gpu::Pipeline compute_pipeline_;
    gpu::Pipeline fragment_pipeline_;
};

}  // namespace relief

// The cone search as compute shaders (shaders/bake).
#pragma once

#include <array>

#include "relief/cone.hpp"
#include "vulkan/pipeline.hpp"

namespace relief {

struct GpuConeResult {
    ConeCodes codes;                   ///< bit-identical to the CPU's result
    std::array<double, 4> stage_ms{};  ///< GPU time, excluding transfers: near, bounds, far, minimum filter
};

class GpuConeSearch {
public:
    /// Throws an Error if the device lacks the subgroup operations that the search needs.
    explicit GpuConeSearch(const gpu::Device& device);

    /// Throws an Error if the map exceeds the device's maxStorageBufferRange. Thread safe.
    [[nodiscard]] GpuConeResult find_cones(const HeightMap& heights, const ConeOptions& options,
                                           const Progress& progress = {}) const;

private:
    gpu::Device device_;
    gpu::Pipeline near_, bounds_, far_, min_filter_;
};

}  // namespace relief

// Renders each tracer's hits as images. All use the same CPU shading, so the images differ only in their hits.
#pragma once

#include <glm/vec3.hpp>

#include "apps/compare/tracer_benchmark.hpp"

namespace relief {

inline constexpr std::array view_angles{45, 75, 85};

struct ColorStop {
    float value;
    glm::vec3 srgb;  ///< in [0, 255]
};

/// The color ramps of the heat maps. A legend spaces the stops evenly.
std::span<const ColorStop> get_error_ramp();
std::span<const ColorStop> get_fetch_ramp();

struct MethodImages {
    Image shaded;
    Image error;       ///< correct hits in gray, wrong hits colored by get_error_ramp()
    Image fetches;     ///< colored by get_fetch_ramp()
    HitMetrics score;  ///< over the pixels of this view
};

/// An orthographic view, so that every ray makes the same angle with the normal.
struct ComparisonView {
    int degrees = 0;
    Image exact;
    std::vector<MethodImages> methods;  ///< one per TracerConfig, in the same order
    Image fetch_difference;             ///< orange where `cone` needs more fetches than POM 32, blue where fewer
};

ComparisonView render_comparison_view(const TracerBenchmark& benchmark, const GpuTestMaterial& test_material,
                                      int degrees);

}  // namespace relief

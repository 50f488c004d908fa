// Side view of a relief ray: the height profile under it, and every cone and step of its trace.
#pragma once

#include <cstdint>
#include <optional>

#include "apps/inspect/property_list.hpp"
#include "render/renderer.hpp"

namespace relief::inspect {

/// The paths that share one legend entry.
struct Series {
    enum class Style {
        area,     ///< a polyline, filled down to the bottom of the plot
        polygon,  ///< convex, with an outline and a translucent fill
        line,
        dots,
    };
    std::string name;
    Style style = Style::line;
    std::uint32_t color = 0;  ///< 0xRRGGBB
    float weight = 1;         ///< line width or dot radius, in points
    /// x is the horizontal distance in texels from the ray's entry point; y is the height in [0, 1].
    std::vector<std::vector<glm::vec2>> paths;
};

struct RayPlot {
    glm::vec2 min{0};  ///< `min` and `max` are the corners of the visible region
    glm::vec2 max{1};
    std::vector<Series> series;
    std::string caption;  ///< states the axis ranges
    PropertyList properties;
};

/// Replays `ray`, as the GPU reported it, with the shader's tracer compiled for the CPU. Returns nullopt if `material`
/// does not trace rays or `ray` is not finite.
std::optional<RayPlot> plot_ray(const render::ProbedRay& ray, const render::PreparedMaterial& material);

}  // namespace relief::inspect

template <>
inline constexpr auto relief::enum_names<relief::inspect::Series::Style> =
    std::to_array<std::string_view>({"ground", "polygon", "line", "dots"});

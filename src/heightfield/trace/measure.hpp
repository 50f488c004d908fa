// Accuracy and cost metrics for tracers, measured on identical rays against the reference ray caster.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "heightfield/trace/tracer.hpp"

namespace relief {

/// The angles from the normal at which tracers are measured, in degrees.
inline constexpr std::array measured_angles{30, 45, 60, 75, 85};

/// A tracer with its display name and description.
struct TracerConfig {
    std::string name;
    Tracer tracer;
    std::string description;
};

/// Returns every method, plus parallax occlusion mapping with typical engine settings. Method::cone is last.
const std::vector<TracerConfig>& get_tracer_configs();
std::size_t find_tracer_index(std::string_view name);

/// Returns `direction_uv` for a ray at `degrees` from the normal and `azimuth` radians from +u. Assumes square texels.
glm::vec2 compute_direction_uv(glm::ivec2 size, float depth, double degrees, double azimuth);

/// Returns rays with uniformly distributed origins and azimuths. Deterministic for a given `seed`.
std::vector<TextureRay> make_random_rays(const HeightMap& heights, float depth, double degrees, int count,
                                         unsigned seed);

/// Calls exact_hit() for each ray, in parallel.
std::vector<double> compute_exact_hits(const ConeMap& map, const std::vector<TextureRay>& rays);

/// Calls trace_ray() for each ray, in parallel.
std::vector<TracedHit> trace_rays(const ConeMap& map, const std::vector<TextureRay>& rays, const TraceOptions& options);

/// Returns the horizontal distance between the hits at `t` and `exact_t`, in texels.
double compute_error_texels(const HeightMap& heights, const TextureRay& ray, double t, double exact_t);

struct HitMetrics {
    std::int64_t ray_count = 0;
    std::int64_t wrong_hit_count = 0;  ///< hits more than one texel from the exact hit, or NaN
    std::int64_t fetches = 0;
    std::int64_t patch_solves = 0;
    int max_fetches = 0;

    HitMetrics& operator+=(const HitMetrics& other);
    [[nodiscard]] double get_mean_per_ray(std::int64_t count) const { return static_cast<double>(count) / ray_count; }
    [[nodiscard]] double get_wrong_hit_percent() const { return 100 * get_mean_per_ray(wrong_hit_count); }
    [[nodiscard]] double get_mean_fetches() const { return get_mean_per_ray(fetches); }
};

HitMetrics compute_hit_metrics(const HeightMap& heights, const std::vector<TextureRay>& rays,
                               const std::vector<TracedHit>& hits, const std::vector<double>& exact);

}  // namespace relief

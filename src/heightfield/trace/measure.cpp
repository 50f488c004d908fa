#include "heightfield/trace/measure.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "base/parallel.hpp"
#include "heightfield/trace/exact.hpp"

namespace relief {
namespace {

template <typename Cast>
auto cast_all(const std::vector<TextureRay>& rays, const Cast& cast) {
    std::vector<decltype(cast(rays.front()))> hits(rays.size());
    parallel_ranges(static_cast<int>(rays.size()), [&](int begin, int end) {
        std::transform(rays.begin() + begin, rays.begin() + end, hits.begin() + begin, cast);
    });
    return hits;
}

}  // namespace

const std::vector<TracerConfig>& get_tracer_configs() {
    static const std::vector<TracerConfig> configs{
        {"flat", {Method::flat}, "The colour map alone."},
        {"normal", {Method::normal}, "Normal mapping."},
        {"offset", {Method::offset}, "Parallax mapping with offset limiting."},
        {"binary", {Method::binary}, "Eight bisections."},
        {"POM 32", {Method::linear, 32, 0}, "Parallax occlusion mapping: 32 layers, then a secant."},
        {"POM 64", {Method::linear, 64, 0}, "Parallax occlusion mapping: 64 layers, then a secant."},
        {"POM per texel", {Method::linear, 0, 0}, "Parallax occlusion mapping: one texel a step, then a secant."},
        {"linear", {Method::linear}, "Relief mapping: 32 layers, then five bisections."},
        {"cone-step", {Method::cone_step}, "Cone step mapping, on conservative cones."},
        {"relaxed", {Method::relaxed}, "Relaxed cones, at least one cell a step, then five bisections."},
        {"cone", {Method::cone}, "Relaxed cones while they are wide, then an exact solve in each cell."},
    };
    return configs;
}

std::size_t find_tracer_index(std::string_view name) {
    return std::ranges::find(get_tracer_configs(), name, &TracerConfig::name) - get_tracer_configs().begin();
}

glm::vec2 compute_direction_uv(glm::ivec2 size, float depth, double degrees, double azimuth) {
    const double texels = std::tan(degrees * std::numbers::pi / 180) * depth * std::max(size.x, size.y);
    return {texels * std::cos(azimuth) / size.x, texels * std::sin(azimuth) / size.y};
}

std::vector<TextureRay> make_random_rays(const HeightMap& heights, float depth, double degrees, int count,
                                         unsigned seed) {
    std::mt19937 random(seed);
    const auto uniform = [&] { return std::ldexp(static_cast<double>(random()), -32); };
    std::vector<TextureRay> rays(count);
    for (TextureRay& ray : rays) {
        ray.origin = {uniform(), uniform()};
        ray.direction_uv =
            compute_direction_uv({heights.width, heights.height}, depth, degrees, 2 * std::numbers::pi * uniform());
    }
    return rays;
}

std::vector<double> compute_exact_hits(const ConeMap& map, const std::vector<TextureRay>& rays) {
    return cast_all(rays, [&](const TextureRay& ray) {
        return exact_hit(map.heights, map.options.edge, ray.origin, ray.direction_uv);
    });
}

std::vector<TracedHit> trace_rays(const ConeMap& map, const std::vector<TextureRay>& rays,
                                  const TraceOptions& options) {
    return cast_all(rays, [&](const TextureRay& ray) { return trace_ray(map, ray, options); });
}

double compute_error_texels(const HeightMap& heights, const TextureRay& ray, double t, double exact_t) {
    const double x = static_cast<double>(ray.direction_uv.x) * heights.width;
    const double y = static_cast<double>(ray.direction_uv.y) * heights.height;
    return std::abs(t - exact_t) * std::sqrt(x * x + y * y);
}

HitMetrics& HitMetrics::operator+=(const HitMetrics& other) {
    ray_count += other.ray_count;
    wrong_hit_count += other.wrong_hit_count;
    fetches += other.fetches;
    patch_solves += other.patch_solves;
    max_fetches = std::max(max_fetches, other.max_fetches);
    return *this;
}

HitMetrics compute_hit_metrics(const HeightMap& heights, const std::vector<TextureRay>& rays,
                               const std::vector<TracedHit>& hits, const std::vector<double>& exact) {
    HitMetrics metrics;
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const bool is_correct = compute_error_texels(heights, rays[i], hits[i].t, exact[i]) <= 1;
        metrics += {1, is_correct ? 0 : 1, hits[i].fetches, hits[i].patch_solves, hits[i].fetches};
    }
    return metrics;
}

}  // namespace relief

// Tests the reference ray caster against analytic surfaces, and the tracers against the reference ray caster.
#include <cmath>
#include <limits>

#include <rapidcheck.h>

#include "fixtures/height_maps.hpp"
#include "fixtures/worst_case_heights.hpp"
#include "heightfield/trace/exact.hpp"
#include "heightfield/trace/measure.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

ConeMap make_cone_map(const HeightMap& heights, Method method = Method::cone, WrapModes wrap_modes = {}) {
    const ConeOptions options{get_cone_kind(method), wrap_modes};
    return {heights, find_cones(heights, options), options};
}

HitMetrics measure_tracer(const ConeMap& map, int rays_per_angle, const TraceOptions& options = {}) {
    HitMetrics metrics;
    for (const int degrees : measured_angles) {
        const auto rays = make_random_rays(map.heights, options.depth, degrees, rays_per_angle, 1000 + degrees);
        metrics +=
            compute_hit_metrics(map.heights, rays, trace_rays(map, rays, options), compute_exact_hits(map, rays));
    }
    return metrics;
}

int random_int(int min, int max) {
    return *rc::gen::resize(100, rc::gen::inRange(min, max + 1));
}

HeightMap make_thin_wall() {
    HeightMap heights(64, 64);
    for (int y = 0; y < 64; ++y) heights(40, y) = 65535;
    return heights;
}

TEST(ExactCaster, MatchesAnalyticRampIntersection) {
    // Between the outer texel centers, the height is (64 u - 0.5) / 63.
    const HeightMap ramp = make_worst_case_heights("ramp", 64, 8);
    for (const double direction_uv : {-0.3, 0.0, 0.4}) {
        const double expected = (1 - (64 * 0.5 - 0.5) / 63) / (1 + 64 * direction_uv / 63);
        EXPECT_NEAR(exact_hit(ramp, WrapMode::clamp, {0.5, 0.3}, {direction_uv, 0.7}), expected, 2e-5);
    }
}

TEST(ExactCaster, MatchesAnalyticSphereIntersection) {
    const HeightMap dome = make_worst_case_heights("dome", 513, 513);
    // In units of the radius: (0.3 t - 0.6)² + (1 - t)² = 1.
    const double a = 0.3 * 0.3 + 1;
    const double b = -2 * 0.6 * 0.3 - 2;
    const double expected = (-b - std::sqrt(b * b - 4 * a * 0.36)) / (2 * a);
    const double radius = 256.0 / 513;
    EXPECT_NEAR(exact_hit(dome, WrapMode::clamp, {0.5 - 0.6 * radius, 0.5}, {0.3 * radius, 0}), expected, 1e-4);
}

TEST(ExactCaster, FindsInteriorMaximumOfSaddlePatch) {
    // Along this diagonal of the center cell, the height is 2 s (1 - s): 0 at both ends and 0.5 at the midpoint.
    HeightMap saddle(4, 4);
    saddle(1, 2) = saddle(2, 1) = 65535;
    const auto hit = [&](double height_at_center) {
        const double t = 1 - height_at_center;
        return exact_hit(saddle, WrapMode::clamp, glm::dvec2(0.5 - 100 * t), glm::dvec2(100)) - t;
    };
    EXPECT_NEAR(hit(0.49), -std::sqrt(0.01 / 2) / 400, 1e-5);
    EXPECT_GT(hit(0.51), 0.4);
}

TEST(ExactCaster, RespectsWrapMode) {
    EXPECT_NEAR(exact_hit(make_thin_wall(), WrapMode::wrap, {0.9, 0.5}, {2, 0}), (64 + 40.5 - 57.6) / (128 + 1), 1e-9);
    EXPECT_NEAR(exact_hit(make_thin_wall(), WrapMode::clamp, {0.9, 0.5}, {2, 0}), 1, 1e-9);
}

TEST(Tracers, IntersectConstantHeightMap) {
    for (const TracerConfig& config : get_tracer_configs()) {
        if (config.tracer.method <= Method::offset) continue;
        for (const int height : {0, 20000, 65535}) {
            const ConeMap map = make_cone_map(HeightMap(16, 8, height), config.tracer.method);
            for (const glm::vec2 direction_uv : {glm::vec2(0), glm::vec2(0.3, 0), glm::vec2(-2, 1)}) {
                EXPECT_NEAR(trace_ray(map, {{0.3, 0.6}, direction_uv}, {config.tracer}).t, 1 - height / 65535.0, 1e-4)
                    << config.name << " at height " << height;
            }
        }
    }
}

TEST(Tracers, OffsetEqualsDepthTimesSine) {
    const ConeMap map = make_cone_map(HeightMap(8, 8, 0));
    const TextureRay ray{{0.5, 0.5}, compute_direction_uv({8, 8}, 0.05f, 60, 0)};
    EXPECT_NEAR(trace_ray(map, ray, {{Method::offset}}).t * ray.direction_uv.x, 0.05 * std::sqrt(0.75), 1e-6);
}

TEST(Tracers, ConeHitsThinWallThatLinearSearchMisses) {
    const TextureRay ray{{0.1, 0.5}, {4, 0}};
    const double exact = exact_hit(make_thin_wall(), WrapMode::wrap, ray.origin, ray.direction_uv);
    EXPECT_NEAR(trace_ray(make_cone_map(make_thin_wall()), ray).t, exact, 1e-6);
    EXPECT_GT(trace_ray(make_cone_map(make_thin_wall()), ray, {{Method::linear}}).t, exact + 0.1);
}

TEST(Tracers, BaselinesAreAccurateOnSmoothWaves) {
    const HeightMap heights = make_worst_case_heights("waves", 257, 257);
    for (const char* name : {"POM per texel", "linear", "cone-step", "relaxed"}) {
        const Tracer& tracer = get_tracer_configs()[find_tracer_index(name)].tracer;
        EXPECT_LT(measure_tracer(make_cone_map(heights, tracer.method), 2000, {tracer}).get_wrong_hit_percent(), 0.3)
            << name;
    }
}

TEST(ConeTracer, MeetsErrorAndFetchTargetsOnRealMaterials) {
    SKIP_WITHOUT_DATA(get_material_paths());
    HitMetrics exact_weights;
    HitMetrics eight_bit_weights;
    for (const auto& [name, heights] : load_all_material_heights()) {
        const ConeMap map = make_cone_map(heights);
        exact_weights += measure_tracer(map, 4000);
        eight_bit_weights += measure_tracer(map, 1000, {.filtering = Filtering::eight_bit_weights});
    }
    ASSERT_EQ(exact_weights.ray_count, 12 * 4000 * measured_angles.size());
    EXPECT_LE(exact_weights.get_wrong_hit_percent(), 0.001);
    EXPECT_LE(exact_weights.get_mean_fetches(), 14);
    EXPECT_LE(eight_bit_weights.get_wrong_hit_percent(), 0.005);
}

TEST(ConeTracer, MeetsErrorTargetOnThinFeatures) {
    for (const auto& [name, heights] : make_thin_feature_maps(256)) {
        EXPECT_LE(measure_tracer(make_cone_map(heights), 10000, {.depth = 0.2f}).get_wrong_hit_percent(), 0.01) << name;
    }
}

TEST(ConeTracer, HasSubTexelAccuracy) {
    for (const std::string& name : get_worst_case_names()) {
        const ConeMap map = make_cone_map(make_worst_case_heights(name, 96, 64));
        for (const int degrees : {10, 45, 80}) {
            const auto rays = make_random_rays(map.heights, 0.15f, degrees, 2000, 1);
            const std::vector<double> exact = compute_exact_hits(map, rays);
            int inaccurate_count = 0;
            for (std::size_t i = 0; i < rays.size(); ++i) {
                if (compute_error_texels(map.heights, rays[i], trace_ray(map, rays[i]).t, exact[i]) > 0.02)
                    ++inaccurate_count;
            }
            EXPECT_LE(inaccurate_count, 2) << name << " at " << degrees;
        }
    }
}

TEST(ConeTracer, MatchesExactCasterOnRandomMaps) {
    EXPECT_TRUE(rc::check([] {
        const HeightMap heights = make_worst_case_heights(*rc::gen::elementOf(get_worst_case_names()),
                                                          random_int(1, 90), random_int(1, 90), random_int(0, 999));
        const ConeMap map =
            make_cone_map(heights, *rc::gen::element(Method::cone, Method::cone_step),
                          {static_cast<WrapMode>(random_int(0, 1)), static_cast<WrapMode>(random_int(0, 1))});
        RC_ASSERT(measure_tracer(map, 200, {.depth = random_int(1, 300) / 1000.0f}).wrong_hit_count <= 1);
    }));
}

TEST(ConeTracer, HandlesRaysAlongCellEdgesAndCorners) {
    const ConeMap map = make_cone_map(make_worst_case_heights("noise", 32, 32));
    std::vector<TextureRay> rays;
    for (int start = 0; start < 64 * 64; ++start) {
        const glm::vec2 origin = glm::vec2(start % 64, start >> 6) / 64.0f;
        for (const float x : {-1, 0, 1}) {
            for (const float y : {-1, 0, 1}) rays.push_back({origin, {x, y}});
        }
    }
    const HitMetrics metrics =
        compute_hit_metrics(map.heights, rays, trace_rays(map, rays, {}), compute_exact_hits(map, rays));
    EXPECT_LE(metrics.wrong_hit_count, 3);
    EXPECT_LT(metrics.max_fetches, 60);
}

TEST(Tracers, TerminateOnDegenerateRays) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    for (const TracerConfig& config : get_tracer_configs()) {
        const ConeMap map = make_cone_map(make_worst_case_heights("noise", 32, 32), config.tracer.method);
        for (const float direction_uv : {0.0f, 1e-30f, 1e3f, 1e6f, infinity, -infinity, std::nanf("")}) {
            const TracedHit hit = trace_ray(map, {{0.2, 0.7}, {direction_uv, direction_uv / 3}}, {config.tracer});
            EXPECT_LE(hit.fetches, 7000) << config.name << " with direction " << direction_uv;
            if (!std::isfinite(direction_uv)) continue;
            EXPECT_THAT(hit.t, AllOf(testing::Ge(-1e-3), testing::Le(1.001)))
                << config.name << " with direction " << direction_uv;
        }
    }
}

TEST(ConeTracer, RecordsSteps) {
    const ConeMap map = make_cone_map(make_thin_wall());
    std::vector<TraceStep> steps;
    const TracedHit hit = trace_ray(map, {{0.1, 0.5}, {1, 0}}, {}, &steps);
    ASSERT_EQ(steps.size(), hit.fetches);
    EXPECT_EQ(steps.front().kind, TraceStep::Kind::sample);
    EXPECT_EQ(steps.front().height_above_surface, 1);
    EXPECT_NEAR(steps.front().ratio, 29.0 / 64, 0.02);  // from the nearest 3 × 3 neighbor to the wall's previous copy
    EXPECT_EQ(steps.back().kind, TraceStep::Kind::cell);
    EXPECT_THAT(hit.t, AllOf(testing::Ge(steps.back().t), testing::Le(steps.back().end)));
}

}  // namespace
}  // namespace relief::test

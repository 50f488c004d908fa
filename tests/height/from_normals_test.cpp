#include <algorithm>
#include <cmath>
#include <numeric>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/parallel.hpp"
#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "heightfield/poisson.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

constexpr int one_percent = 655;

HeightField integrate_with_detected_options(const NormalMap& normals) {
    const NormalMapAnalysis analysis = analyze_normal_map(normals);
    return integrate_normal_map(normals, {analysis.normal_convention, analysis.edge});
}

void expect_recovered(int width, int height, const HeightFunction& function, WrapModes wrap_modes, int bits = 16) {
    SCOPED_TRACE(testing::Message() << width << " x " << height);
    const NormalMap normals = make_normal_map(width, height, function, bits);
    const HeightField ground_truth = make_height_field(width, height, function);
    const HeightField actual = integrate_with_detected_options(normals);
    EXPECT_EQ(analyze_normal_map(normals).edge, wrap_modes);
    EXPECT_LT(get_max_difference(actual.heights, ground_truth.heights), bits == 16 ? one_percent / 3 : 2 * one_percent);
    EXPECT_NEAR(actual.depth / ground_truth.depth, 1, bits == 16 ? 0.003 : 0.02);
}

TEST(HeightFromNormals, RecoversTilingWavesOfAnySize) {
    for (const auto& [width, height] : {std::pair(64, 64), {127, 61}, {33, 257}, {300, 200}}) {
        expect_recovered(width, height, make_waves(width, height), WrapMode::wrap);
        expect_recovered(width, height, make_waves(width, height), WrapMode::wrap, 8);
    }
}

TEST(HeightFromNormals, PreservesTiltOfNonTilingMap) {
    expect_recovered(96, 80, make_waves(150, 140), WrapMode::clamp);
    expect_recovered(50, 70, [](double x, double y) { return 0.3 * x - 0.1 * y; }, WrapMode::clamp);
    expect_recovered(64, 64, [](double x, double) { return std::tanh((x - 30) / 4); },
                     {WrapMode::clamp, WrapMode::wrap});
}

TEST(HeightFromNormals, DetectsWrapModePerAxis) {
    expect_recovered(128, 80, make_waves(128, 128), {WrapMode::wrap, WrapMode::clamp});
    expect_recovered(80, 128, make_waves(128, 128), {WrapMode::clamp, WrapMode::wrap});
}

TEST(HeightFromNormals, AcceptsSingleRowOrColumn) {
    const HeightFunction ramp = [](double x, double y) { return 0.2 * (x + y); };
    for (const auto& [width, height] : {std::pair(500, 1), {1, 500}, {2, 1}}) {
        const HeightField actual =
            integrate_normal_map(make_normal_map(width, height, ramp), {.edge = WrapMode::clamp});
        EXPECT_LT(get_max_difference(actual.heights, make_height_field(width, height, ramp).heights), one_percent);
    }
    EXPECT_EQ(integrate_with_detected_options(make_normal_map(1, 1, ramp)).depth, 0);
}

TEST(HeightFromNormals, ResultIsIndependentOfYConvention) {
    const NormalMap opengl = make_normal_map(90, 70, make_waves(90, 70), 8);
    const NormalMap directx = flip_normal_y(opengl);
    EXPECT_EQ(analyze_normal_map(directx).normal_convention, NormalMapConvention::directx);
    EXPECT_GT(analyze_normal_map(directx).convention_confidence, 0.8);
    EXPECT_EQ(integrate_with_detected_options(opengl).heights, integrate_with_detected_options(directx).heights);
}

TEST(HeightFromNormals, DetectsConventionOnShallow8BitSurface) {
    const HeightFunction shallow = [wave = make_waves(512, 512)](double x, double y) { return wave(x, y) / 20; };
    const NormalMapAnalysis analysis = analyze_normal_map(flip_normal_y(make_normal_map(512, 512, shallow, 8)));
    EXPECT_EQ(analysis.normal_convention, NormalMapConvention::directx);
}

TEST(HeightFromNormals, ReportsAmbiguousConventionForSeparableSurface) {
    const HeightFunction ridges = [](double x, double y) { return std::sin(x / 3) + std::sin(y / 5); };
    const NormalMapAnalysis analysis = analyze_normal_map(make_normal_map(64, 64, ridges, 8));
    EXPECT_FALSE(analysis.is_convention_confident());
    EXPECT_EQ(analysis.normal_convention, NormalMapConvention::opengl);
}

TEST(HeightFromNormals, DepthIsIndependentOfResolution) {
    const float low_resolution_depth =
        integrate_with_detected_options(make_normal_map(64, 64, make_waves(64, 64), 8)).depth;
    EXPECT_NEAR(integrate_with_detected_options(make_normal_map(256, 256, make_waves(256, 256), 8)).depth /
                    low_resolution_depth,
                1, 0.01);
}

TEST(HeightFromNormals, TreatsOneQuantizationStepAsFlat) {
    NormalMap normals(40, 30);
    for (std::size_t i = 0; i < normals.texels.size(); ++i) {
        normals.texels[i].x = 257 * (127 + i % 3);
        normals.texels[i].y = 257 * (127 + i / 7 % 3);
    }
    EXPECT_EQ(analyze_normal_map(normals).type, NormalMapType::flat);
    EXPECT_EQ(integrate_with_detected_options(normals).heights, HeightMap(40, 30, 65535));
    EXPECT_EQ(integrate_with_detected_options(normals).depth, 0);
}

TEST(HeightFromNormals, DoesNotTiltFlat8BitRegions) {
    const HeightFunction bump = [](double x, double y) {
        return 2 * std::exp(-std::pow(std::hypot(x - 99, y - 99) / 8, 2));
    };
    const HeightMap heights =
        integrate_normal_map(make_normal_map(200, 200, bump, 8), {.edge = WrapMode::clamp}).heights;
    EXPECT_LT(std::max(heights(0, 0), heights(199, 199)), one_percent);
    EXPECT_EQ(heights(99, 99), 65535);
}

TEST(HeightFromNormals, IntegratesIslandsIndependently) {
    const HeightFunction slopes = [](double x, double y) { return x < 64 ? 0.5 * y : -0.5 * y; };
    for (const std::uint16_t background : {0, 128 * 257, 65535}) {
        NormalMap normals = make_normal_map(128, 100, slopes);
        for (int y = 0; y < 100; ++y) {
            for (int x = 0; x < 128; ++x) {
                if (y < 10 || y > 90 || x < 5 || x > 120 || x == 64)
                    normals(x, y) = {background, background, background};
            }
        }
        EXPECT_TRUE(analyze_normal_map(normals).has_islands);
        const HeightField actual = integrate_with_detected_options(normals);
        EXPECT_NEAR(actual.depth * 128, 40, 0.2);
        for (int y = 0; y < 100; ++y) {  // empty texels copy the nearest island texel
            const int expected = 65535 * std::clamp(y - 10, 0, 80) / 80;
            ASSERT_NEAR(actual.heights(63, y), expected, one_percent);
            ASSERT_NEAR(actual.heights(65, y), 65535 - expected, one_percent);
        }
    }
}

TEST(HeightFromNormals, IsIndependentOfThreadCount) {
    const NormalMap normals = make_normal_map(301, 257, make_waves(200, 300), 8);
    HeightMap single_threaded;
    run_with_thread_limit(1, [&] { single_threaded = integrate_with_detected_options(normals).heights; });
    EXPECT_EQ(integrate_with_detected_options(normals).heights, single_threaded);
}

TEST(HeightFromNormals, CanBeCancelled) {
    std::atomic<bool> cancel = false;
    const Progress progress{[&](std::string_view, float fraction) { cancel = fraction > 0; }, &cancel};
    EXPECT_THROW(integrate_normal_map(make_normal_map(64, 64, make_waves(64, 64)), {}, progress), Cancelled);
}

RC_GTEST_PROP(HeightFromNormals, NormalizesOutputForAnyInput, ()) {
    NormalMap normals(*rc::gen::inRange(1, 20), *rc::gen::inRange(1, 20));
    const auto component_value = rc::gen::element<std::uint16_t>(0, 9000, 32768, 40000, 65535);
    for (Normal& normal : normals.texels) normal = {*component_value, *component_value, *component_value};
    const HeightField actual = integrate_with_detected_options(normals);
    RC_ASSERT(actual.depth >= 0 && actual.depth < 100);
    RC_ASSERT(std::ranges::max(actual.heights.texels) == 65535);
    RC_ASSERT(std::ranges::min(actual.heights.texels) == (actual.depth > 0 ? 0 : 65535));
}

RC_GTEST_PROP(Poisson, RecoversHeightsFromExactGradientsWithAnyWeights, ()) {
    Array2D<float> ground_truth(*rc::gen::inRange(1, 24), *rc::gen::inRange(1, 24));
    for (float& height : ground_truth.texels) height = *rc::gen::element(0.0F, 0.3F, 1.0F);
    PoissonProblem problem{{ground_truth.width, ground_truth.height}, {ground_truth.width, ground_truth.height}};
    for (int y = 0; y < ground_truth.height; ++y) {
        for (int x = 0; x < ground_truth.width; ++x) {
            problem.target_gradients.right(x, y) = ground_truth((x + 1) % ground_truth.width, y) - ground_truth(x, y);
            problem.target_gradients.down(x, y) = ground_truth(x, (y + 1) % ground_truth.height) - ground_truth(x, y);
            problem.weights.right(x, y) = *rc::gen::element(0.2F, 1.0F);
            problem.weights.down(x, y) = *rc::gen::element(0.2F, 1.0F);
        }
    }
    const auto wrap_modes = rc::gen::element(WrapMode::wrap, WrapMode::clamp);
    remove_border_edges(problem.weights, {*wrap_modes, *wrap_modes});
    const Array2D<float> actual = solve_poisson(problem, "", {});
    for (std::size_t i = 0; i < ground_truth.texels.size(); ++i) {
        RC_ASSERT(std::abs(actual.texels[i] - actual.texels[0] - ground_truth.texels[i] + ground_truth.texels[0]) <
                  0.03);
    }
}

TEST(RealNormals, MeetErrorTargetsWithDetectedParameters) {
    SKIP_WITHOUT_DATA(get_material_paths());
    std::vector<double> errors;
    std::vector<double> consistent_errors;
    for (const std::filesystem::path& directory : list_material_directories()) {
        const PublishedMaps maps = read_published_maps(directory);
        const NormalMapAnalysis analysis = analyze_normal_map(maps.normals);
        SCOPED_TRACE(maps.name);
        EXPECT_EQ(analysis.type, NormalMapType::tangent_space);
        EXPECT_TRUE(analysis.is_convention_confident());
        EXPECT_EQ(analysis.normal_convention, maps.convention);
        EXPECT_EQ(analysis.edge, WrapMode::wrap);
        EXPECT_EQ(detect_wrap_modes(maps.heights), WrapMode::wrap);
        const HeightFit fit = fit_heights(maps.heights, maps.normals, maps.convention);
        EXPECT_TRUE(fit.is_consistent && !fit.inverted);
        const double error = compute_height_error(
            integrate_normal_map(maps.normals, {analysis.normal_convention}).heights, maps.heights);
        errors.push_back(error);
        if (maps.is_consistent) consistent_errors.push_back(error);
    }
    const auto compute_mean = [](const std::vector<double>& values) {
        return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
    };
    ASSERT_EQ(errors.size(), 12);
    ASSERT_EQ(consistent_errors.size(), 5);
    EXPECT_LT(compute_mean(errors), 6.4);
    EXPECT_LT(compute_mean(consistent_errors), 2.8);
}

TEST(RealNormals, AreShiftInvariantAndClampWhenCropped) {
    SKIP_WITHOUT_DATA("materials/Rocks007");
    const PublishedMaps maps = read_published_maps(get_data_path("materials/Rocks007"));
    const HeightMap heights = integrate_with_detected_options(maps.normals).heights;
    for (const int shift : {512, 333}) {
        const HeightMap shifted =
            integrate_with_detected_options(crop_wrapped(maps.normals, shift, shift, 1024, 1024)).heights;
        EXPECT_LT(get_max_difference(shifted, crop_wrapped(heights, shift, shift, 1024, 1024)),
                  shift == 512 ? 16 : one_percent);
    }
    EXPECT_EQ(analyze_normal_map(crop_wrapped(maps.normals, 0, 50, 1024, 400)).edge,
              WrapModes(WrapMode::wrap, WrapMode::clamp));
    EXPECT_EQ(detect_wrap_modes(crop_wrapped(maps.heights, 50, 0, 400, 1024)),
              WrapModes(WrapMode::clamp, WrapMode::wrap));
}

}  // namespace
}  // namespace relief::test

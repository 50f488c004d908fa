#include <cmath>

#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

HeightMap quantize_to_8_bits(HeightMap heights) {
    for (std::uint16_t& height : heights.texels) height = (height + 128) / 257 * 257;
    return heights;
}

TEST(NormalizeHeights, RescalesRangeAndPreservesConstantMap) {
    HeightMap heights(3, 1);
    heights.texels = {26214, 39321, 30583};
    EXPECT_NEAR(normalize_heights(heights), 0.2, 1e-6);
    EXPECT_THAT(heights.texels, testing::ElementsAre(0, 65535, 21845));
    HeightMap constant(4, 4, 1234);
    EXPECT_EQ(normalize_heights(constant), 0);
    EXPECT_EQ(constant, HeightMap(4, 4, 1234));
}

TEST(DetectWrapModes, DistinguishesRampFromCheckerboard) {
    const HeightFunction ramp = [](double x, double) { return x; };
    const HeightFunction checkerboard = [](int x, int y) { return (x / 16 + y / 16) % 2; };
    EXPECT_EQ(detect_wrap_modes(make_height_field(64, 64, ramp).heights), WrapModes(WrapMode::clamp, WrapMode::wrap));
    EXPECT_EQ(detect_wrap_modes(make_height_field(64, 64, checkerboard).heights), WrapMode::wrap);
    EXPECT_EQ(detect_wrap_modes(HeightMap(1, 1)), WrapMode::wrap);
}

TEST(NormalsFromHeight, MatchesAnalyticNormals) {
    for (const WrapMode wrap_mode : {WrapMode::wrap, WrapMode::clamp}) {
        const HeightField surface = make_height_field(256, 128, make_waves(256, 128));
        const NormalMap actual = normals_from_height(surface.heights, surface.depth, wrap_mode);
        const NormalMap exact = make_normal_map(256, 128, make_waves(256, 128));
        const int tolerance = wrap_mode == WrapMode::wrap ? 100 : 1000;
        for (std::size_t i = 0; i < exact.texels.size(); ++i) {
            ASSERT_NEAR(actual.texels[i].x, exact.texels[i].x, tolerance);
            ASSERT_NEAR(actual.texels[i].y, exact.texels[i].y, tolerance);
        }
    }
}

TEST(FitHeights, FindsDepthAndPolarityAtAnySize) {
    const NormalMap normals = make_normal_map(200, 100, make_waves(200, 100), 8);
    for (const int height : {50, 100, 300}) {
        HeightField surface = make_height_field(2 * height, height, make_waves(2 * height, height));
        const HeightFit fit = fit_heights(quantize_to_8_bits(surface.heights), normals, NormalMapConvention::opengl);
        EXPECT_TRUE(fit.is_height_correlated() && !fit.inverted);
        EXPECT_NEAR(fit.depth / surface.depth, 1, 0.03);
        invert_heights(surface.heights);
        EXPECT_TRUE(fit_heights(surface.heights, flip_normal_y(normals), NormalMapConvention::directx).inverted);
    }
    EXPECT_FALSE(fit_heights(HeightMap(200, 100, 65535), normals, NormalMapConvention::opengl).is_consistent);
}

TEST(FitHeights, DistinguishesGlossFromHeightInRealMaterials) {
    SKIP_WITHOUT_DATA(get_material_paths());
    for (const std::string name : {"Chainmail004", "PavingStones138", "Rocks007", "Tiles036"}) {
        const PublishedMaps maps = read_published_maps(get_data_path("materials") / name);
        HeightMap gloss =
            extract_channel<std::uint16_t>(read_image(find_map_file(get_data_path("materials") / name, "rough")));
        invert_heights(gloss);
        EXPECT_FALSE(fit_heights(gloss, maps.normals, maps.convention).is_height_correlated()) << name;
        EXPECT_TRUE(fit_heights(maps.heights, maps.normals, maps.convention).is_height_correlated()) << name;
    }
}

TEST(FineDetail, RemovesBandingWithinHalfAQuantizationStep) {
    const HeightField expected = make_height_field(512, 512, make_waves(512, 512));
    HeightMap few_levels = expected.heights;
    for (std::uint16_t& height : few_levels.texels) height /= 5;
    few_levels = quantize_to_8_bits(few_levels);
    normalize_heights(few_levels);
    for (const HeightMap& banded : {quantize_to_8_bits(expected.heights), few_levels}) {
        for (const int size : {512, 256}) {
            HeightMap smoothed = banded;
            add_fine_detail(smoothed, make_normal_map(size, size, make_waves(size, size), 8), {});
            EXPECT_LT(compute_height_error(smoothed, expected.heights),
                      compute_height_error(banded, expected.heights) / 2);
            EXPECT_LE(get_max_difference(smoothed, banded), banded == few_levels ? 643 : 129);
        }
    }
}

TEST(FineDetail, Preserves16BitAndUncorrelatedMaps) {
    const HeightMap fine = make_height_field(128, 128, make_waves(128, 128)).heights;
    HeightMap heights = fine;
    add_fine_detail(heights, make_normal_map(128, 128, make_waves(128, 128)), {});
    EXPECT_EQ(heights, fine);
    heights = quantize_to_8_bits(fine);
    add_fine_detail(heights, make_normal_map(128, 128, make_waves(16, 32)), {});
    EXPECT_EQ(heights, quantize_to_8_bits(fine));
}

TEST(Occlusion, MatchesAnalyticValueInCylindricalPit) {
    const HeightFunction pit = [](double x, double y) { return std::hypot(x - 64, y - 64) < 12 ? 0.0 : 12.0; };
    const HeightField surface = make_height_field(128, 128, pit);
    const Array2D<std::uint8_t> occlusion = occlusion_from_height(surface.heights, surface.depth, WrapMode::wrap);
    EXPECT_EQ(occlusion(10, 10), 255);
    EXPECT_NEAR(occlusion(64, 64) / 255.0, 0.5, 0.1);  // sin² 45°; sparse samples overestimate the rim's distance
    EXPECT_LT(occlusion(75, 64), occlusion(64, 64));
}

TEST(Occlusion, MatchesAnalyticRampAndRespectsWrapMode) {
    const HeightField ramp = make_height_field(64, 64, [](double x, double) { return x; });
    const Array2D<std::uint8_t> clamped = occlusion_from_height(ramp.heights, ramp.depth, WrapMode::clamp);
    EXPECT_NEAR(clamped(20, 30) / 255.0, (1 + std::sqrt(0.5)) / 2, 0.04);
    EXPECT_LT(occlusion_from_height(ramp.heights, ramp.depth, WrapMode::wrap)(1, 30), clamped(1, 30) - 50);
    EXPECT_EQ(occlusion_from_height(HeightMap(1, 1), 0.1F, WrapMode::wrap)(0, 0), 255);
}

}  // namespace
}  // namespace relief::test

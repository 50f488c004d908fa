#include <algorithm>
#include <cmath>

#include "fixtures/cone_reference.hpp"
#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "relief/material.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

constexpr int map_size = 64;

const NormalMap& get_wave_normals() {
    static const NormalMap normals = make_normal_map(map_size, map_size, make_waves(map_size, map_size));
    return normals;
}

const HeightField& get_wave_surface() {
    static const HeightField surface = make_height_field(map_size, map_size, make_waves(map_size, map_size));
    return surface;
}

BakedSurface bake_normals(const Image& normal, const SurfaceOptions& options = {}, const char* name = "normal.png") {
    return bake_surface({.normal = &normal, .normal_name = name}, options);
}

BakedSurface bake_heights(const Image& height, const SurfaceOptions& options = {}) {
    return bake_surface({.height = &height, .height_name = "height.png"}, options);
}

BakedSurface bake_both(const NormalMap& normals, const Image& height) {
    const Image normal = to_image(normals);
    return bake_surface({.normal = &normal, .height = &height});
}

Image pack_with_alpha(const NormalMap& normals, const HeightMap& alpha) {
    Image image = convert_image(to_image(normals), 4, ComponentType::u8);
    set_channel(image, 3, alpha);
    return image;
}

/// A separable sum f(x) + g(y), whose normals are integrable in either Y convention.
double evaluate_ridges(double x, double y) {
    return std::sin(x * M_PI / 16) + std::sin(y * M_PI / 8);
}

TEST(BakeSurface, BothNormalConventionsGiveSameResult) {
    const BakedSurface opengl = bake_normals(to_image(get_wave_normals()));
    const BakedSurface directx = bake_normals(to_image(flip_normal_y(get_wave_normals())));
    EXPECT_EQ(opengl.normal_convention, NormalMapConvention::opengl);
    EXPECT_EQ(directx.normal_convention, NormalMapConvention::directx);
    EXPECT_LE(get_max_difference(opengl.cone_map.heights, directx.cone_map.heights), 2);
    EXPECT_LT(compute_height_error(opengl.cone_map.heights, get_wave_surface().heights), 1);
    EXPECT_FALSE(opengl.corrected_normal);
    EXPECT_EQ(directx.corrected_normal, to_image(get_wave_normals()));
}

TEST(BakeSurface, AmbiguousConventionFallsBackToNameThenHeights) {
    const NormalMap directx = flip_normal_y(make_normal_map(map_size, map_size, evaluate_ridges));
    EXPECT_EQ(bake_normals(to_image(directx)).convention_source, DetectionSource::assumed);
    EXPECT_EQ(bake_normals(to_image(directx), {}, "a_nor_dx.png").normal_convention, NormalMapConvention::directx);
    EXPECT_EQ(
        bake_both(directx, to_image(make_height_field(map_size, map_size, evaluate_ridges).heights)).normal_convention,
        NormalMapConvention::directx);
}

TEST(BakeSurface, IsEquivariantUnderCyclicShift) {
    const auto shift_cyclically = [](const auto& map) {
        return crop_wrapped(map, map_size / 2, map_size / 2, map_size, map_size);
    };
    const BakedSurface baked = bake_normals(to_image(shift_cyclically(get_wave_normals())));
    EXPECT_EQ(baked.edge, WrapModes(WrapMode::wrap));
    EXPECT_LE(get_max_difference(baked.cone_map.heights,
                                 shift_cyclically(bake_normals(to_image(get_wave_normals())).cone_map.heights)),
              200);
}

TEST(BakeSurface, DetectsSingleAxisTiling) {
    const NormalMap full_map = make_normal_map(128, 128, make_waves(128, 128));
    EXPECT_EQ(bake_normals(to_image(crop_wrapped(full_map, 0, 0, 128, 80))).edge,
              WrapModes(WrapMode::wrap, WrapMode::clamp));
}

TEST(BakeSurface, NormalizesHeightsOfAnyRange) {
    for (const auto& [min_height, max_height] : {std::pair{0.4F, 0.6F}, {-30.0F, 12.0F}}) {
        Array2D<float> heights(map_size, map_size);
        for (int i = 0; i < map_size * map_size; ++i)
            heights.texels[i] = std::lerp(min_height, max_height, get_wave_surface().heights.texels[i] / 65535.0F);
        const Image image =
            convert_image(to_image(heights), 1, min_height > 0 ? ComponentType::u16 : ComponentType::f32);
        const BakedSurface baked = bake_both(get_wave_normals(), image);
        EXPECT_LE(get_max_difference(baked.cone_map.heights, get_wave_surface().heights), 4);
        EXPECT_NEAR(baked.depth / get_wave_surface().depth, 1, 0.05);
    }
}

TEST(BakeSurface, DepthIsResolutionIndependent) {
    const auto large = [small = make_waves(map_size, map_size)](double x, double y) { return 4 * small(x / 4, y / 4); };
    const Image normal = to_image(make_normal_map(4 * map_size, 4 * map_size, large));
    const BakedSurface downsampled = bake_normals(normal, {.cone_size = 32});
    EXPECT_NEAR(bake_normals(normal).depth / bake_normals(to_image(get_wave_normals())).depth, 1, 0.02);
    EXPECT_NEAR(downsampled.depth / get_wave_surface().depth, 1, 0.1);
    EXPECT_EQ(downsampled.cone_map.heights.width, 32);
    EXPECT_EQ(
        count_cone_mismatches(downsampled.cone_map.heights, downsampled.cone_map.options, downsampled.cone_map.cones),
        0);
}

TEST(BakeSurface, DetectsInvertedHeightsFromNormals) {
    HeightMap depths = get_wave_surface().heights;
    invert_heights(depths);
    const BakedSurface baked = bake_both(get_wave_normals(), to_image(depths));
    EXPECT_TRUE(baked.inverted);
    EXPECT_EQ(baked.cone_map.heights, get_wave_surface().heights);
}

TEST(BakeSurface, WhiteDiscIsBump) {
    const auto disc = [](double x, double y) { return std::clamp(18 - std::hypot(x - 32, y - 32), 0.0, 2.0); };
    const HeightMap heights = make_height_field(map_size, map_size, disc).heights;
    const BakedSurface from_alpha = bake_normals(pack_with_alpha(make_normal_map(map_size, map_size, disc), heights));
    EXPECT_EQ(from_alpha.height_source, HeightSource::normal_alpha);
    for (const BakedSurface& baked : {from_alpha, bake_heights(to_image(heights))}) {
        EXPECT_GT(baked.cone_map.heights(32, 32), 65000);
        EXPECT_LT(baked.cone_map.heights(2, 2), 500);
    }
}

TEST(BakeSurface, IgnoresGlossInAlpha) {
    const BakedSurface baked = bake_normals(
        pack_with_alpha(get_wave_normals(), make_height_field(map_size, map_size, evaluate_ridges).heights));
    EXPECT_EQ(baked.height_source, HeightSource::normals);
    EXPECT_LT(compute_height_error(baked.cone_map.heights, get_wave_surface().heights), 1);
}

TEST(BakeSurface, DequantizesEightBitHeights) {
    const Image quantized = convert_image(to_image(get_wave_surface().heights), 1, ComponentType::u8);
    const double quantization_error =
        compute_height_error(extract_channel<std::uint16_t>(quantized), get_wave_surface().heights);
    EXPECT_LT(
        compute_height_error(bake_both(get_wave_normals(), quantized).cone_map.heights, get_wave_surface().heights),
        quantization_error);
}

TEST(BakeSurface, UnpacksTwoChannelAndDxt5nmNormals) {
    const Image rgb = convert_image(to_image(get_wave_normals()), 3, ComponentType::u8);
    Image two_channels = rgb;
    set_channel(two_channels, 2, Array2D<std::uint8_t>(map_size, map_size));
    Image dxt5nm = convert_image(two_channels, 4, ComponentType::u8);
    set_channel(dxt5nm, 3, extract_channel<std::uint8_t>(rgb, Channel::r));
    set_channel(dxt5nm, 0, Array2D<std::uint8_t>(map_size, map_size, 255));
    for (const Image& packed : {two_channels, dxt5nm}) {
        const BakedSurface baked = bake_normals(packed);
        EXPECT_LT(compute_height_error(baked.cone_map.heights, get_wave_surface().heights), 1);
        EXPECT_NEAR(baked.corrected_normal.value().at(9, 9, 2), rgb.at(9, 9, 2), 0.01);
    }
}

TEST(BakeSurface, RejectsObjectSpaceNormals) {
    NormalMap sphere(map_size, map_size);
    const auto encode = [](double value) { return static_cast<std::uint16_t>(32767.5 * (value + 1)); };
    for (int i = 0; i < map_size * map_size; ++i) {
        const double phi = 2 * M_PI * (i % map_size) / map_size;
        const double theta = M_PI * i / (map_size * map_size);
        sphere.texels[i] = {encode(std::sin(theta) * std::cos(phi)), encode(std::cos(theta)),
                            encode(std::sin(theta) * std::sin(phi))};
    }
    EXPECT_THAT(get_error_message([&] { bake_normals(to_image(sphere)); }),
                AllOf(HasSubstr("normal.png"), HasSubstr("object-space")));
}

TEST(BakeSurface, HandlesDegenerateMaps) {
    EXPECT_EQ(bake_normals(to_image(NormalMap(1, 1))).depth, 0);
    const Image constant = to_image(HeightMap(5, 1, 30000));
    EXPECT_EQ(bake_heights(constant).cone_map.heights, HeightMap(5, 1, 30000));
    EXPECT_EQ(bake_both(get_wave_normals(), constant).height_source, HeightSource::normals);
    EXPECT_THAT(get_error_message([] { bake_heights(to_image(Array2D<float>(2, 2, NAN))); }),
                HasSubstr("height.png: contains NaN or infinite heights"));
}

TEST(BakeSurface, DetectsHeightInAlphaOfRealDds) {
    SKIP_WITHOUT_DATA("images/dds");
    const Image normal = read_image(get_data_path("images/dds/Bricks076C_normheight.dds"));
    const BakedSurface baked = bake_normals(normal, {.cone_size = 256});
    EXPECT_EQ(baked.height_source, HeightSource::normal_alpha);
    EXPECT_FALSE(baked.inverted);
}

}  // namespace
}  // namespace relief::test

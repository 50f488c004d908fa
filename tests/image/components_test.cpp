#include <cmath>
#include <memory>
#include <numeric>

#include <rapidcheck.h>

#include "references.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

template <typename T>
Image make_row_image(const std::vector<T>& values) {
    Array2D<T> plane(static_cast<int>(values.size()), 1);
    plane.texels = values;
    return to_image(plane);
}

double compute_image_mean(const Image& image) {
    const std::vector<float> values = extract_channel<float>(image).texels;
    return std::accumulate(values.begin(), values.end(), 0.0) / std::ssize(values);
}

TEST(ComponentConversion, ClampsFloatsAndMapsNaNToZero) {
    const Image image = make_row_image<float>({NAN, -INFINITY, -1, 0.5F, 2, INFINITY});
    EXPECT_THAT(extract_channel<std::uint16_t>(image).texels, testing::ElementsAre(0, 0, 0, 32768, 65535, 65535));
}

TEST(Png, OutputIsIndependentOfHeapAddresses) {
    Image image(4, 4, 3);
    set_channel(image, 2, Array2D<std::uint8_t>(4, 4, 255));
    const std::string first = encode_image(image, "a.png");
    std::vector<std::unique_ptr<char[]>> heap_padding;
    for (int run = 0; run < 500; ++run) {
        heap_padding.push_back(std::make_unique_for_overwrite<char[]>(82000));
        ASSERT_EQ(encode_image(image, "a.png"), first);
    }
}

TEST(ComponentConversion, RoundTripsEvery8BitSrgbValue) {
    std::vector<std::uint8_t> values_8bit(256);
    std::iota(values_8bit.begin(), values_8bit.end(), 0);
    const Image linear = convert_image(make_row_image(values_8bit), 4, ComponentType::f32, ColorSpace::srgb);
    EXPECT_NEAR(linear.at(128, 0, 1), 0.21586, 1e-5);
    EXPECT_EQ(linear.at(128, 0, 3), 1);
    EXPECT_EQ(convert_image(linear, 1, ComponentType::u8, ColorSpace::srgb).bytes, values_8bit);
}

TEST(Resize, FiltersSrgbInLinearSpace) {
    const Image black_white = make_row_image<std::uint8_t>({0, 255});
    EXPECT_EQ(resize_image(black_white, 1, 1, ColorSpace::srgb).bytes[0], 188);
    EXPECT_EQ(resize_image(black_white, 1, 1, ColorSpace::linear).bytes[0], 128);
}

TEST(Resize, WeightsColorByAlpha) {
    Image image(2, 1, 2);
    image.bytes = {255, 0, 100, 255};
    EXPECT_THAT(resize_image(image, 1, 1, ColorSpace::srgb).bytes, testing::ElementsAre(testing::Le(101), 128));
}

TEST(Resize, UpsamplingRespectsWrapMode) {
    const Image image = make_row_image<float>({0, 4});
    const auto upsample = [&](WrapMode wrap_mode) {
        return extract_channel<float>(resize_image(image, 4, 1, ColorSpace::linear, wrap_mode)).texels;
    };
    EXPECT_THAT(upsample(WrapMode::clamp), testing::ElementsAre(0, 1, 3, 4));
    EXPECT_THAT(upsample(WrapMode::wrap), testing::ElementsAre(1, 1, 3, 3));
}

TEST(Resize, DownsamplingPreservesMean) {
    EXPECT_TRUE(rc::check([] {
        const Image image = make_noise_image(*rc::gen::inRange(1, 40), *rc::gen::inRange(1, 40), 3, ComponentType::f32);
        const Image downsampled =
            resize_image(image, *rc::gen::inRange(1, image.width + 1), *rc::gen::inRange(1, image.height + 1));
        RC_ASSERT(std::abs(compute_image_mean(downsampled) - compute_image_mean(image)) < 1e-5);
    }));
}

}  // namespace
}  // namespace relief::test

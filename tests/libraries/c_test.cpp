#include <thread>

#include "fixtures/cone_reference.hpp"
#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "relief/relief.h"
#include "support/testing.hpp"

namespace relief::test {
namespace {

constexpr int width = 40;
constexpr int height = 24;
const HeightField expected = make_height_field(width, height, make_waves(width, height));
const NormalMap normals = flip_normal_y(make_normal_map(width, height, make_waves(width, height)));
const relief_image normal_view{normals.texels.data(), width, height, 3, RELIEF_U16};

TEST(CApi, ReconstructsHeightsAndDetectsParameters) {
    HeightMap heights(width, height);
    relief_detected_parameters detected{};
    ASSERT_EQ(relief_height_from_normal(&normal_view, nullptr, heights.texels.data(), &detected), RELIEF_OK);
    EXPECT_LT(compute_height_error(heights, expected.heights), 1);
    EXPECT_EQ(detected.green, RELIEF_GREEN_DOWN);
    EXPECT_EQ(detected.edge, RELIEF_EDGE_WRAP);
    EXPECT_NEAR(detected.depth / expected.depth, 1, 0.1);
}

TEST(CApi, AcceptsPaddedBottomUpRows) {
    Array2D<float> padded(width + 3, height, 9);
    for (int i = 0; i < width * height; ++i)
        padded(i % width, height - 1 - i / width) = expected.heights.texels[i] / 65535.0F;
    const relief_image view{padded.row(height - 1), width, height, 1, RELIEF_F32, -4 * padded.width};
    const relief_options options{.edge = RELIEF_EDGE_WRAP_X, .kind = RELIEF_KIND_CONSERVATIVE};
    Image cone_map(width, height, 2, ComponentType::u16);
    ASSERT_EQ(relief_cone_map(&view, &options, cone_map.row<std::uint16_t>(0)), RELIEF_OK);
    EXPECT_EQ(extract_channel<std::uint16_t>(cone_map), expected.heights);
    EXPECT_EQ(count_cone_mismatches(expected.heights, {ConeKind::conservative, {WrapMode::wrap, WrapMode::clamp}},
                                    extract_channel<std::uint8_t>(cone_map, Channel::a)),
              0);
}

TEST(CApi, BakesAndSetsLastError) {
    const TempDirectory temp_directory;
    const relief_options options{.depth = 0.25F, .cone_size = 20};
    relief_detected_parameters detected{};
    const auto bake = [&] {
        return relief_bake(temp_directory.path().c_str(), (temp_directory / "石").c_str(), &options, &detected);
    };
    EXPECT_EQ(bake(), RELIEF_FAILED);
    EXPECT_THAT(relief_last_error(), HasSubstr("no height map or normal map"));
    write_image(temp_directory / "wall_normal.png", to_image(normals));
    EXPECT_EQ(bake(), RELIEF_OK);
    EXPECT_STREQ(relief_last_error(), "");
    EXPECT_EQ(detected.depth, 0.25F);
    EXPECT_EQ(read_image(temp_directory / "石/cone.png").width, 20);
}

TEST(CApi, RejectsInvalidArguments) {
    std::uint16_t out = 0;
    for (const relief_image& view : {relief_image{nullptr, 1, 1, 1},
                                     {&out, 0, 1, 1},
                                     {&out, 1, 16385, 1},
                                     {&out, 1, 1, 5},
                                     {&out, 2, 1, 1, RELIEF_U8, 1}}) {
        EXPECT_EQ(relief_cone_map(&view, nullptr, &out), RELIEF_BAD_ARGUMENT);
    }
    EXPECT_EQ(relief_cone_map(nullptr, nullptr, &out), RELIEF_BAD_ARGUMENT);
    EXPECT_EQ(relief_height_from_normal(&normal_view, nullptr, nullptr, nullptr), RELIEF_BAD_ARGUMENT);
    const relief_options infinite_depth{.depth = std::numeric_limits<float>::infinity()};
    EXPECT_EQ(relief_bake("a", "b", &infinite_depth, nullptr), RELIEF_BAD_ARGUMENT);
    EXPECT_EQ(relief_bake("a", nullptr, nullptr, nullptr), RELIEF_BAD_ARGUMENT);
    EXPECT_STREQ(relief_last_error(), "output_directory is null");
}

TEST(CApi, CancelsOnCallingThreadWithoutOutput) {
    std::thread::id callback_thread;
    const auto cancel = [](void* user, const char* /*stage*/, float /*fraction*/) {
        *static_cast<std::thread::id*>(user) = std::this_thread::get_id();
        return 1;
    };
    const relief_options options{.progress = cancel, .user = &callback_thread};
    HeightMap heights(width, height, 7);
    EXPECT_EQ(relief_height_from_normal(&normal_view, &options, heights.texels.data(), nullptr), RELIEF_CANCELLED);
    EXPECT_EQ(heights, HeightMap(width, height, 7));
    EXPECT_EQ(callback_thread, std::this_thread::get_id());
}

}  // namespace
}  // namespace relief::test

#include "apps/demo/stone.hpp"

#include "heightfield/normal_image.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

TEST(Stone, IsDeterministicAndTilesWithExpectedDepth) {
    const Stone stone = make_stone(256);
    const NormalMap normals = decode_normal_map(stone.normal);
    const NormalMapAnalysis analysis = analyze_normal_map(normals);
    EXPECT_TRUE(analysis.is_convention_confident() && analysis.normal_convention == NormalMapConvention::opengl);
    EXPECT_EQ(analysis.edge, WrapMode::wrap);
    EXPECT_EQ(detect_wrap_modes(extract_channel<std::uint16_t>(stone.color)), WrapMode::wrap);
    EXPECT_NEAR(integrate_normal_map(normals, {}).depth, 0.05, 0.01);
    EXPECT_EQ(make_stone(256).color, stone.color);
}

}  // namespace
}  // namespace relief::test

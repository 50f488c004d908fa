#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

class HeightCommand : public testing::Test {
protected:
    ProcessResult run_height(const Image& image, std::vector<std::string> arguments = {}) const {
        write_image(temp_directory / "normal.png", image);
        arguments.insert(arguments.begin(), {"height", "normal.png", "-o", "height.png", "--json"});
        return run_relief(arguments, {temp_directory.path()});
    }

    [[nodiscard]] HeightMap read_output_heights() const {
        return extract_channel<std::uint16_t>(read_image(temp_directory / "height.png"));
    }

    TempDirectory temp_directory;
    NormalMap normals = make_normal_map(96, 64, make_waves(96, 64), 8);
    HeightField expected = make_height_field(96, 64, make_waves(96, 64));
};

TEST_F(HeightCommand, Writes16BitsAndReportsConventionAndDepth) {
    const ProcessResult process = run_height(to_image(flip_normal_y(normals)));
    ASSERT_EQ(process.exit_code, 0) << process.err;
    const auto result = nlohmann::json::parse(process.out);
    EXPECT_EQ(result["green"], "down");
    EXPECT_NEAR(result["depth"].get<float>() / expected.depth, 1, 0.01);
    EXPECT_EQ(read_image(temp_directory / "height.png").component_type, ComponentType::u16);
    EXPECT_LT(compute_height_error(read_output_heights(), expected.heights), 0.3);
}

TEST_F(HeightCommand, AppliesInvertBitsEdgeAndGreenFlags) {
    const ProcessResult process = run_height(to_image(normals), {"--invert", "--bits", "8", "--edge", "clamp"});
    EXPECT_EQ(nlohmann::json::parse(process.out)["edge"], "clamp");
    EXPECT_EQ(read_image(temp_directory / "height.png").component_type, ComponentType::u8);
    invert_heights(expected.heights);
    EXPECT_LT(compute_height_error(read_output_heights(), expected.heights), 0.5);
    EXPECT_EQ(nlohmann::json::parse(run_height(to_image(normals), {"--green", "down"}).out)["green"], "down");
}

TEST_F(HeightCommand, ReportsPrecisionLoss) {
    write_image(temp_directory / "normal.png", to_image(normals));
    std::vector<std::string> arguments{"height", temp_directory / "normal.png", "-o", temp_directory / "height.tga"};
    EXPECT_THAT(run_relief(arguments).err, HasSubstr("8 bits"));
    arguments.insert(arguments.end(), {"--bits", "16"});
    expect_error(run_relief(arguments), "height.tga", "cannot store 16 bits");
}

TEST_F(HeightCommand, ReadsTwoChannelsAndXInAlpha) {
    const Image plain = to_image(normals);
    for (const int blue : {0, 65535}) {
        Image packed = plain;
        set_channel(packed, 2, HeightMap(96, 64, blue));
        EXPECT_TRUE(is_plain_rgb_normal_map(plain) && !is_plain_rgb_normal_map(packed));
        ASSERT_EQ(run_height(packed).exit_code, 0);
        EXPECT_LT(compute_height_error(read_output_heights(), expected.heights), 0.3);
    }
    Image swizzled = convert_image(plain, 4, ComponentType::u8);
    set_channel(swizzled, 3, extract_channel<std::uint8_t>(plain, Channel::r));
    set_channel(swizzled, 2, extract_channel<std::uint8_t>(plain, Channel::g));
    set_channel(swizzled, 0, Array2D<std::uint8_t>(96, 64, 255));
    EXPECT_FALSE(is_plain_rgb_normal_map(swizzled));
    ASSERT_EQ(run_height(swizzled).exit_code, 0);
    EXPECT_LT(compute_height_error(read_output_heights(), expected.heights), 0.3);
}

TEST_F(HeightCommand, ReadsSignedFloatNormals) {
    Image floats = convert_image(to_image(normals), 3, ComponentType::f32);
    bool was_packed = true;
    EXPECT_EQ(decode_normal_map(floats, &was_packed), normals);
    EXPECT_FALSE(was_packed);
    for (float& value : std::span(floats.row<float>(0), 96 * 64 * 3)) value = 2 * value - 1;
    EXPECT_EQ(decode_normal_map(floats, &was_packed), normals);
    EXPECT_TRUE(was_packed);
}

TEST_F(HeightCommand, FillsNonFiniteTexels) {
    Image floats = convert_image(to_image(normals), 3, ComponentType::f32);
    floats.row<float>(20)[3 * 30] = NAN;
    floats.row<float>(40)[3 * 50 + 1] = INFINITY;
    std::fill_n(floats.row<float>(50) + 3 * 70, 3, NAN);
    write_image(temp_directory / "normal.exr", floats);
    ASSERT_EQ(run_relief({"height", "normal.exr", "-o", "height.png"}, {temp_directory.path()}).exit_code, 0);
    EXPECT_LT(compute_height_error(read_output_heights(), expected.heights), 0.3);

    std::fill_n(floats.row<float>(0), 96 * 64 * 3, NAN);
    write_image(temp_directory / "normal.exr", floats);
    expect_error(run_relief({"height", "normal.exr", "-o", "h.png"}, {temp_directory.path()}), "normal.exr",
                 "not a normal map");
}

TEST_F(HeightCommand, FlatMapYieldsMaxHeightAndZeroDepth) {
    for (const int size : {1, 2, 33}) {
        const ProcessResult process = run_height(convert_image(to_image(NormalMap(size, size)), 3, ComponentType::u8));
        ASSERT_EQ(process.exit_code, 0) << process.err;
        EXPECT_EQ(nlohmann::json::parse(process.out)["depth"], 0);
        EXPECT_EQ(read_output_heights(), HeightMap(size, size, 65535));
    }
}

TEST_F(HeightCommand, RejectsNonTangentSpaceInput) {
    NormalMap object_space = normals;
    for (int y = 0; y < 32; ++y) {
        for (int x = 0; x < 96; ++x) object_space(x, y).z = 65535 - object_space(x, y).z;
    }
    expect_error(run_height(to_image(object_space)), "normal.png", "object-space");
    expect_error(run_height(to_image(expected.heights)), "normal.png", "not a normal map");
    expect_error(run_height(to_image(NormalMap(8, 8, {50000, 40000, 30000}))), "normal.png", "not a normal map");
    expect_error(run_height(to_image(NormalMap(8, 8, {0, 0, 0}))), "normal.png", "not a normal map");
    EXPECT_FALSE(std::filesystem::exists(temp_directory / "height.png"));
}

TEST_F(HeightCommand, RejectsOverwritingInput) {
    write_image(temp_directory / "normal.png", to_image(normals));
    EXPECT_EQ(run_relief({"height", "normal.png", "-o", "./normal.png"}, {temp_directory.path()}).exit_code, 1);
    EXPECT_EQ(decode_normal_map(read_image(temp_directory / "normal.png")), normals);
}

}  // namespace
}  // namespace relief::test

#include "base/files.hpp"

#include <csignal>

#include "fixtures/cone_reference.hpp"
#include "fixtures/process_status.hpp"
#include "fixtures/worst_case_heights.hpp"
#include "material/cone_file.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

class ConeCommand : public testing::Test {
protected:
    ConeCommand() { write_image(temp_directory / "height.png", to_image(heights)); }

    [[nodiscard]] ProcessResult run_in_temp_directory(const std::vector<std::string>& arguments) const {
        return run_relief(arguments, {temp_directory.path()});
    }

    void run_cone(std::vector<std::string> arguments) const {
        arguments.insert(arguments.begin(), "cone");
        const ProcessResult result = run_in_temp_directory(arguments);
        ASSERT_EQ(result.exit_code, 0) << result.err;
    }

    TempDirectory temp_directory;
    HeightMap heights = make_worst_case_heights("waves", 45, 30);
};

TEST_F(ConeCommand, WritesDocumentedChannelLayout) {
    run_cone({"height.png", "-o", "cone.png", "--kind", "conservative", "--edge", "clamp"});
    const Image image = read_image(temp_directory / "cone.png");
    EXPECT_EQ(static_cast<const ImageInfo&>(image), (ImageInfo{45, 30, 3, ComponentType::u16}));
    EXPECT_TRUE(extract_channel<std::uint16_t>(image, Channel::r) == heights);
    EXPECT_TRUE(extract_channel<std::uint16_t>(image, Channel::b) == HeightMap(45, 30));
    const ConeMap map = read_cone_map(temp_directory / "cone.png");
    EXPECT_EQ(map.options, (ConeOptions{ConeKind::conservative, WrapMode::clamp}));
    EXPECT_EQ(count_cone_mismatches(heights, map.options, map.cones), 0);
    EXPECT_EQ(image.row<std::uint16_t>(0)[1], 257 * map.cones(0, 0));
}

TEST_F(ConeCommand, EveryLevelOfEveryFormatIsValidAsStored) {
    const std::vector<std::vector<std::string>> outputs{{"a.png", "--bits", "8"},
                                                        {"a.tga"},
                                                        {"a.tif"},
                                                        {"a.exr"},
                                                        {"a.ktx2"},
                                                        {"a.dds"},
                                                        {"b.ktx2", "--bits", "8"},
                                                        {"b.dds", "--bits", "8"},
                                                        {"c.ktx2", "--half"},
                                                        {"c.dds", "--half"}};
    for (std::vector<std::string> arguments : outputs) {
        const std::string name = arguments.front();
        arguments.insert(arguments.begin(), {"height.png", "-o"});
        run_cone(arguments);
        const std::vector<Image> levels = decode_mips(read_file(temp_directory / name), name);
        EXPECT_EQ(levels.size(), name.ends_with("dds") || name.ends_with("ktx2") ? 6 : 1) << name;
        for (const Image& level : levels) {
            const ConeMap map = image_to_cone_map(level, {}, name);
            for (int y = 0; y < level.height; y += 3) {
                for (int x = 0; x < level.width; x += 3) {
                    ASSERT_NEAR(map.heights(x, y) / map.options.max_height_value, level.at(x, y, 0), 1e-7) << name;
                    const double rounding_error =
                        compute_reference_value(map.heights, map.options, x, y) - 255.0 * level.at(x, y, 1);
                    ASSERT_THAT(rounding_error, AllOf(testing::Gt(-1e-5), testing::Lt(2))) << name;
                }
            }
        }
        EXPECT_NEAR(levels[0].at(7, 9, 0), heights(7, 9) / 65535.0, 0.002) << name;
        EXPECT_EQ(run_in_temp_directory({"check", name}).exit_code, 0) << name;
    }
}

TEST_F(ConeCommand, ReadsDepthFromAlpha) {
    Image image(45, 30, 4, ComponentType::u16);
    set_channel(image, 3, heights);
    write_image(temp_directory / "depth.png", image);
    run_cone({"depth.png", "-o", "cone.png", "--channel", "a", "--invert"});
    EXPECT_EQ(read_cone_map(temp_directory / "cone.png").heights(7, 9), 65535 - heights(7, 9));
}

TEST_F(ConeCommand, DownsamplesBeforeSearch) {
    run_cone({"height.png", "-o", "cone.png", "--cone-size", "15"});
    const ConeMap map = read_cone_map(temp_directory / "cone.png");
    EXPECT_EQ(std::pair(map.heights.width, map.heights.height), std::pair(15, 10));
    EXPECT_EQ(count_cone_mismatches(map.heights, {}, map.cones), 0);
}

TEST_F(ConeCommand, RejectsInvalidInputWithoutOutput) {
    temp_directory.write("cut.png", read_file(temp_directory / "height.png").substr(0, 300));
    write_image(temp_directory / "nan.exr", to_image(Array2D<float>(2, 2, std::numeric_limits<float>::quiet_NaN())));
    Image normals(1, 1, 3);
    normals.bytes = {128, 128, 255};
    write_image(temp_directory / "normals.png", normals);
    expect_error(run_in_temp_directory({"cone", "absent.png", "-o", "out.png"}), "absent.png", "No such file");
    expect_error(run_in_temp_directory({"cone", "cut.png", "-o", "out.png"}), "cut.png", "truncated");
    expect_error(run_in_temp_directory({"cone", "nan.exr", "-o", "out.png"}), "nan.exr", "nan");
    expect_error(run_in_temp_directory({"cone", "normals.png", "-o", "out.png"}), "normals.png", "normal map");
    expect_error(run_in_temp_directory({"cone", "height.png", "-o", "out.png", "--channel", "a"}), "height.png",
                 "no alpha");
    expect_error(run_in_temp_directory({"cone", "height.png", "-o", "out.jpg"}), "out.jpg", "would damage");
    expect_error(run_in_temp_directory({"cone", "height.png", "-o", "./height.png"}), "height.png", "overwritten");
    expect_error(run_in_temp_directory({"check", "height.png"}), "height.png", "not a cone map");
    EXPECT_EQ(run_in_temp_directory({"cone", "height.png", "-o", "out.png", "--bits", "12"}).exit_code, 2);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(temp_directory.path()), {}), 4);
}

TEST_F(ConeCommand, CheckRejectsOutOfRangeFloats) {
    for (const int channel : {0, 1}) {
        for (const float invalid_value : {std::numeric_limits<float>::quiet_NaN(), -1.0F, 2.0F}) {
            Image image(1, 1, 3, ComponentType::f32);
            image.row<float>(0)[channel] = invalid_value;
            write_image(temp_directory / "bad.exr", image);
            expect_error(run_in_temp_directory({"check", "bad.exr"}), "bad.exr", "not from 0 to 1");
        }
    }
}

TEST_F(ConeCommand, RejectsNewerFormatVersion) {
    Image image = cone_map_to_image({heights, find_cones(heights)});
    image.metadata.at("relief.format") = "2";
    write_image(temp_directory / "later.png", image);
    EXPECT_THAT(get_error_message([&] { read_cone_map(temp_directory / "later.png"); }), HasSubstr("later Relief"));
}

TEST_F(ConeCommand, SigintLeavesNoOutput) {
    write_image(temp_directory / "height.png", to_image(make_worst_case_heights("funnel", 2048, 2048)));
    const auto interrupt = [](int pid) {
        // Unlike elapsed time, CPU time locates the signal within the search under any load.
        EXPECT_TRUE(wait_until([&] { return has_signal_handler(pid, SIGINT) && read_cpu_seconds(pid) >= 0.1; }));
        kill(pid, SIGINT);
    };
    const ProcessResult result =
        run_relief({"cone", "height.png", "-o", "new/cone.png", "--kind", "conservative", "--threads", "1"},
                   {.working_directory = temp_directory.path(), .on_spawn = interrupt});
    EXPECT_EQ(result.exit_code, 130);
    EXPECT_EQ(result.err, "relief: interrupted\n");  // an unhandled SIGINT gives the same exit code
    EXPECT_FALSE(std::filesystem::exists(temp_directory / "new"));
}

}  // namespace
}  // namespace relief::test

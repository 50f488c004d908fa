#include "base/files.hpp"
#include "fixtures/worst_case_heights.hpp"
#include "relief/image.hpp"
#include "render/bake_gpu/bands.hpp"
#include "render/bake_gpu/cone_gpu.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

TEST(GpuCones, MatchesCpuExactly) {
    const GpuConeSearch search(gpu::Device::get_shared());
    const std::vector<std::pair<int, int>> sizes{{131, 70}, {1, 1}, {64, 64}, {3, 301}, {270, 9}, {5, 7}, {100, 100}};
    const std::vector<WrapModes> wrap_modes{WrapMode::wrap,
                                            WrapMode::clamp,
                                            {WrapMode::wrap, WrapMode::clamp},
                                            WrapMode::wrap,
                                            {WrapMode::clamp, WrapMode::wrap}};
    std::size_t case_index = 0;
    for (int round = 0; round < 2; ++round) {
        for (const std::string& name : get_worst_case_names()) {
            for (const ConeKind kind : {ConeKind::relaxed, ConeKind::conservative}) {
                const auto [width, height] = sizes[case_index % sizes.size()];
                const ConeOptions options{kind, wrap_modes[case_index++ % wrap_modes.size()]};
                const HeightMap heights = make_worst_case_heights(name, width, height);
                EXPECT_TRUE(search.find_cones(heights, options).codes == find_cones(heights, options))
                    << name << ", case " << case_index;
            }
        }
    }
}

TEST(GpuCones, CommandOutputMatchesCpu) {
    const TempDirectory temp_directory;
    write_image(temp_directory / "height.png", to_image(make_worst_case_heights("waves", 90, 50)));
    for (const std::string device : {"cpu", "gpu"}) {
        const ProcessResult result =
            run_relief({"cone", "height.png", "-o", device + ".ktx2", "--device", device}, {temp_directory.path()});
        ASSERT_EQ(result.exit_code, 0) << result.err;
    }
    EXPECT_TRUE(read_file(temp_directory / "cpu.ktx2") == read_file(temp_directory / "gpu.ktx2"));
}

TEST(GpuCones, CommandOutputIsIndependentOfSubgroupSize) {
    const TempDirectory temp_directory;
    write_image(temp_directory / "height.png", to_image(make_worst_case_heights("waves", 90, 50)));
    ASSERT_EQ(run_relief({"cone", "height.png", "-o", "cpu.ktx2"}, {temp_directory.path()}).exit_code, 0);
    // Lavapipe's subgroup size is this width in bits, divided by 32.
    for (const std::string width : {"128", "256", "512"}) {
        const ProcessResult result = run_relief({"cone", "height.png", "-o", width + ".ktx2", "--device", "gpu"},
                                                {temp_directory.path(), {"LP_NATIVE_VECTOR_WIDTH=" + width}});
        ASSERT_EQ(result.exit_code, 0) << width << result.err;
        EXPECT_TRUE(read_file(temp_directory / "cpu.ktx2") == read_file(temp_directory / (width + ".ktx2"))) << width;
    }
}

TEST(GpuCones, BandsCoverEachRowOnce) {
    gpu::CommandList commands(gpu::Device::get_shared());
    int next_row = 0;
    int band_count = 0;
    const auto record = [&](int first_row, int row_count) {
        EXPECT_EQ(first_row, next_row);
        EXPECT_EQ(first_row % 16, 0);
        next_row += row_count;
        ++band_count;
    };
    run_in_bands(commands, 100, 1001, 2000, record, {});
    EXPECT_EQ(next_row, 1001);
    EXPECT_GE(band_count, 4);
}

}  // namespace
}  // namespace relief::test

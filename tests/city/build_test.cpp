#include <algorithm>
#include <csignal>
#include <format>
#include <random>
#include <thread>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/parallel.hpp"
#include "city/build/model_source.hpp"
#include "city/build/prisms.hpp"
#include "city/format/shared.hpp"
#include "city/runtime/lod_selection.hpp"
#include "test_cities.hpp"

namespace relief::test {
namespace {

using namespace city;
namespace fs = std::filesystem;

/// Rasterizes `boxes` into 4 m prisms over the tile from 0 to 256 m.
LeafPrisms rasterize_boxes(const std::vector<Aabb>& boxes) {
    const TempDirectory directory;
    const GeometrySource source =
        make_geometry_source(import_model(directory.write("boxes.obj", make_boxes_obj(boxes))));
    std::vector<Triangle> triangles;
    for (int i = 0; i < std::ssize(source.primitive_bounds); ++i) source.add_triangles(i, triangles);
    return rasterize_prisms(source, triangles, GroundMap(ground_map_size * ground_map_size, 255), 256, 0);
}

TEST(Prisms, PreserveVolumeAndVisibleWallAreaAtEveryLevel) {
    // The second box abuts the first and occludes 10 m × 15 m of its wall.
    PrismGrid prisms = rasterize_boxes({{{21, 0, 30}, {51, 20, 50}}, {{51, 0, 30}, {61, 15, 40}}}).prisms;
    for (const float width : {4.0F, 8.0F, 16.0F}) {
        TopSums top;
        WallSums walls;
        for (const Prism& prism : prisms) {
            top.add(prism.upper, width * width);
            walls.add(prism.walls, width * width);
        }
        EXPECT_NEAR(top.height, 30 * 20 * 20 + 10 * 10 * 15, 0.1);
        EXPECT_NEAR(walls.area, 100 * 20 + 40 * 15 - 2 * 150, 25);
        EXPECT_NEAR(walls.normal_moments.x, 40 * 20 + 20 * 15 - 2 * 150, 25);
        prisms = merge_prisms({&prisms}, true);
    }
}

TEST(Prisms, ExcludeOverhangsUntilPrismWidthReachesGapHeight) {
    const Aabb tower{{0, 0, 0}, {16, 40, 16}};
    const Aabb nested_box{{4, 20, 4}, {12, 30, 12}};
    const LeafPrisms leaf = rasterize_boxes({tower, nested_box, {{16, 12, 0}, {64, 20, 16}}});
    EXPECT_EQ(std::ranges::count(leaf.gap_heights, 0), 24);
    EXPECT_EQ(std::ranges::count(leaf.gap_heights, 12), 12);
    const auto get_height = [&](int x, float width) {
        return (pack_block_map(leaf.prisms, width, 0, 254)[block_map_size + x] & 255) - 1;
    };
    EXPECT_EQ(get_height(2, 4), 40);
    EXPECT_EQ(get_height(8, 4), 0);
    EXPECT_EQ(get_height(8, 16), 20);
}

TEST(CityBuild, BuildingPartsReplaceTheEnclosingOutline) {
    Footprints footprints = parse_geojson(
        make_feature_collection({make_feature(make_rectangle(0, 0, 20, 10), R"("height": 50)"),
                                 make_feature(make_rectangle(-5, 0, 10, 10), R"("height": 50, "building:part": "yes")"),
                                 make_feature(make_rectangle(5, 0, 10, 10), R"("height": 9, "building:part": "yes")")}),
        "");
    EXPECT_EQ(make_geometry_source(footprints).primitive_bounds.size(), 2);
}

/// Uses models as input: they build quickly, because no materials are baked.
class CityFileTest : public testing::Test {
protected:
    fs::path write_model(int box_count) const {
        std::vector<Aabb> boxes;
        boxes.reserve(box_count);
        for (int i = 0; i < box_count; ++i)
            boxes.push_back({{i * 9, 0, i % 3 * 20}, {i * 9 + 5, 4 + i, i % 3 * 20 + 9}});
        return temp_directory.write(std::format("модель {}.obj", box_count), make_boxes_obj(boxes));
    }

    std::string build_and_read(int box_count) const {
        build_city(write_model(box_count), output_directory);
        return read_file(blocks_file);
    }

    static void read_all_chunks(const fs::path& file) {
        const CityFile city(file);
        for (int node = 0; node <= city.get_root_index(); ++node) {
            for (const LodRepresentation representation :
                 {LodRepresentation::blocks, LodRepresentation::plain, LodRepresentation::detail}) {
                if (representation != LodRepresentation::detail || city.get_node(node).level == 0)
                    std::ignore = city.read_node(node, representation);
            }
        }
        std::ignore = city.read_texture_set(0);
    }

    TempDirectory temp_directory;
    fs::path output_directory = temp_directory / "my city";
    fs::path blocks_file = output_directory / "city.blocks";
};

TEST_F(CityFileTest, OutputIsIndependentOfThreadCount) {
    std::string single_threaded;
    run_with_thread_limit(1, [&] { single_threaded = build_and_read(12); });
    EXPECT_EQ(build_and_read(12), single_threaded);
}

TEST_F(CityFileTest, RejectsTruncatedCorruptAndNewerFiles) {
    const std::string intact = build_and_read(2);
    read_all_chunks(blocks_file);
    const auto get_read_error = [&](const std::string& bytes) {
        return get_error_message([&] { read_all_chunks(temp_directory.write("bad.blocks", bytes)); });
    };
    for (std::size_t size = 0; size < intact.size(); size += size < 20 || size + 40 > intact.size() ? 1 : 37) {
        ASSERT_THAT(get_read_error(intact.substr(0, size)), HasSubstr(size < 12 ? "not a city" : "truncated"));
    }
    // Checksums cover every byte, except a few in the Zstandard frame headers that do not affect the result.
    int rejected_count = 0;
    for (int i = 0; i < 100; ++i) {
        std::string corrupted = intact;
        corrupted[12 + i * (intact.size() - 12) / 100] ^= 0x41;
        try {
            read_all_chunks(temp_directory.write("bad.blocks", corrupted));
        } catch (const Error&) {
            ++rejected_count;
        }
    }
    EXPECT_GE(rejected_count, 95);
    EXPECT_THAT(get_read_error(std::string(intact).replace(8, 1, "\2")),
                AllOf(HasSubstr("bad.blocks"), HasSubstr("newer")));
}

TEST_F(CityFileTest, BuildIsAtomicUnderSigkill) {
    const std::array models{write_model(3), write_model(4)};
    const std::array intact{build_and_read(3), build_and_read(4)};
    double seconds = 1;
    for (const fs::path& file : models)
        seconds = std::min(seconds, run_relief({"city", file, "-o", output_directory}).seconds);
    std::mt19937 random(1);
    int kill_count = 0;
    for (int run = 0; kill_count < 100 && run < 1000; ++run) {
        const auto kill_after_random_delay = [&](int pid) {
            std::this_thread::sleep_for(
                std::chrono::duration<double>(std::uniform_real_distribution(0.0, seconds)(random)));
            kill(pid, SIGKILL);
        };
        kill_count +=
            run_relief({"city", models[run % 2], "-o", output_directory}, {.on_spawn = kill_after_random_delay})
                        .exit_code == 128 + SIGKILL
                ? 1
                : 0;
        const std::string contents = read_file(blocks_file);
        ASSERT_TRUE(contents == intact[0] || contents == intact[1]) << "run " << run;
    }
    EXPECT_EQ(kill_count, 100);
    EXPECT_EQ(build_and_read(3), intact[0]);
    EXPECT_EQ(std::distance(fs::directory_iterator(output_directory), {}), 5) << "four outputs and the manifest";
}

TEST_F(CityFileTest, BuildIsAtomicOnFullDisk) {
    const auto build_on_full_disk = [&] {
        return run_program(
            {"prlimit", "--fsize=2000", get_relief_executable(), "city", write_model(4), "-o", output_directory});
    };
    expect_error(build_on_full_disk(), "city.blocks", "cannot write");
    EXPECT_FALSE(fs::exists(output_directory));
    const std::string previous = build_and_read(3);
    expect_error(build_on_full_disk(), "city.blocks", "cannot write");
    EXPECT_EQ(read_file(blocks_file), previous);
    EXPECT_EQ(std::distance(fs::directory_iterator(output_directory), {}), 5) << "four outputs and the manifest";
}

TEST_F(CityFileTest, DoesNotOverwriteUnrelatedFiles) {
    const fs::path user_file = temp_directory.write("ATTRIBUTION.txt", "The data's own licence");
    EXPECT_THAT(get_error_message([&] { build_city(write_model(2), temp_directory.path()); }),
                HasSubstr("was not written by `relief city`"));
    EXPECT_EQ(read_file(user_file), "The data's own licence");
}

TEST_F(CityFileTest, WarnsAboutMissingModelMaterials) {
    const fs::path source =
        temp_directory.write("a.obj", "mtllib lost.mtl\nusemtl wall\n" + make_boxes_obj({{{0, 0, 0}, {1, 1, 1}}}));
    EXPECT_THAT(run_relief({"city", source, "-o", output_directory}).err, HasSubstr("lost.mtl is missing"));
}

TEST_F(CityFileTest, CommandReportsStatisticsAndAttribution) {
    std::string text = make_feature_collection(
        {make_feature(make_rectangle(0, 51, 1e-4, 1e-4), R"("height": "40 ft")"), make_feature("", R"("height": 3)")});
    const fs::path source =
        temp_directory.write("town.geojson", text.insert(1, R"("attribution": "© Someone\n[x]", )"));
    const ProcessResult result = run_relief({"city", source, "-o", output_directory, "--json"});
    ASSERT_EQ(result.exit_code, 0) << result.err;
    EXPECT_EQ(nlohmann::json::parse(result.out)["buildings"], 1);
    EXPECT_THAT(result.err, AllOf(HasSubstr("1 skipped: degenerate"), HasSubstr("51.0000° N")));
    EXPECT_THAT(read_file(output_directory / "ATTRIBUTION.txt"), HasSubstr("© Someone"));
    EXPECT_FLOAT_EQ(CityFile(blocks_file).get_layout().bounds.max.y, 12.192F);

    ASSERT_EQ(
        run_relief({"render", output_directory, "-o", temp_directory / "a.png", "--size", "32x32", "--far", "blocks"})
            .exit_code,
        0);
    EXPECT_THAT(read_image(temp_directory / "a.png").metadata["Copyright"], HasSubstr("Someone"));
    expect_error(
        run_relief({"city", temp_directory.write("none.geojson", make_feature_collection({})), "-o", output_directory}),
        "none.geojson", "no buildings");
    expect_error(run_relief({"city", blocks_file, "-o", output_directory}), "city.blocks", "also an input");
}

class LodSelectionTest : public testing::Test {
protected:
    static void SetUpTestSuite() {
        const TempDirectory directory;
        city_file = std::make_unique<CityFile>(build_test_city(directory, make_building_grid(17)) / "city.blocks");
    }

    static void TearDownTestSuite() { city_file.reset(); }

    static LodSelection select_lods(const ViewOptions& options, std::size_t bytes = SIZE_MAX / 2) {
        return {*city_file, view, options, {bytes, 1000}};
    }

    /// Returns 1 if `tiles` cover the root with no overlaps or gaps.
    static float get_root_coverage(const std::vector<Tile>& tiles) {
        float sum = 0;
        for (const Tile& tile : tiles) sum += std::pow((tile.bounds.max.x - tile.bounds.min.x) / 1024, 2.0F);
        return sum;
    }

    static inline std::unique_ptr<CityFile> city_file;
    static inline const LodView view{{-400, 2, -400}, 0.007F, 0, [](const Aabb&) { return true; }};
};

TEST_F(LodSelectionTest, MeetsErrorThresholdInFrontToBackOrder) {
    const std::vector<Tile> tiles = select_lods({.far = FarLodMode::blocks}).get_tiles([](Resource) { return true; });
    EXPECT_EQ(get_root_coverage(tiles), 1);
    EXPECT_TRUE(tiles.front().has_relief);
    EXPECT_EQ(tiles.back().representation, LodRepresentation::blocks);
    for (const Tile& tile : tiles) {
        if (tile.representation != LodRepresentation::blocks) continue;
        const float error =
            (tile.bounds.max.x - tile.bounds.min.x) / block_map_size / 2 / view.get_pixel_size(tile.bounds);
        EXPECT_LE(error, 1);
        EXPECT_GT(error, 0.25);
    }
}

TEST_F(LodSelectionTest, CoversRootUnderAnyBudgetAndWhileStreaming) {
    for (const bool is_streaming : {false, true}) {
        for (std::size_t budget = 30'000; budget < 40'000'000; budget *= 2) {
            const LodSelection selection =
                select_lods({.far = FarLodMode::blocks, .is_streaming = is_streaming}, budget);
            const std::vector<Resource> required = selection.get_required_resources();
            std::size_t bytes = 0;
            for (const Resource resource : required) bytes += resource.get_gpu_bytes(*city_file);
            EXPECT_LE(bytes, budget);
            EXPECT_TRUE(budget < 2'000'000 ? budget > 200'000 || selection.get_max_error() > 1
                                           : selection.get_max_error() <= 1)
                << budget;
            for (std::size_t resident_count = is_streaming ? 1 : required.size(); resident_count <= required.size();
                 ++resident_count) {
                const auto is_resident = [&](Resource resource) {
                    return std::ranges::contains(std::span(required).first(resident_count), resource);
                };
                EXPECT_EQ(get_root_coverage(selection.get_tiles(is_resident)), 1);
            }
        }
    }
}

}  // namespace
}  // namespace relief::test

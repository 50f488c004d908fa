#include <chrono>
#include <cmath>
#include <csignal>
#include <set>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/manifest_file.hpp"
#include "fixtures/cone_reference.hpp"
#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "relief/material.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;
using nlohmann::json;
using testing::ElementsAre;

Image make_wave_normals(NormalMapConvention normal_convention = NormalMapConvention::opengl, int size = 48) {
    const NormalMap normals = make_normal_map(size, size, make_waves(size, size), 8);
    return convert_image(to_image(normal_convention == NormalMapConvention::opengl ? normals : flip_normal_y(normals)),
                         3, ComponentType::u8);
}

std::set<std::string> list_files(const fs::path& directory) {
    std::set<std::string> names;
    for (const auto& entry : fs::recursive_directory_iterator(directory)) {
        if (entry.is_regular_file() && entry.path().filename() != manifest_file_name)
            names.insert(fs::relative(entry, directory));
    }
    return names;
}

class BakeCommand : public testing::Test {
protected:
    ProcessResult run(const fs::path& source, std::vector<std::string> flags = {}) {
        flags.insert(flags.begin(), {"bake", source, "-o", output_directory});
        return run_relief(flags);
    }

    json bake(const fs::path& source, std::vector<std::string> flags = {}, int status = 0) {
        flags.emplace_back("--json");
        const ProcessResult result = run(source, flags);
        EXPECT_EQ(result.exit_code, status) << result.err;
        return json::parse(result.out);
    }

    /// Each entry is a copy of `content`.
    fs::path make_zip(const fs::path& content, std::vector<std::string> entries) {
        entries.insert(entries.begin(), {"/usr/bin/python3", "-c", R"(import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as z:
    for name in sys.argv[3:]: z.writestr(name, open(sys.argv[2], "rb").read()))",
                                         temp_directory / "maps.zip", content});
        EXPECT_EQ(run_program(entries).exit_code, 0);
        return temp_directory / "maps.zip";
    }

    TempDirectory temp_directory;
    fs::path input_directory = temp_directory / "in";
    fs::path output_directory = temp_directory / "deep/out";
};

TEST_F(BakeCommand, WritesSelfContainedMaterial) {
    Image packed(8, 4, 3);
    set_channel(packed, 1, Array2D<std::uint8_t>(8, 4, 77));
    write_image(input_directory / "wall_arm.png", packed);
    write_image(input_directory / "wall_diff.jpg", Image(96, 96, 3));
    write_image(input_directory / "wall_nor.tga", make_wave_normals(NormalMapConvention::directx));
    const json result = bake(input_directory);
    EXPECT_EQ(result["green"], "down");
    EXPECT_EQ(result["maps"]["color"], (input_directory / "wall_diff.jpg").string());
    EXPECT_THAT(list_files(output_directory), ElementsAre("color.jpg", "cone.png", "material.toml", "metallic.png",
                                                          "normal.png", "occlusion.png", "roughness.png"));
    EXPECT_THAT(read_file(output_directory / "material.toml"),
                AllOf(HasSubstr("color = \"color.jpg\""), HasSubstr("depth = " + result["depth"].dump())));
    EXPECT_EQ(read_file(output_directory / "color.jpg"), read_file(input_directory / "wall_diff.jpg"));
    EXPECT_EQ(read_image(output_directory / "normal.png"), make_wave_normals());
    EXPECT_EQ(read_image(output_directory / "roughness.png"), to_image(Array2D<std::uint8_t>(8, 4, 77)));

    bake(input_directory, {"--max-size", "24", "--cone-size", "12", "--depth", "0.25", "--edge", "clamp"});
    EXPECT_EQ(read_image(output_directory / "color.png").width, 24);
    const Image cone = read_image(output_directory / "cone.png");
    EXPECT_EQ(cone.width, 12);
    EXPECT_EQ(count_cone_mismatches(extract_channel<std::uint16_t>(cone), {.edge = WrapMode::clamp},
                                    extract_channel<std::uint8_t>(cone, Channel::g)),
              0);
    EXPECT_THAT(read_file(output_directory / "material.toml"), HasSubstr("depth = 0.25\nedge = \"clamp\""));
}

TEST_F(BakeCommand, Preserves16BitHeightPrecision) {
    HeightMap ramp(1024, 2);
    for (std::size_t i = 0; i < ramp.texels.size(); ++i) ramp.texels[i] = 20000 + i % 1024;
    write_image(input_directory / "ramp.png", to_image(ramp));
    bake(input_directory, {"--occlusion", "none"});
    const HeightMap baked = extract_channel<std::uint16_t>(read_image(output_directory / "cone.png"));
    EXPECT_EQ(std::set(baked.texels.begin(), baked.texels.end()).size(), 1024U);
}

TEST_F(BakeCommand, IgnoresPngGammaInNormalMap) {
    using namespace std::literals;
    std::string png = encode_image(convert_image(to_image(NormalMap(8, 8)), 3, ComponentType::u8), "flat.png");
    png.insert(33, "\0\0\0\4gAMA\0\0\xb1\x8f\x0b\xfc\x61\x05"s);
    EXPECT_EQ(bake(temp_directory.write("flat_normal.png", png))["depth"], 0);
}

TEST_F(BakeCommand, InvalidInputWritesNothing) {
    expect_error(run(input_directory), "in", "No such file");
    temp_directory.write("in/wall_color.jpg", encode_image(make_wave_normals(), "a.jpg").substr(0, 900));
    expect_error(run(input_directory), "in", "no height map or normal map");
    expect_error(run(input_directory / "wall_color.jpg"), "wall_color.jpg", "not a height or normal map");
    write_image(input_directory / "wall_normal.png", make_wave_normals());
    expect_error(run(input_directory), "wall_color.jpg", "truncated");
    const std::string zip = read_file(make_zip(input_directory / "wall_normal.png", {"wall_normal.png"}));
    expect_error(run(temp_directory.write("cut.zip", zip.substr(0, zip.size() / 2))), "cut.zip", "truncated");
    expect_error(run(temp_directory.write("bad.zip", std::string(zip).replace(200, 4, "oops"))), "wall_normal.png",
                 "damaged");
    EXPECT_THAT(run_relief({"bake", input_directory, "-o", ""}).err, HasSubstr("has no name"));
    EXPECT_EQ(run(input_directory, {"--format", "gif"}).exit_code, 2);
    EXPECT_FALSE(fs::exists(temp_directory / "deep"));
}

TEST_F(BakeCommand, NeverOverwritesSource) {
    output_directory = input_directory;
    write_image(input_directory / "wall_local.tga", make_wave_normals());
    expect_error(run(input_directory, {"--layout", "gems3", "--format", "tga"}), "wall_local.tga", "overwritten");
    temp_directory.write("in/cone.png", "user data");
    expect_error(run(input_directory / "wall_local.tga"), "cone.png", "overwritten");
    fs::remove(input_directory / "cone.png");
    EXPECT_EQ(bake(input_directory), bake(input_directory));
}

TEST_F(BakeCommand, BatchDoesNotOverwriteOtherMaterialsSources) {
    output_directory = input_directory;
    write_image(input_directory / "a_normal.png", make_wave_normals());
    write_image(input_directory / "a/normal.png", make_wave_normals(NormalMapConvention::opengl, 8));
    EXPECT_THAT(bake(input_directory, {}, 1)["materials"][0]["error"].get<std::string>(), HasSubstr("a/normal.png"));
    EXPECT_EQ(read_image(input_directory / "a/normal.png").width, 8);
}

TEST_F(BakeCommand, InPlaceBakeDistinguishesSourcesFromOutputs) {
    output_directory = input_directory;
    write_image(input_directory / "normal.tga", make_wave_normals());
    expect_error(run(input_directory), "normal.tga", "taken for a baked map");
    fs::rename(input_directory / "normal.tga", input_directory / "wall_normal.tga");
    write_image(input_directory / "height.png", to_image(make_height_field(48, 48, make_waves(48, 48)).heights));
    const json first = bake(input_directory);
    EXPECT_EQ(first["height_from"], "height map");
    temp_directory.write("in/material.toml",
                         "\xEF\xBB\xBF" + read_file(input_directory / "material.toml"));  // a BOM, as Notepad may write
    EXPECT_EQ(bake(input_directory), first);
}

TEST_F(BakeCommand, DeduplicatesZipAndExtractedCopy) {
    write_image(input_directory / "maps/wall_normal.png", make_wave_normals());
    fs::rename(make_zip(input_directory / "maps/wall_normal.png", {"wall_normal.png"}), input_directory / "maps.zip");
    EXPECT_EQ(bake(input_directory)["name"], "maps");
    write_image(input_directory / "maps/wall_normal.png", make_wave_normals(NormalMapConvention::directx));
    expect_error(run(input_directory), "maps.zip", "equal candidates");
}

TEST_F(BakeCommand, SanitizesNulInZipEntryName) {
    write_image(input_directory / "source.png", make_wave_normals());
    std::string zip = read_file(make_zip(input_directory / "source.png", {"notes?_normal.png"}));
    zip[zip.find("notes?") + 5] = zip[zip.rfind("notes?") + 5] = '\0';
    bake(temp_directory.write("nul.zip", zip), {"--layout", "gems3"});
    EXPECT_THAT(list_files(output_directory), ElementsAre("notes__normal.png"));
}

TEST_F(BakeCommand, BatchValidatesDepthBeforeBaking) {
    for (const char* name : {"a_normal.png", "b_normal.png"}) write_image(input_directory / name, make_wave_normals());
    EXPECT_THAT(
        get_error_message([&] { relief::bake(input_directory, output_directory, {.surface = {.depth = NAN}}); }),
        HasSubstr("from 0 to 10"));
    EXPECT_FALSE(fs::exists(output_directory));
}

TEST_F(BakeCommand, ZipEntriesCannotEscapeOutputDirectory) {
    write_image(input_directory / "source.png", make_wave_normals());
    const std::string absolute = temp_directory / "escaped/b_normal.png";
    const fs::path zip = make_zip(input_directory / "source.png",
                                  {"../../a_normal.png", absolute, "..\\石\\c_normal.png", "__MACOSX/._c_normal.png"});
    EXPECT_EQ(bake(zip)["baked"], 3);
    EXPECT_TRUE(fs::exists(output_directory / "a/material.toml") && fs::exists(output_directory / "石/material.toml"));
    fs::remove_all(output_directory);
    EXPECT_THAT(list_files(temp_directory.path()), ElementsAre("in/source.png", "maps.zip"));
}

TEST_F(BakeCommand, RejectsEveryZipTruncation) {
    write_image(input_directory / "source.png", make_wave_normals(NormalMapConvention::opengl, 4));
    const std::string zip = read_file(make_zip(input_directory / "source.png", {"wall_normal.png"}));
    constexpr std::size_t trailing_zero_bytes = 4;  // every entry is still intact without these bytes
    for (std::size_t size = 0; size < zip.size() - trailing_zero_bytes; ++size) {
        const fs::path truncated_zip = temp_directory.write("cut.zip", zip.substr(0, size));
        EXPECT_THAT(get_error_message([&] { relief::bake(truncated_zip, output_directory); }),
                    testing::ContainsRegex("cut.zip.*: is (truncated|damaged)"))
            << size;
    }
}

TEST_F(BakeCommand, RejectsOversizedZipBeforeDecompressing) {
    write_image(input_directory / "source.png", make_wave_normals());
    std::string zip = read_file(make_zip(input_directory / "source.png", {"wall_normal.png"}));
    zip[zip.find("PK\1\2") + 27] = '\xf0';  // the high byte of the uncompressed size in the central directory
    expect_error(run(temp_directory.write("bomb.zip", zip)), "wall_normal.png", "exceeds the maximum of 2 GiB");
    run_program({"/usr/bin/python3", "-c", R"(import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w") as z: z.writestr("a", ""); z.filelist *= 100001)",
                 temp_directory / "many.zip"});
    expect_error(run(temp_directory / "many.zip"), "many.zip", "exceeds the maximum of 100000");
    expect_error(run(make_zip(input_directory / "source.png", {std::string(1025, 'a')})), "maps.zip",
                 "exceeds the maximum of 1024");
}

TEST_F(BakeCommand, FlagsOverrideDetectedParameters) {
    const HeightMap expected_heights = make_height_field(48, 48, make_waves(48, 48)).heights;
    Image packed(48, 48, 3, ComponentType::u16);
    set_channel(packed, 2, expected_heights);
    write_image(input_directory / "wall_normal.png", make_wave_normals());
    write_image(input_directory / "wall_mask.png", packed);
    EXPECT_EQ(bake(input_directory, {"--height", "in\\WALL_mask.png:b", "--invert", "--green", "down", "--kind",
                                     "conservative"})["green"],
              "down");
    ConeMap map = read_cone_map(output_directory / "cone.png");
    EXPECT_EQ(map.options.kind, ConeKind::conservative);
    invert_heights(map.heights);
    EXPECT_EQ(map.heights, expected_heights);
    expect_error(run(input_directory, {"--height", "wall_mask.png:a"}), "wall_mask.png", "no alpha");
    EXPECT_EQ(bake(input_directory / "wall_normal.png",
                   {"--height", input_directory.string() + "\\WALL_mask.png:b"})["height_from"],
              "height map");
}

TEST_F(BakeCommand, WritesValidConeMapInEveryFormat) {
    write_image(input_directory / "wall_normal.png", make_wave_normals());
    for (const std::string format : {"tga", "dds", "ktx2"}) {
        bake(input_directory, {"--format", format});
        EXPECT_THAT(read_file(output_directory / "material.toml"), HasSubstr("normal = \"normal." + format));
        EXPECT_EQ(run_relief({"check", output_directory / ("cone." + format)}).exit_code, 0) << format;
    }
}

TEST_F(BakeCommand, PackedLayoutsPreserveNormals) {
    const Image normals = make_wave_normals(NormalMapConvention::directx);
    const HeightMap expected_heights = make_height_field(48, 48, make_waves(48, 48)).heights;
    write_image(input_directory / "wall_local.tga", normals);
    bake(input_directory, {"--layout", "normal-height", "--format", "tga"});
    bake(input_directory, {"--layout", "height"});
    bake(input_directory, {"--layout", "gems3", "--format", "dds"});
    EXPECT_THAT(list_files(output_directory), ElementsAre("wall_height.png", "wall_local.dds", "wall_local.tga"));
    EXPECT_EQ(convert_image(read_image(output_directory / "wall_local.tga"), 3, ComponentType::u8), normals);
    EXPECT_LT(compute_height_error(
                  extract_channel<std::uint16_t>(read_image(output_directory / "wall_local.tga"), Channel::a),
                  expected_heights),
              1);
    EXPECT_LT(compute_height_error(extract_channel<std::uint16_t>(read_image(output_directory / "wall_height.png")),
                                   expected_heights),
              1);

    const std::vector<Image> levels = decode_mips(read_file(output_directory / "wall_local.dds"), "gems3");
    ASSERT_EQ(levels.size(), 6U);
    EXPECT_EQ(extract_channel<std::uint8_t>(levels[0], Channel::g), extract_channel<std::uint8_t>(normals, Channel::g));
    for (const Image& level : levels) {
        HeightMap heights = extract_channel<std::uint16_t>(level, Channel::a);
        invert_heights(heights);
        if (level.width == 48) {
            EXPECT_LT(compute_height_error(heights, expected_heights), 1);
        }
        for (int i = 0; i < level.width; ++i) {
            const double exact = std::pow(compute_reference_value(heights, {}, i, i), 2) / 255;
            EXPECT_THAT(255 * level.at(i, i, 2), AllOf(testing::Le(exact + 1e-3), testing::Gt(exact - 3)));
        }
    }
}

TEST_F(BakeCommand, BatchContinuesOnErrorSkipsUnchangedAndUsesMajorityConvention) {
    const auto ridges = [](double x, double y) { return std::sin(x * M_PI / 12) + std::sin(y * M_PI / 6); };
    write_image(input_directory / "a_local.tga", make_wave_normals(NormalMapConvention::directx));
    write_image(input_directory / "b_local.tga", make_wave_normals(NormalMapConvention::directx, 32));
    write_image(input_directory / "b_d.tga", Image(2049, 1, 3));  // large, so it is baked after the small materials
    write_image(input_directory / "c_local.tga", to_image(flip_normal_y(make_normal_map(48, 48, ridges))));
    temp_directory.write("in/d_local.tga", read_file(input_directory / "a_local.tga").substr(0, 99));
    temp_directory.write("in/e.zip", "no zip");
    output_directory = input_directory / "baked";
    const json first = bake(input_directory, {}, 1);
    EXPECT_EQ(first["baked"], 3);
    EXPECT_EQ(first["materials"][2]["green"], "down");
    EXPECT_THAT(first["materials"][3]["error"].get<std::string>(), HasSubstr("d_local.tga: is truncated"));
    EXPECT_THAT(first["materials"][4]["error"].get<std::string>(),
                HasSubstr("e.zip: is truncated, unreadable or not a zip"));
    const Image sheet = read_image(output_directory / "contact-sheet.png");
    EXPECT_GT(sheet.at(2, 2, 0), 2 * sheet.at(2, 2, 1)) << "expected a failed material's red tile first";

    EXPECT_EQ(bake(input_directory, {}, 1)["unchanged"], 3);
    EXPECT_EQ(read_image(output_directory / "contact-sheet.png"), sheet);
    write_image(input_directory / "a_local.tga", make_wave_normals(NormalMapConvention::directx, 40));
    fs::remove(output_directory / "b/cone.png");
    EXPECT_EQ(bake(input_directory, {}, 1)["unchanged"], 1);
    EXPECT_EQ(bake(input_directory, {"--depth", "0.1"}, 1)["unchanged"], 0);
    const std::string record = read_file(output_directory / ".relief-batch");
    bake(input_directory, {"--depth", "0.2"}, 1);
    temp_directory.write("in/baked/.relief-batch", record);  // simulates that run being killed
    EXPECT_EQ(bake(input_directory, {"--depth", "0.1"}, 1)["unchanged"], 0);
    temp_directory.write("in/baked/.relief-batch", "damaged");
    EXPECT_EQ(bake(input_directory, {"--depth", "0.1"}, 1)["baked"], 3);
}

TEST(BakeApi, RejectsEmptyImagesAndNaN) {
    const Image empty;
    HeightMap empty_heights;
    const HeightMap one_texel(1, 1);
    EXPECT_THROW(bake_surface({.normal = &empty}), Error);
    EXPECT_THROW(bake_surface({.height = &empty}), Error);
    EXPECT_THROW(normalize_heights(empty_heights), Error);
    EXPECT_THROW(detect_wrap_modes(empty_heights), Error);
    EXPECT_THROW(fit_heights(empty_heights, NormalMap(1, 1), NormalMapConvention::opengl), Error);
    for (const float invalid_value : {NAN, INFINITY, -1.0F}) {
        EXPECT_THROW(find_cones(one_texel, {.max_height_value = invalid_value}), Error);
        EXPECT_THROW(normals_from_height(one_texel, invalid_value, {}), Error);
        EXPECT_THROW(occlusion_from_height(one_texel, invalid_value, {}), Error);
    }
}

TEST_F(BakeCommand, CancellationAtAnyStepWritesNothing) {
    write_image(input_directory / "wall_normal.png", make_wave_normals());
    const MaterialSource source = find_materials(input_directory).at(0);
    for (int steps = 0;; ++steps) {
        std::atomic<int> remaining_steps = steps;
        std::atomic<bool> cancel = false;
        try {
            bake_material(source, output_directory, {},
                          {[&](std::string_view, float) { cancel = --remaining_steps < 0; }, &cancel});
            EXPECT_GT(steps, 3);
            break;
        } catch (const Cancelled&) {
            ASSERT_FALSE(fs::exists(temp_directory / "deep"));
        }
    }
}

TEST_F(BakeCommand, InterruptedBatchKeepsCompletedMaterialsAndResumes) {
    constexpr int count = 60;
    const std::string tga = encode_image(make_wave_normals(NormalMapConvention::opengl, 128), "a.tga");
    for (int i = 0; i < count; ++i) temp_directory.write("in/t" + std::to_string(100 + i) + "_n.tga", tga);
    const auto interrupt = [&](int process) {
        EXPECT_TRUE(wait_until([&] { return fs::exists(output_directory / "t100/material.toml"); }));
        kill(process, SIGINT);
    };
    ASSERT_EQ(run_relief({"bake", input_directory, "-o", output_directory, "--threads", "1"}, {.on_spawn = interrupt})
                  .exit_code,
              130);
    const std::size_t files = list_files(output_directory).size() - 1;  // excludes .relief-batch
    const json resumed = bake(input_directory);
    EXPECT_GT(files, 0U);
    EXPECT_EQ(resumed["unchanged"].get<std::size_t>() * list_files(output_directory / "t100").size(), files);
}

}  // namespace
}  // namespace relief::test

#include <algorithm>
#include <array>

#define STB_DXT_IMPLEMENTATION
#include <cstring>  // stb_dxt.h needs it

#include <stb/stb_dxt.h>

#include "apps/demo/stone.hpp"
#include "base/files.hpp"
#include "fixtures/height_maps.hpp"
#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "image/codecs/block_compression.hpp"
#include "material/cone_check.hpp"
#include "material/cone_file.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

/// Returns `source` after a round trip through BC1 or BC5 compression.
Image round_trip_block_compression(const Image& source, codec::BlockFormat block_format) {
    const Image rgba = convert_image(source, 4, ComponentType::u8);
    const int channels = block_format == codec::BlockFormat::bc1 ? 4 : 2;
    std::vector<std::uint8_t> encoded;
    for (int top = 0; top < rgba.height; top += 4) {
        for (int left = 0; left < rgba.width; left += 4) {
            std::array<std::uint8_t, 64> texels{};
            for (int i = 0; i < 16; ++i) {
                std::copy_n(rgba.row(top + i / 4) + 4 * (left + i % 4), channels, &texels[channels * i]);
            }
            std::array<std::uint8_t, 16> block{};
            if (block_format == codec::BlockFormat::bc1)
                stb_compress_dxt_block(block.data(), texels.data(), 0, STB_DXT_HIGHQUAL);
            if (block_format == codec::BlockFormat::bc5) stb_compress_bc5_block(block.data(), texels.data());
            encoded.insert(encoded.end(), block.begin(), block.begin() + codec::get_block_size(block_format));
        }
    }
    Image decoded(rgba.width, rgba.height, channels == 4 ? 4 : 3);
    codec::decode_blocks(block_format, encoded.data(), decoded);
    return decoded;
}

Image apply_transfer_function(Image image, float (*transfer_function)(float)) {
    for (const Channel channel : {Channel::r, Channel::g}) {
        Array2D<float> values = extract_channel<float>(image, channel);
        std::ranges::transform(values.texels, values.texels.begin(), transfer_function);
        set_channel(image, static_cast<int>(channel), values);
    }
    return image;
}

struct DiagnosisStats {
    int invalid_count = 0;
    std::vector<std::string> misdiagnosed;
};

/// Applies each kind of import corruption to one cone map, with its metadata stripped as an engine would.
void diagnose_corruptions(const HeightMap& heights, const std::string& name, DiagnosisStats& stats) {
    const TempDirectory temp_directory;
    const auto bake_cone_image = [&](const ConeFileOptions& options) {
        Image image = decode_image(bake_cone_file(heights, "cone.png", options), "cone.png");
        image.metadata.clear();
        return image;
    };
    const auto expect_cause = [&](const std::string& expected_cause, const std::string& file, const Image& image) {
        const bool mips = file.ends_with(".dds");
        write_file(temp_directory / file,
                   mips ? encode_mips(generate_mips(image, ColorSpace::linear), file) : encode_image(image, file));
        const ConeValidationResult result = check_cone_file(temp_directory / file);
        if (result.is_valid()) return;  // a flat facade stays valid when resized
        ++stats.invalid_count;
        if (to_string(result.probable_cause) != expected_cause) stats.misdiagnosed.push_back(name + ", " + file);
    };
    const Image image_16bit = bake_cone_image({});
    const Image image_8bit = bake_cone_image({.bits = 8});
    for (const Image& image : {image_16bit, image_8bit}) {
        write_image(temp_directory / "valid.png", image);
        EXPECT_TRUE(check_cone_file(temp_directory / "valid.png").is_valid()) << name;
    }
    expect_cause("compression", "lossy.jpg", image_8bit);
    expect_cause("compression", "bc1.png", round_trip_block_compression(image_8bit, codec::BlockFormat::bc1));
    expect_cause("compression", "bc5.png", round_trip_block_compression(image_8bit, codec::BlockFormat::bc5));
    for (const Image& image : {image_16bit, image_8bit}) {
        const std::string bits = std::to_string(8 * get_component_size(image.component_type));
        expect_cause("gamma", "encoded-" + bits + ".png", apply_transfer_function(image, srgb_from_linear));
        expect_cause("gamma", "decoded-" + bits + ".png", apply_transfer_function(image, linear_from_srgb));
        expect_cause("resizing", "halved-" + bits + ".png", resize_image(image, image.width / 2, image.height / 2));
        expect_cause("resizing", "enlarged-" + bits + ".png",
                     resize_image(image, image.width * 3 / 2, image.height * 3 / 2));
    }
    expect_cause("mips", "mips.dds", image_8bit);
}

HeightMap make_stone_heights() {
    return integrate_normal_map(decode_normal_map(make_stone(256).normal), {}).heights;
}

TEST(ConeCheck, IdentifiesCorruptionCause) {
    DiagnosisStats stats;
    diagnose_corruptions(make_stone_heights(), "stone", stats);
    EXPECT_EQ(stats.invalid_count, 12);
    EXPECT_THAT(stats.misdiagnosed, testing::IsEmpty());
}

TEST(ConeCheck, Identifies95PercentOfCausesOnRealMaterials) {
    SKIP_WITHOUT_DATA(get_material_paths());
    DiagnosisStats stats;
    for (const auto& [name, heights] : load_all_material_heights()) {
        const Image downsampled = resize_image(to_image(heights), heights.width / 4, heights.height / 4);
        diagnose_corruptions(extract_channel<std::uint16_t>(downsampled), name, stats);
    }
    EXPECT_GE(stats.invalid_count, 130);
    EXPECT_LE(20 * stats.misdiagnosed.size(), stats.invalid_count) << testing::PrintToString(stats.misdiagnosed);
}

TEST(ConeCheck, CommandFailsWithSuggestedFix) {
    const TempDirectory temp_directory;
    const Image valid_image = decode_image(bake_cone_file(make_stone_heights(), "cone.png", {}), "cone.png");
    const auto run_check = [&](const Image& image, std::vector<std::string> flags = {}) {
        write_image(temp_directory / "cone.png", image);
        flags.insert(flags.begin(), {"check", "cone.png"});
        return run_relief(flags, {temp_directory.path()});
    };
    EXPECT_EQ(run_check(valid_image).exit_code, 0);
    expect_error(run_check(convert_image(valid_image, 3, ComponentType::u8)), "cone.png", "--bits 8");
    expect_error(run_check(valid_image, {"--kind", "conservative"}), "cone.png",
                 "valid with --kind relaxed --edge wrap");
}

}  // namespace
}  // namespace relief::test

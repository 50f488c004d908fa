#include <algorithm>
#include <cstring>
#include <random>

#include "base/files.hpp"
#include "base/parallel.hpp"
#include "references.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {
namespace fs = std::filesystem;

constexpr float one_8bit_step = 1.001F;

std::vector<fs::path> list_data_files(const std::string& directory, const std::string& extension) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::directory_iterator(get_data_path(directory))) {
        if (entry.path().extension() == extension) files.push_back(entry);
    }
    EXPECT_FALSE(files.empty());
    return files;
}

void expect_matches_pillow(const std::vector<fs::path>& files, float tolerance) {
    ASSERT_FALSE(files.empty());
    const std::vector<Image> expected = read_with_pillow(files);
    for (std::size_t i = 0; i < files.size(); ++i) {
        EXPECT_LE(compute_max_difference_8bit(read_image(files[i]), expected[i]), tolerance) << files[i];
    }
}

TEST(ImageCorpus, PngSuiteMatchesStb) {
    SKIP_WITHOUT_DATA("images/pngsuite");
    for (const fs::path& file : list_data_files("images/pngsuite", ".png")) {
        const Image image = read_image(file);
        EXPECT_EQ(compute_max_difference_8bit(image, read_with_stb(file)), 0) << file;
        EXPECT_EQ(decode_image_info(read_file(file), file), image) << file;
    }
    EXPECT_EQ(read_image(get_data_path("images/pngsuite/ct1n0g04.png")).metadata["Title"], "PngSuite");
}

TEST(ImageCorpus, TgaMatchesReferencePng) {
    SKIP_WITHOUT_DATA("images/tga");
    for (const fs::path& file : list_data_files("images/tga", ".tga")) {
        const std::string name = file.string();
        const fs::path png = name.substr(0, name.size() - std::strlen("_bl_raw.tga")) + ".png";
        EXPECT_EQ(compute_max_difference_8bit(read_image(file), read_with_stb(png)), 0) << file;
    }
}

TEST(ImageCorpus, BmpMatchesPillow) {
    SKIP_WITHOUT_DATA("images/bmp");
    // Pillow 9.4 decodes these two incorrectly, but the suite has each image in a second encoding.
    const std::map<std::string, std::string> equivalent_files{{"rgb32bf", "rgb24.bmp"}, {"pal4rle", "pal4.bmp"}};
    std::vector<fs::path> exact_files;
    std::vector<fs::path> rgb16_files;  // Pillow rounds down when it expands 5- and 6-bit components
    for (const fs::path& file : list_data_files("images/bmp", ".bmp")) {
        if (equivalent_files.contains(file.stem())) {
            EXPECT_EQ(read_image(file), read_image(file.parent_path() / equivalent_files.at(file.stem()))) << file;
        } else {
            (file.stem().string().starts_with("rgb16") ? rgb16_files : exact_files).push_back(file);
        }
    }
    expect_matches_pillow(exact_files, 0);
    expect_matches_pillow(rgb16_files, one_8bit_step);
}

TEST(ImageCorpus, DdsMatchesPillow) {
    SKIP_WITHOUT_DATA("images/dds");
    const fs::path directory = get_data_path("images/dds");
    expect_matches_pillow(
        {directory / "Bricks076C_normheight.dds", directory / "ati2.dds", directory / "bc5_unorm.dds"}, 0);
    for (const char* name : {"bc5s.dds", "bc5_snorm.dds"}) {
        EXPECT_EQ(compute_max_difference_8bit(read_image(directory / name), read_with_stb(directory / "bc5s.png")), 0)
            << name;
    }
}

TEST(ImageCorpus, HdrMatchesStb) {
    SKIP_WITHOUT_DATA("env/kiara_1_dawn_1k.hdr");
    const fs::path file = get_data_path("env/kiara_1_dawn_1k.hdr");
    EXPECT_EQ(compute_max_difference_8bit(read_image(file), read_with_stb(file)), 0);
}

/// Returns a DDS file of random blocks; any byte sequence is a valid BC block.
std::string make_random_bc_file(const char* code) {
    std::string file = encode_image(make_noise_image(18, 10, 4, ComponentType::u8), "noise.dds");
    file[80] = 4;  // ddspf.dwFlags = DDPF_FOURCC
    return file.replace(84, 4, code);
}

TEST(Dds, BlockDecodingMatchesPillow) {
    const TempDirectory temp_directory;
    std::vector<fs::path> files;
    for (const char* code : {"DXT1", "DXT3", "DXT5", "ATI1", "ATI2"})
        files.push_back(temp_directory.write(code, make_random_bc_file(code)));
    expect_matches_pillow(files, 0);
}

TEST(Dds, DecodesRxgbRedFromAlpha) {
    const Image swizzled = decode_image(make_random_bc_file("RXGB"), "a");
    EXPECT_EQ(extract_channel<std::uint8_t>(swizzled),
              extract_channel<std::uint8_t>(decode_image(make_random_bc_file("DXT5"), "b"), Channel::a));
}

TEST(Tiff, DecodesPillowOutput) {
    const TempDirectory temp_directory;
    write_image(temp_directory / "in.png", make_noise_image(37, 21, 4, ComponentType::u8));
    std::vector<fs::path> files;
    for (const char* name : {"1-group4", "L-packbits", "P-raw", "RGB-tiff_lzw", "RGBA-tiff_adobe_deflate", "LA-raw"}) {
        files.push_back(temp_directory / name);
    }
    run_python(R"(
for path in paths:
    directory, name = path.rsplit("/", 1)
    mode, compression = name.split("-")
    source = Image.open(directory + "/in.png")
    (source.convert("RGB") if mode == "P" else source).convert(mode).save(path, "TIFF", compression=compression))",
               files);
    expect_matches_pillow(files, 0);
}

TEST(ImageEncoding, PillowDecodesOutput) {
    const TempDirectory temp_directory;
    std::vector<fs::path> files;
    std::vector<Image> images;
    for (const std::string extension : {".png", ".tga", ".tif", ".dds"}) {
        for (int channels = extension == ".dds" ? 3 : 1; channels <= 4; ++channels) {
            files.push_back(temp_directory / (std::to_string(channels) + extension));
            write_image(files.back(), images.emplace_back(make_noise_image(31, 17, channels, ComponentType::u8)));
        }
    }
    const std::vector<Image> read = read_with_pillow(files);
    for (std::size_t i = 0; i < files.size(); ++i)
        EXPECT_EQ(compute_max_difference_8bit(read[i], images[i]), 0) << files[i];
}

TEST(ImageEncoding, PngStripsFormValidZlibStream) {
    const TempDirectory temp_directory;
    Image image = make_noise_image(500, 400, 3, ComponentType::u16);
    std::fill(image.row(100), image.row(300), 7);
    write_image(temp_directory / "strips.png", image);
    EXPECT_EQ(read_with_stb(temp_directory / "strips.png"), convert_image(image, 4, ComponentType::u16));
    EXPECT_EQ(read_image(temp_directory / "strips.png"), image);
    run_python(R"(
import zlib
data, stream = open(paths[0], "rb").read()[8:], b""
while data:
    end = 8 + int.from_bytes(data[:4], "big")
    assert data[4:8] in (b"IHDR", b"IDAT", b"IEND") and zlib.crc32(data[4:end]) == int.from_bytes(data[end:end + 4], "big")
    stream += data[8:end] * (data[4:8] == b"IDAT")
    data = data[end + 4:]
assert len(zlib.decompress(stream)) == 400 * 3001)",
               {temp_directory / "strips.png"});
    run_with_thread_limit(
        1, [&] { EXPECT_EQ(encode_image(image, "one-thread.png"), read_file(temp_directory / "strips.png")); });
}

TEST(ImageEncoding, RoundTripsPixelsAndMetadata) {
    int case_count = 0;
    for (const char* name : {"a.png", "a.tga", "a.tif", "a.exr", "a.dds", "a.ktx2"}) {
        for (const ComponentType component_type : {ComponentType::u8, ComponentType::u16, ComponentType::f32}) {
            for (int channels = 1; channels <= 4; ++channels) {
                Image image = make_noise_image(channels == 2 ? 1 : 19, channels == 3 ? 1 : 7, channels, component_type);
                image.metadata = {{"kind", "relaxed"}, {"author", "Zoë = 石"}};
                if (get_storage_format(image, name).component_type < component_type) continue;
                ++case_count;
                const Image read = decode_image(encode_image(image, name), "no extension");
                EXPECT_EQ(compute_max_difference_8bit(read, image), 0) << name << channels;
                EXPECT_EQ(read.metadata, image.metadata) << name;
            }
        }
    }
    EXPECT_EQ(case_count, 60);  // PNG cannot store floats, and TGA only stores 8 bits
}

TEST(ImageEncoding, JpegDisablesChromaSubsampling) {
    Image stripes(32, 32, 3);
    for (std::size_t i = 0; i < stripes.bytes.size(); ++i) stripes.bytes[i] = i % 6 == 0 ? 200 : 100;
    const TempDirectory temp_directory;
    write_image(temp_directory / "a.JPEG", stripes);
    EXPECT_LE(compute_max_difference_8bit(read_with_stb(temp_directory / "a.JPEG"), stripes), 6);
    EXPECT_LE(compute_max_difference_8bit(read_image(temp_directory / "a.JPEG"), stripes), 6);
}

TEST(ImageEncoding, RoundTripsRgMipChain) {
    for (const char* name : {"a.dds", "a.ktx2"}) {
        for (const ComponentType component_type : {ComponentType::u8, ComponentType::u16, ComponentType::f32}) {
            const std::vector<Image> levels =
                generate_mips(make_noise_image(13, 6, 2, component_type), ColorSpace::linear);
            const auto read = decode_mips(encode_mips(levels, name, {.half_floats = true, .red_green = true}), name);
            ASSERT_EQ(read.size(), 4U);
            for (std::size_t i = 0; i < read.size(); ++i) {
                Image expected(levels[i].width, levels[i].height, 3, component_type);
                set_channel(expected, 0, extract_channel<float>(levels[i]));
                set_channel(expected, 1, extract_channel<float>(levels[i], Channel::a));
                EXPECT_LE(compute_max_difference_8bit(read[i], expected),
                          component_type == ComponentType::f32 ? 255.0 / 2048 : 0)
                    << name;
            }
        }
    }
}

std::vector<std::string> make_small_files() {
    std::vector<std::string> files{make_random_bc_file("DXT5").substr(0, 128 + 15 * 16),
                                   std::string("#?RADIANCE\n\n-Y 2 +X 2\n") + "abcdefghijklmnop"};
    for (const char* name : {"a.png", "a.jpg", "a.tga", "a.tif", "a.exr", "a.dds", "a.ktx2"}) {
        files.push_back(encode_image(make_noise_image(9, 20, 3, ComponentType::u16), name));
    }
    for (const char* name : {"a.dds", "a.ktx2"}) {
        files.push_back(
            encode_mips(generate_mips(make_noise_image(8, 8, 1, ComponentType::u8), ColorSpace::linear), name));
    }
    return files;
}

/// Encodings that Relief reads but does not write.
std::vector<std::string> read_small_corpus_files() {
    const std::string tga = read_file(get_data_path("images/tga/200x32_l_bl_rle.tga"));
    std::vector<std::string> files{tga.substr(0, tga.size() - 26)};  // without the optional footer
    for (const char* name : {"bmp/pal1.bmp", "bmp/pal4rle.bmp", "pngsuite/basi3p02.png", "pngsuite/tbbn0g04.png"})
        files.push_back(read_file(get_data_path("images") / name));
    return files;
}

void expect_truncations_rejected(const std::vector<std::string>& files) {
    for (const std::string& file : files) {
        EXPECT_NO_THROW(decode_image(file, "whole"));
        for (std::size_t size = 0; size < file.size(); ++size) {
            const std::vector<char> truncated(file.begin(),
                                              file.begin() + size);  // exact allocation, for AddressSanitizer
            ASSERT_THAT(get_error_message([&] { decode_image({truncated.data(), size}, "cut"); }),
                        testing::StartsWith(size < 18 ? "cut: is " : "cut: is truncated"))
                << size << " of " << file.size() << " bytes of " << file.substr(0, 4);
        }
    }
}

void expect_corruptions_handled(const std::vector<std::string>& files) {
    std::mt19937 random(1);
    for (const std::string& file : files) {
        for (int trial = 0; trial < 300; ++trial) {
            std::string corrupted = file;
            corrupted[random() % std::min<std::size_t>(file.size(), trial % 2 == 0 ? 150 : 9999)] =
                static_cast<char>(random());
            try {
                for (const Image& level : decode_mips(corrupted, "damaged")) {
                    EXPECT_EQ(level.bytes.size(), level.row_bytes() * level.height);
                }
            } catch (const Error& error) {
                EXPECT_THAT(error.what(), AllOf(testing::StartsWith("damaged: "), testing::Not(HasSubstr("\n"))));
            }
        }
    }
}

TEST(InvalidImages, RejectsEveryTruncation) {
    expect_truncations_rejected(make_small_files());
}

TEST(InvalidImages, CorruptionYieldsCompleteImageOrSingleLineError) {
    expect_corruptions_handled(make_small_files());
}

TEST(InvalidImages, HandlesTruncatedAndCorruptCorpusFiles) {
    SKIP_WITHOUT_DATA("images/bmp", "images/pngsuite", "images/tga");
    expect_truncations_rejected(read_small_corpus_files());
    expect_corruptions_handled(read_small_corpus_files());
}

TEST(InvalidImages, ChecksMaxDimensionInHeader) {
    EXPECT_EQ(decode_image(encode_image(Image(max_image_dimension, 1, 4, ComponentType::u16), "a.png"), "a").width,
              max_image_dimension);
    std::string header = encode_image(Image(1, 1, 1), "a.tga");
    header.replace(12, 4, "\x01\x40\x01\x40");
    EXPECT_THAT(get_error_message([&] { decode_image(header, "big.tga"); }), HasSubstr("too large: 16385 x 16385"));
}

TEST(ConvertCommand, Preserves16BitValuesAcrossFormats) {
    const TempDirectory temp_directory;
    const Image image = make_noise_image(40, 30, 1, ComponentType::u16);
    write_image(temp_directory / "a.png", image);
    for (const auto& [from, to] : {std::pair{"a.png", "b.tiff"}, {"b.tiff", "c.exr"}, {"c.exr", "d.png"}}) {
        ASSERT_EQ(run_relief({"convert", temp_directory / from, temp_directory / to}).exit_code, 0);
    }
    EXPECT_EQ(read_image(temp_directory / "d.png"), image);
    EXPECT_THAT(run_relief({"convert", temp_directory / "a.png", temp_directory / "e.tga"}).err,
                HasSubstr("rounded to 8 bits"));
}

TEST(ConvertCommand, RejectsInvalidInputWithoutOutput) {
    const TempDirectory temp_directory;
    const fs::path valid_file =
        temp_directory.write("whole.png", encode_image(make_noise_image(8, 8, 3, ComponentType::u8), "a.png"));
    const fs::path output = temp_directory / "out/a.png";
    expect_error(run_relief({"convert", temp_directory / "none.png", output}), "none.png", "No such file");
    expect_error(run_relief({"convert", temp_directory.write("cut.png", read_file(valid_file).substr(0, 99)), output}),
                 "cut.png", "truncated");
    expect_error(run_relief({"convert", temp_directory.write("text.png", "Some words, and no picture."), output}),
                 "text.png", "not an image");
    expect_error(run_relief({"convert", valid_file, temp_directory / "out/a.gif"}), "a.gif", "extension");
    expect_error(run_relief({"convert", valid_file, valid_file}), "whole.png", "overwritten");
    EXPECT_FALSE(fs::exists(temp_directory / "out"));
}

}  // namespace
}  // namespace relief::test

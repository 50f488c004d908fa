// Outputs are shared, so they carry no camera metadata and no absolute paths.
#include "image/metadata.hpp"
#include "outputs/workspace.hpp"

namespace relief::test {
namespace {
using namespace std::literals;

constexpr std::string_view secret = "GPS-51.5N";

std::string make_jpeg_segment(char marker, const std::string& payload) {
    return "\xFF"s + marker + '\0' + static_cast<char>(payload.size() + 2) + payload;
}

/// Exif, XMP, IPTC and a comment, a segment after the scan, and a trailer.
std::string add_camera_metadata(std::string jpeg) {
    const std::string text(secret);
    jpeg.insert(jpeg.size() - 2, make_jpeg_segment('\xFE', text));
    jpeg.insert(2, make_jpeg_segment('\xE1', "Exif\0\0"s + text) + make_jpeg_segment('\xE1', "XMP" + text) +
                       make_jpeg_segment('\xED', text) + make_jpeg_segment('\xE2', "MPF\0"s + text));
    return jpeg + text;
}

Image make_tagged_image() {
    Image image(32, 32, 3);
    for (std::size_t i = 0; i < image.bytes.size(); ++i) image.bytes[i] = i * i % 251;
    image.metadata = {{"exif:GPSLatitude", std::string(secret)}, {"Copyright", "CC0"}};
    return image;
}

TEST(StripMetadata, LeavesJpegDataAndColorProfileUnchanged) {
    const std::string clean =
        encode_image(make_tagged_image(), "a.jpg").insert(20, make_jpeg_segment('\xE2', "ICC_PROFILE\0x"s));
    EXPECT_EQ(strip_file_metadata(add_camera_metadata(clean), "a.jpg"), clean);
    for (std::size_t size = 2; size < clean.size(); ++size) {
        ASSERT_THROW(strip_file_metadata(clean.substr(0, size), "a.jpg"), Error) << size;
    }
}

TEST(StripMetadata, KeepsPixelsAndCopyright) {
    for (const char* name : {"a.png", "a.tif", "a.exr"}) {
        const std::string file = encode_image(make_tagged_image(), name);
        ASSERT_TRUE(file.contains(secret)) << name;
        const Image stripped = decode_image(strip_file_metadata(file, name), name);
        EXPECT_EQ(stripped.bytes, decode_image(file, name).bytes) << name;
        EXPECT_THAT(stripped.metadata, testing::ElementsAre(testing::Key("Copyright"))) << name;
    }
}

using Privacy = Workspace;

TEST_F(Privacy, NoOutputContainsCameraMetadata) {
    write_heights("a/a_height.png");
    root.write("a/a_color.jpg", add_camera_metadata(encode_image(make_tagged_image(), "a.jpg")));
    write_image(root / "a/a_emission.png", make_tagged_image());
    write_image(root / "a/a_roughness.tif", make_tagged_image());
    root.write("e.frag",
               "layout(location = 0) out vec4 color;\nuniform sampler2D photo;\n"
               "void main() { color = texture(photo, vec2(0)); }");
    root.write("e.effect.toml", "fragment = 'e.frag'\nmaps.photo = 'a/a_color.jpg'");
    root.write("assets.toml", "assets = ['a', 'a/a_emission.png', 'e.effect.toml']");
    run_successfully({"bake", "a", "-o", "out/copied"});
    run_successfully({"bake", "a", "-o", "out/resized", "--max-size", "16", "--format", "ktx2"});
    run_successfully({"export", "a", "--to", "godot", "-o", "out/godot"});
    run_successfully({"build", "assets.toml", "-o", "out/built"});
    const FileContents outputs = read_tree(root / "out");
    for (const char* name : {"copied/color.jpg", "godot/color.jpg", "built/a/a_color.jpg"}) {
        EXPECT_EQ(read_image(root / "out" / name), read_image(root / "a/a_color.jpg")) << name;
    }
    for (const auto& [name, bytes] : outputs) EXPECT_FALSE(bytes.contains(secret)) << name;
    EXPECT_FALSE(read("out/built/.relief-build").contains(root.path().filename().string()));
}

TEST_F(Privacy, ReportsContainNoAbsolutePath) {
    write_heights("project/maps/a_height.png");
    write_color("shared maps/color.png", 1);
    run_successfully({"new", "effect", "project/toon"});
    root.write("project/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    root.write("project/a.material.toml",
               "maps.height = 'maps/a_height.png'\nmaps.color = '" + (root / "shared maps/color.png").string() + "'");
    root.write("project/a.scene.toml",
               "[[entity]]\nmesh = 'a.obj'\nmaterial = 'toon.material.toml'\n"
               "[[entity]]\nmesh = 'quad'\nmaterial = 'a.material.toml'");
    for (const std::string name : {"a.scene.toml", "a.material.toml", "a.obj", "maps"}) {
        run_successfully({"inspect", root / "project" / name, "-o", "out/" + name, "--size", "16x16"});
    }
    run_successfully({"compare", root / "project/maps", "-o", "out/compare", "--rays", "10", "--size", "8x8"});
    for (const auto& [name, bytes] : read_tree(root / "out")) {
        EXPECT_FALSE(bytes.contains(root.path().filename().string())) << name;
    }
    EXPECT_THAT(read("out/a.scene.toml/frame.json"),
                AllOf(HasSubstr("\"toon.hlsl\""), HasSubstr("\"a.material.toml\"")));
}

}  // namespace
}  // namespace relief::test

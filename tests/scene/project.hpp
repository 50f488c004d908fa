// A test fixture that writes small source assets into a temporary project directory.
#pragma once

#include <cmath>
#include <cstdint>
#include <format>

#include "base/files.hpp"
#include "pipeline/assets/loaded_scene.hpp"
#include "relief/image.hpp"
#include "support/testing.hpp"

namespace relief::test {

class ProjectTest : public testing::Test {
protected:
    std::filesystem::path write(const std::filesystem::path& name, std::string_view text) {
        write_file(directory / name, text);
        return directory / name;
    }

    /// Writes a 4 × 4 image of one 8-bit color.
    void write_color(const std::filesystem::path& name, std::array<std::uint8_t, 3> color) {
        Image image(4, 4, 3);
        for (std::size_t i = 0; i < image.bytes.size(); ++i) image.bytes[i] = color[i % 3];
        write_image(directory / name, image);
    }

    /// Returns sin(x) · sin(y): a tileable height map that is not a sum f(x) + g(y).
    static HeightMap make_sine_heights(int size = 32, int period_count = 1) {
        HeightMap heights(size, size);
        const float angular_frequency = 6.2831853F * period_count / size;
        for (int y = 0; y < size; ++y) {
            for (int x = 0; x < size; ++x)
                heights(x, y) = 32768 + 20000 * std::sin(x * angular_frequency) * std::sin(y * angular_frequency);
        }
        return heights;
    }

    void write_sine_heights(const std::filesystem::path& name, int period_count = 1) {
        write_image(directory / name, to_image(make_sine_heights(32, period_count)));
    }

    /// Writes the normal map of make_sine_heights() at depth 0.1.
    void write_normals(const std::filesystem::path& name, NormalMapConvention convention) {
        HeightMap heights = make_sine_heights();
        normalize_heights(heights);
        const NormalMap normals = normals_from_height(heights, 0.1F, {});
        Image image(normals.width, normals.height, 3, ComponentType::u16);
        auto* component = image.row<std::uint16_t>(0);
        for (const Normal normal : normals.texels) {
            *component++ = normal.x;
            *component++ = convention == NormalMapConvention::opengl ? normal.y : 65535 - normal.y;
            *component++ = normal.z;
        }
        write_image(directory / name, image);
    }

    /// Writes an OBJ model of two adjacent squares that face +Z. The left material is red, and the right one is green.
    void write_model(const std::filesystem::path& stem, std::string_view left = "left",
                     std::string_view right = "right") {
        write(stem.string() + ".mtl", std::format("newmtl {}\nKd 1 0 0\nnewmtl {}\nKd 0 1 0\n", left, right));
        write(stem.string() + ".obj",
              std::format("mtllib {}.mtl\nv -1 0 0\nv 0 0 0\nv 1 0 0\nv -1 1 0\nv 0 1 0\nv 1 1 0\n"
                          "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
                          "usemtl {}\nf 1/1 2/2 5/3 4/4\nusemtl {}\nf 2/1 3/2 6/3 5/4\n",
                          stem.filename().string(), left, right));
    }

    TempDirectory directory;
};

/// Returns one triangle with UVs. Texture 0 is textures/rock_diff_1k.png, and accessor 2 has 10,000 zero vectors.
inline std::string make_triangle_gltf(const std::string& materials, const std::string& node_extensions = "{}") {
    return R"({"asset": {"version": "2.0"}, "materials": )" + materials + R"(, "nodes": [{"mesh": 0, "extensions": )" +
           node_extensions + R"(}], "meshes": [{"primitives": [{)" + (materials == "[]" ? "" : R"("material": 0, )") +
           R"("attributes": {"POSITION": 0, "TEXCOORD_0": 1}}]}],
        "textures": [{"source": 0}], "images": [{"uri": "textures/rock_diff_1k.png"}],
        "accessors": [{"bufferView": 0, "componentType": 5121, "type": "VEC3", "count": 3},
                      {"bufferView": 0, "componentType": 5121, "type": "VEC2", "count": 3},
                      {"componentType": 5126, "type": "VEC3", "count": 10000}],
        "bufferViews": [{"buffer": 0, "byteLength": 9, "byteStride": 3}],
        "buffers": [{"uri": "data:;base64,AAAAAQAAAAEA"}]})";
}

inline const Texture& get_texture(const LoadedScene& scene, const std::string& name, int instance = 0) {
    return *scene.instances.at(instance).material->maps.at(name).texture;
}

inline bool has_same_texels(const Texture& a, const Texture& b) {
    return a.format == b.format && a.width == b.width && a.levels == b.levels;
}

}  // namespace relief::test

#include "apps/demo/demo.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "apps/demo/stone.hpp"
#include "base/hash.hpp"
#include "base/output_transaction.hpp"
#include "base/parallel.hpp"
#include "material/merge_toml.hpp"
#include "material/source_files.hpp"
#include "relief/material.hpp"

namespace relief::render {
namespace {

constexpr std::string_view scene_header =
    R"(# One material: with its normal map on the left, and in relief on the right.
ambient = [0.08, 0.1, 0.15]
background = [0.05, 0.06, 0.08]

[camera]
position = [0, 0.62, 0.3]
look_at = [0, 0, -0.95]
fov = 28
near = 0.05

[[light]]  # the evening sun
type = "directional"
direction = [-0.85, -0.42, 0.42]
color = [1.0, 0.84, 0.64]
intensity = 2.8
shadows = true
softness = 2

[[light]]  # the sky
type = "directional"
direction = [0.4, -0.8, -0.45]
color = [0.7, 0.82, 1.0]
intensity = 0.3
)";

constexpr std::string_view entity_template = R"(
[[entity]]
name = "{0}"
mesh = "quad"
position = [{1}, 0, -6]
rotation = [-90, 0, 0]
scale = [8, 16, 1]

[entity.material.maps]
color = "baked/color.png"
normal = "baked/normal.png"
cone = "baked/cone.png"
{3}
[entity.material.params]
shading = "pbr"
roughness = 0.72
method = "{2}"
depth = {4}
tile_size = 1.0
)";

}  // namespace

DemoFiles write_demo(const std::filesystem::path& directory, bool force, const Progress& progress) {
    const std::string owner = "demo";
    const std::string scene_name = "demo.scene.toml";
    const std::array<std::string, 2> map_names{"source/stone_color.png", "source/stone_normal.png"};
    OutputManifest manifest(directory, {force}, progress);
    DemoFiles demo{directory / scene_name};
    // Release 0.1.0 wrote the same files without a manifest, so whatever differs from them is an edit.
    std::error_code error_code;
    const bool is_legacy = !manifest.has_files(owner) && std::filesystem::exists(demo.scene, error_code) &&
                           is_baked_material_directory(directory / "baked");

    progress.update("Generating the stone", 0);
    const Stone stone = make_stone();
    std::array<std::string, 2> map_files;
    parallel_each(2, [&](int i) { map_files[i] = encode_image(i == 0 ? stone.color : stone.normal, map_names[i]); });
    OutputTransaction maps(manifest, owner);
    if (!is_legacy) maps.check_writable(scene_name);
    for (const auto& [name, bytes] : std::views::zip(map_names, map_files)) {
        if (is_legacy) manifest.adopt(owner, name, {hash_bytes(bytes)});
        maps.write(name, bytes);
    }
    demo.warnings = maps.commit_partial();

    const MaterialSource source{.maps = {{TextureSlot::color, {{directory / map_names[0]}}},
                                         {TextureSlot::normal, {{directory / map_names[1]}}}}};
    const BakeReport report = bake_material(source, directory / "baked", {.force = force}, progress);
    demo.warnings.append_range(report.output_warnings);
    const std::string text =
        std::string(scene_header) + std::format(entity_template, "flat", -4, "normal", "", report.depth) +
        std::format(entity_template, "relief", 4, "cone", "occlusion = \"baked/occlusion.png\"\n", report.depth);
    if (is_legacy) manifest.adopt(owner, scene_name, {hash_bytes(text), text});
    OutputTransaction scene(manifest, owner);
    scene.write_merged(scene_name, text, make_toml_merge_options(text, demo.scene));
    demo.warnings.append_range(scene.commit_partial());
    return demo;
}

std::filesystem::path get_demo_material_path(const std::filesystem::path& directory) {
    return directory / "baked/material.toml";
}

void draw_demo_divider(Image& image) {
    const int half_width = std::min(image.width / 2, 1);
    for (int y = 0; y < image.height; ++y) {
        std::fill_n(image.row(y) + (image.width / 2 - half_width) * image.channels, 2 * half_width * image.channels,
                    255);
    }
}

}  // namespace relief::render

#include "pipeline/export/textures.hpp"

#include <algorithm>
#include <cstring>
#include <format>

#include "base/parallel.hpp"
#include "heightfield/resize_array.hpp"
#include "material/cone_file.hpp"

namespace relief::exporting {
namespace {

TextureMemory compute_texture_memory(std::string file, int width, int height, int texel_bits, bool has_mips = true) {
    TextureMemory memory{std::move(file), width, height};
    for (;; width = std::max(width / 2, 1), height = std::max(height / 2, 1)) {
        memory.bytes += static_cast<std::size_t>(width) * height * texel_bits / 8;
        if (!has_mips || (width == 1 && height == 1)) return memory;
    }
}

/// Packs levels 1 and up from left to right along the bottom, where Unity's v is 0. Each has a one-texel border filled
/// according to `wrap_modes`. ReliefSampleCone in engines/unity must use the same layout.
Image pack_mip_atlas(const std::vector<Image>& levels, WrapModes wrap_modes) {
    const int width = levels[0].width;
    const auto get_level_x = [&](int level) { return width - (width >> (level - 1)) + 3 * (level - 1); };
    const int level_count = std::max(static_cast<int>(levels.size()), 2);
    Image atlas(get_level_x(level_count), std::max(levels[0].height / 2, 1) + 2, 3);
    for (int i = 1; i < std::ssize(levels); ++i) {
        const Image& level = levels[i];
        for (int y = -1; y <= level.height; ++y) {
            const std::uint8_t* src = level.row(wrap_index(y, level.height, wrap_modes.v));
            std::uint8_t* dst = atlas.row(atlas.height - 1 - level.height + y) + 3 * (get_level_x(i) + 1);
            for (int x = -1; x <= level.width; ++x)
                std::memcpy(dst + 3 * x, src + 3 * wrap_index(x, level.width, wrap_modes.u), 3);
        }
    }
    return atlas;
}

std::vector<TextureFile> encode_cones(const ExportMaps& maps, const Target& target, const Progress& progress) {
    const std::string name(target.cone_file);
    const auto make_file = [&](int texel_bits, std::string bytes, bool has_mips = true) {
        return TextureFile{"cone",
                           compute_texture_memory(name, maps.heights.width, maps.heights.height, texel_bits, has_mips),
                           std::move(bytes), true};
    };
    const bool is_png = target.cone_format == ConeMapFormat::png_and_atlas;
    const ConeFileOptions options{.cones = {.edge = maps.edge},
                                  .bits = is_png ? 8 : 16,
                                  .half_floats = !is_png && target.cone_format != ConeMapFormat::rg16};
    const std::vector<Image> levels = bake_cone_levels(generate_height_mips(maps.heights), options, progress);
    std::vector<TextureFile> files;
    if (is_png) {
        const Image atlas = pack_mip_atlas(levels, maps.edge);
        const std::string atlas_name = "cone_mips.png";
        files.push_back(make_file(32, encode_image(levels[0], name), false));
        files.push_back({"cone_mips", compute_texture_memory(atlas_name, atlas.width, atlas.height, 32, false),
                         encode_image(atlas, atlas_name), true});
        return files;
    }
    const bool red_green = target.cone_format != ConeMapFormat::rgba16f;
    files.push_back(make_file(red_green ? 32 : 64,
                              encode_mips(levels, name, {.half_floats = options.half_floats, .red_green = red_green})));
    return files;
}

TextureFile encode_map(const std::string& slot, const ExportMap& map, const Target& target) {
    const std::string name = slot + (map.jpeg.empty() ? ".png" : ".jpg");
    // BC5 and BC3 use 8 bits per texel, and BC1 uses 4.
    const int texel_bits = !target.uses_block_compression ? 32 : (slot == "normal" || map.image.has_alpha() ? 8 : 4);
    return {slot, compute_texture_memory(name, map.image.width, map.image.height, texel_bits),
            map.jpeg.empty() ? encode_image(map.image, name) : map.jpeg};
}

}  // namespace

std::vector<TextureFile> encode_textures(const ExportMaps& maps, const Target& target, const Progress& progress) {
    std::vector<std::pair<std::string, const ExportMap*>> named_maps{
        {"color", &maps.color}, {"normal", &maps.normal}, {"orm", &maps.orm}};
    if (maps.emission) named_maps.emplace_back("emission", &*maps.emission);
    std::vector<TextureFile> files;
    std::vector<TextureFile> encoded(named_maps.size());
    const auto encode_named_map = [&](int i) {
        encoded[i] = encode_map(named_maps[i].first, *named_maps[i].second, target);
    };
    parallel_invoke({[&] { files = encode_cones(maps, target, progress); },
                     [&] { parallel_each(static_cast<int>(named_maps.size()), encode_named_map); }});
    std::ranges::move(encoded, std::back_inserter(files));
    return files;
}

std::pair<TextureFile, std::string> encode_plain(const ExportMaps& maps, Engine engine) {
    const auto make_file = [](const std::string& slot, const Image& image, int texel_bits) {
        const std::string name = slot + ".png";
        return TextureFile{slot, compute_texture_memory(name, image.width, image.height, texel_bits),
                           encode_image(image, name), true};
    };
    const Image heights = to_image(maps.heights);
    const auto make_8_bit_file = [&](int texel_bits) {
        return make_file("height", convert_image(heights, 1, ComponentType::u8), texel_bits);
    };
    const float depth = maps.depth;
    switch (engine) {
    case Engine::three:
        return {make_8_bit_file(32),
                std::format("three.js has no parallax: use it as displacementMap, with a displacementScale of {0:.3g} "
                            "and a displacementBias of -{0:.3g}, both times the tile's longer side",
                            depth)};
    case Engine::godot:
        return {make_8_bit_file(8),
                std::format("use it as Height > Texture, with Deep Parallax on and a Scale of {:.3g}", 100 * depth)};
    case Engine::unity:
        return {make_8_bit_file(32),
                std::format("use it as the Height Map; its depth is {:.3g} of the tile's longer side", depth)};
    case Engine::ogre: {
        Image packed = convert_image(maps.normal.image, 4, ComponentType::u8);
        set_channel(packed, 3, resize_array(maps.heights, packed.width, packed.height, maps.edge));
        return {make_file("normal_height", packed, 32),
                std::format("use it as the parallax normal map, which has the height in alpha; its depth is {:.3g}",
                            depth)};
    }
    case Engine::unreal:
        return {make_file("height", heights, 16),
                std::format("import it as Grayscale with sRGB off, for ParallaxOcclusionMapping or BumpOffset, with a "
                            "Height Ratio of {:.3g} and a Reference Plane of 1",
                            depth)};
    case Engine::glsl:
    case Engine::hlsl:
        break;
    }
    return {make_file("height", heights, 16),
            std::format("white is at the polygon, and black is {:.3g} of the longer side below it", depth)};
}

}  // namespace relief::exporting

#include "pipeline/assets/texture_steps.hpp"

#include <bit>
#include <format>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "heightfield/normal_image.hpp"
#include "material/cone_file.hpp"
#include "pipeline/assets/derived_data_cache.hpp"
#include "pipeline/assets/texture_packing.hpp"
#include "relief/material.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

/// Serializing a std::optional directly would put its padding bytes into the cache key.
template <typename T>
int encode_optional(const std::optional<T>& value) {
    return value ? static_cast<int>(*value) : -1;
}

std::string serialize_settings(const ResolvedMap& map) {
    // The names of built files contain a hash of this, so its encoding is fixed.
    const int is_linear = map.color_space ? static_cast<int>(map.color_space == ColorSpace::linear) : -1;
    return serialize(is_linear, encode_optional(map.channel), encode_optional(map.normal_convention),
                     encode_optional(map.invert), map.has_depth_name);
}

std::string serialize_settings(const ReliefRecipe& recipe) {
    return serialize(encode_optional(recipe.kind), recipe.edge ? to_string(*recipe.edge) : "");
}

std::string make_map_cache_key(const ResolvedMap& map) {
    return serialize(map.files, map.embedded_data ? hash_bytes(*map.embedded_data) : "") + serialize_settings(map);
}

/// The contents of a map's files, and their cache key.
struct MapBytes {
    MapBytes(const ResolvedMap& map, DependencyTracker& tracker) : key(serialize_settings(map)) {
        for (std::size_t face = 0; face < map.files.size(); ++face) {
            faces.push_back(tracker.read(map, face));
            // The file name can determine the normal map convention or the height polarity.
            key += serialize(hash_bytes(*faces.back()), map.files[face].filename());
        }
    }

    std::vector<std::shared_ptr<const std::string>> faces;
    std::string key;
};

std::size_t compute_level_count(int width, int height) {
    return std::bit_width(static_cast<unsigned>(std::max(width, height)));
}

template <typename T>
Image extract_grayscale(const Image& image, const ResolvedMap& map) {
    Array2D<T> values = extract_channel<T>(image, *map.channel);
    if (map.invert.value_or(false)) {
        for (T& texel : values.texels) texel = ~texel;
    }
    return to_image(values);
}

/// No GPU format is 16-bit sRGB, so 16-bit color is converted to linear float.
Image convert_to_texel_format(Image image, const ResolvedMap& map) {
    if (map.channel)
        return image.component_type == ComponentType::u8 ? extract_grayscale<std::uint8_t>(image, map)
                                                         : extract_grayscale<std::uint16_t>(image, map);
    const ComponentType component_type =
        *map.color_space == ColorSpace::srgb && image.component_type == ComponentType::u16 ? ComponentType::f32
                                                                                           : image.component_type;
    if (image.channels == 4 && image.component_type == component_type) return image;
    return convert_image(image, 4, component_type, *map.color_space);
}

std::vector<Image> decode_levels(std::string_view bytes, const fs::path& name, const ResolvedMap& map) {
    std::vector<Image> levels = decode_mips(bytes, name);
    if (map.is_normal_map &&
        !(map.normal_convention == NormalMapConvention::opengl && is_plain_rgb_normal_map(levels[0]))) {
        if (auto corrected = correct_normal_map(levels[0], name, map.normal_convention)) {
            levels.resize(1);
            levels[0] = std::move(*corrected);
        }
    }
    if (levels.size() < compute_level_count(levels[0].width, levels[0].height)) {
        return generate_mips(convert_to_texel_format(std::move(levels[0]), map), *map.color_space);
    }
    for (Image& level : levels) level = convert_to_texel_format(std::move(level), map);
    return levels;
}

std::string make_texture(const ResolvedMap& map, const MapBytes& inputs) {
    const std::vector<fs::path>& names = map.files;
    std::vector<std::vector<Image>> faces(names.size());
    parallel_each(static_cast<int>(faces.size()),
                  [&](int i) { faces[i] = decode_levels(*inputs.faces[i], names[i], map); });
    for (std::size_t i = 0; i < faces.size() && faces.size() > 1; ++i) {
        const ImageInfo& face = faces[i][0];
        if (face.width != face.height || face != static_cast<const ImageInfo&>(faces[0][0])) {
            throw Error(names[i], "cube map faces must be square and have the same size and component type");
        }
    }
    return pack_texture(faces, *map.color_space);
}

struct ReliefBytes {
    std::optional<MapBytes> cone;
    std::optional<MapBytes> height;
    std::optional<MapBytes> normal;
};

std::vector<ConeMap> load_cone_levels(const ReliefRecipe& recipe, std::string_view bytes, const Progress& progress) {
    std::vector<ConeMap> levels = decode_cone_mips(bytes, recipe.cone->files[0]);
    ConeMap& base = levels[0];
    const ConeOptions requested{recipe.kind.value_or(base.options.kind), recipe.edge.value_or(base.options.edge)};
    if (requested != base.options) {
        base.cones = find_cones(base.heights, requested, progress);
        base.options = requested;
    } else if (levels.size() == compute_level_count(base.heights.width, base.heights.height)) {
        return levels;
    }
    return generate_cone_mips(std::move(base), progress);
}

BakedSurface bake_sources(const ReliefRecipe& recipe, const ReliefBytes& inputs, const Progress& progress) {
    Image height;
    Image normal;
    const auto decode_height = [&] {
        if (recipe.height) height = decode_image(*inputs.height->faces[0], recipe.height->files[0]);
    };
    const auto decode_normal = [&] {
        if (recipe.normal) normal = decode_image(*inputs.normal->faces[0], recipe.normal->files[0]);
    };
    parallel_invoke({decode_height, decode_normal});
    const SurfaceMaps maps =
        recipe.make_surface_maps(recipe.height ? &height : nullptr, recipe.normal ? &normal : nullptr);
    return bake_surface(maps, recipe.make_surface_options(), progress);
}

std::string make_relief(const ReliefRecipe& recipe, const ReliefBytes& inputs, const Progress& progress) {
    ConeMapInfo info;
    std::vector<ConeMap> levels;
    if (recipe.cone) {
        levels = load_cone_levels(recipe, *inputs.cone->faces[0], progress);
    } else {
        BakedSurface surface = bake_sources(recipe, inputs, progress);
        info.depth = surface.depth;
        if (recipe.normal) info.normal_convention = surface.normal_convention;
        levels = generate_cone_mips(std::move(surface.cone_map), progress);
    }
    info.options = levels[0].options;
    return serialize(info) + pack_texture(levels);
}

struct ConeTexture {
    ConeMapInfo info;
    Texture texture;
};

std::string make_occlusion(const ConeTexture& cone_texture, const Progress& progress) {
    const ConeMapInfo& info = cone_texture.info;
    const HeightMap heights = std::move(to_cone_maps(cone_texture.texture, info.options)[0].heights);
    Image occlusion = to_image(occlusion_from_height(heights, *info.depth, info.options.edge, progress));
    return pack_texture({generate_mips(std::move(occlusion), ColorSpace::linear)}, ColorSpace::linear);
}

template <typename Make>
std::shared_ptr<const Texture> get_or_build_texture(const std::string& key, const std::string& name, const Make& make) {
    return get_or_create_shared<Texture>(key, [&] { return unpack_texture(get_or_build(key, make), 0, name); });
}

}  // namespace

std::string make_cache_key(const ResolvedMap& map) {
    return serialize(map.is_normal_map) + make_map_cache_key(map);
}

std::string make_cache_key(const ReliefRecipe& recipe) {
    std::string key = serialize(recipe.with_occlusion) + serialize_settings(recipe);
    for (const auto* map : {&recipe.cone, &recipe.height, &recipe.normal})
        key += serialize(*map ? make_map_cache_key(**map) : "");
    return key;
}

std::shared_ptr<const Texture> load_texture(const ResolvedMap& map, DependencyTracker& tracker) {
    const MapBytes inputs(map, tracker);
    const std::string key = "texture" + serialize(map.is_normal_map) + inputs.key;
    return get_or_build_texture(key, map.files[0].filename().string(), [&] { return make_texture(map, inputs); });
}

ReliefTextures load_relief(const ReliefRecipe& recipe, DependencyTracker& tracker, const Progress& progress) {
    std::string key = "relief" + serialize_settings(recipe);
    const auto read_map = [&](const std::optional<ResolvedMap>& map) {
        std::optional<MapBytes> bytes;
        if (map && map->files.size() > 1) map->location.fail(std::format("{} cannot be a cube map", map->location.key));
        if (map) bytes.emplace(*map, tracker);
        key += serialize(bytes ? bytes->key : "");
        return bytes;
    };
    const ReliefBytes inputs{read_map(recipe.cone), read_map(recipe.height), read_map(recipe.normal)};
    const auto cone_texture = get_or_create_shared<ConeTexture>(key, [&] {
        std::string bytes = get_or_build(key, [&] { return make_relief(recipe, inputs, progress); });
        ConeMapInfo info;
        deserialize(bytes, info);
        return ConeTexture{info, unpack_texture(std::move(bytes), sizeof info, "cone map")};
    });
    ReliefTextures relief{cone_texture->info, {cone_texture, &cone_texture->texture}};
    if (recipe.with_occlusion && relief.depth > 0) {
        relief.occlusion = get_or_build_texture("occlusion" + key, "occlusion",
                                                [&] { return make_occlusion(*cone_texture, progress); });
    }
    return relief;
}

void add_detected_params(ResolvedMaterial& material, const ConeMapInfo& info) {
    const fs::path& file = material.location.file;
    if (info.depth)
        material.params.try_emplace("depth", std::vector{*info.depth}, SourceLocation{file, 0, "params.depth"});
    material.params.try_emplace("edge", to_string(info.options.edge), SourceLocation{file, 0, "params.edge"});
}

std::string encode_texture(const Texture& texture) {
    return encode_mips(to_images(texture), "texture.ktx2",
                       {.half_floats = true, .srgb = texture.format == TexelFormat::rgba8_srgb});
}

std::string encode_relief(const ReliefTextures& relief) {
    std::vector<Image> levels;
    for (const ConeMap& level : to_cone_maps(*relief.cone_map, relief.options))
        levels.push_back(cone_map_to_image(level));
    return encode_mips(levels, "cone.ktx2", {.red_green = true});
}

}  // namespace relief

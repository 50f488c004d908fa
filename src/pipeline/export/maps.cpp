#include "pipeline/export/maps.hpp"

#include <algorithm>
#include <cmath>

#include <glm/vec3.hpp>

#include "base/parallel.hpp"
#include "heightfield/normal_image.hpp"
#include "heightfield/resize_array.hpp"
#include "image/metadata.hpp"
#include "material/loaded_source.hpp"
#include "material/names.hpp"
#include "material/standard_schema.hpp"

namespace relief::exporting {
namespace {

/// Width and height of a constant map: one compression block.
constexpr int constant_map_size = 4;

template <typename Curve>
void apply_to_channel(Image& image, int channel, const Curve& curve) {
    std::array<std::uint8_t, 256> table{};
    for (int value = 0; value < 256; ++value)
        table[value] = std::lround(255 * std::clamp(curve(value / 255.0F), 0.0F, 1.0F));
    for (std::size_t i = channel; i < image.bytes.size(); i += image.channels) image.bytes[i] = table[image.bytes[i]];
}

Image make_white_image(int channels) {
    Image image(constant_map_size, constant_map_size, channels);
    std::ranges::fill(image.bytes, 255);
    return image;
}

class MapBuilder {
public:
    explicit MapBuilder(const LoadedSource& loaded) : loaded_(loaded) {}

    [[nodiscard]] bool has_map(TextureSlot slot) const { return loaded_.maps.contains(slot); }

    /// The source map of `slot`, converted to `channels` channels.
    [[nodiscard]] ExportMap convert_map(TextureSlot slot, int channels, ColorSpace color_space) const {
        const MapSource& map = loaded_.maps.at(slot);
        const LoadedFile& file = loaded_.files.at(map.file);
        if (slot != TextureSlot::normal && (map.channel || map.inverted)) {
            return {convert_image(extract_map(file.image, map), channels, ComponentType::u8, color_space)};
        }
        const bool can_copy_jpeg = file.image.channels == channels && file.bytes.starts_with("\xff\xd8");
        return {convert_image(file.image, channels, ComponentType::u8, color_space),
                can_copy_jpeg ? strip_file_metadata(file.bytes, map.file.get_display_path()) : ""};
    }

    [[nodiscard]] ExportMap build_srgb_map(TextureSlot slot, int channels) const {
        ExportMap map =
            has_map(slot) ? convert_map(slot, channels, ColorSpace::srgb) : ExportMap{make_white_image(channels)};
        const glm::vec3 factors = get_factor(slot).as_color();
        if (factors == glm::vec3(1)) return map;
        for (int c = 0; c < 3; ++c) {
            const float factor = factors[c];
            apply_to_channel(map.image, c,
                             [&](float value) { return srgb_from_linear(linear_from_srgb(value) * factor); });
        }
        return {std::move(map.image)};
    }

    /// The color map's alpha is opacity only if the material file says so, since it may contain gloss or height.
    [[nodiscard]] ExportMap build_color_map() const {
        const std::string alpha_mode = loaded_.material.get_param("alpha").as_string();
        if (!has_map(TextureSlot::opacity) || alpha_mode == "opaque")
            return build_srgb_map(TextureSlot::color, alpha_mode == "test" ? 4 : 3);
        const Image opacity = build_gray_map(TextureSlot::opacity);
        const Image rgb = build_srgb_map(TextureSlot::color, 3).image;
        Image image = convert_image(resize_image(rgb, std::max(rgb.width, opacity.width),
                                                 std::max(rgb.height, opacity.height), ColorSpace::srgb),
                                    4, ComponentType::u8);
        set_channel(image, 3, extract_channel<std::uint8_t>(resize_image(opacity, image.width, image.height)));
        return {std::move(image)};
    }

    [[nodiscard]] ExportMap build_normal_map(DetectedSurface& surface, NormalMapConvention target_convention) const {
        std::optional<Image> modified = std::move(surface.unpacked_normal);
        if (!has_map(TextureSlot::normal))
            modified = to_image(normals_from_height(surface.heights, surface.depth, surface.edge));
        if ((has_map(TextureSlot::normal) ? surface.normal_convention : NormalMapConvention::opengl) !=
            target_convention) {
            const Image* original = loaded_.get_image(TextureSlot::normal);
            modified =
                to_opengl_convention(modified ? Image() : *original, std::move(modified), NormalMapConvention::directx);
        }
        return modified ? ExportMap{convert_image(*modified, 3, ComponentType::u8)}
                        : convert_map(TextureSlot::normal, 3, ColorSpace::linear);
    }

    [[nodiscard]] ExportMap build_orm_map(const DetectedSurface& surface, const Progress& progress) const {
        const bool needs_occlusion = !has_map(TextureSlot::occlusion) && surface.depth > 0;
        const std::array channel_maps{
            needs_occlusion ? to_image(occlusion_from_height(surface.heights, surface.depth, surface.edge, progress))
                            : build_gray_map(TextureSlot::occlusion),
            build_gray_map(TextureSlot::roughness, get_factor(TextureSlot::roughness).as_float()),
            build_gray_map(TextureSlot::metallic, get_factor(TextureSlot::metallic).as_float())};
        const Image& largest =
            *std::ranges::max_element(channel_maps, {}, [](const Image& map) { return map.bytes.size(); });
        Image image(largest.width, largest.height, 3);
        for (int c = 0; c < 3; ++c) {
            const Image resized_map =
                resize_image(channel_maps[c], image.width, image.height, ColorSpace::linear, surface.edge);
            set_channel(image, c, extract_channel<std::uint8_t>(resized_map));
        }
        return {std::move(image)};
    }

private:
    [[nodiscard]] Image build_gray_map(TextureSlot slot, float factor = 1) const {
        Image image = has_map(slot) ? convert_image(extract_map(*loaded_.get_image(slot), loaded_.maps.at(slot)), 1,
                                                    ComponentType::u8)
                                    : make_white_image(1);
        if (factor != 1) apply_to_channel(image, 0, [&](float value) { return value * factor; });
        return image;
    }

    /// The parameter that multiplies the map of `slot`.
    [[nodiscard]] Param get_factor(TextureSlot slot) const { return loaded_.material.get_param(to_string(slot)); }

    const LoadedSource& loaded_;
};

/// Whether the export reproduces the value of the parameter `name`.
bool is_exported_param(const std::string& name, const Param& param) {
    if (name == "shading") return param.as_string() == "pbr";
    if (name == "method") return param.as_string() == "cone";
    if (name == "alpha") return param.as_string() != "blend";
    constexpr auto exported_names =
        std::to_array<std::string_view>({"depth", "edge", "color", "roughness", "metallic", "emission"});
    return std::ranges::contains(exported_names, name);
}

std::vector<std::string> list_dropped_features(const LoadedSource& loaded) {
    std::vector<std::string> names = loaded.dropped_keys;
    for (const auto& [name, param] : loaded.material.params) {
        if (!is_exported_param(name, param)) names.push_back(param.location.key);
    }
    if (loaded.maps.contains(TextureSlot::specular)) names.emplace_back("the specular map");
    if (std::ranges::max(loaded.material.get_param("emission").as_floats(3)) > 1)
        names.emplace_back("emission above 1");
    return names;
}

/// The world-space depth is depth * this factor * sqrt(area of one texture tile).
float get_depth_scale(const HeightMap& heights) {
    return std::max(heights.width, heights.height) / std::sqrt(static_cast<float>(heights.width) * heights.height);
}

}  // namespace

ExportMaps prepare_maps(const MaterialSource& source, const ExportOptions& options,
                        NormalMapConvention normal_convention, const Progress& progress) {
    validate_options(get_surface_options(options.bake));
    LoadedSource loaded = load_source(source, options.plain ? OutputLayout::height : OutputLayout::material, progress);
    DetectedSurface surface = detect_surface(loaded, options.bake, progress);
    progress.update("packing maps", 0);
    ExportMaps maps{surface};
    maps.surface_edge = loaded.get_surface_edge(surface.edge);
    maps.dropped_features = list_dropped_features(loaded);
    // Every engine uses metallic-roughness shading, so its defaults apply.
    loaded.material.params["shading"] = {std::string(to_string(Shading::pbr))};
    const MapBuilder builder(loaded);
    const auto make_normal = [&] { maps.normal = builder.build_normal_map(surface, normal_convention); };
    const auto make_orm = [&] { maps.orm = builder.build_orm_map(surface, progress.without_reporting()); };
    const auto make_colors = [&] {
        maps.color = builder.build_color_map();
        if (builder.has_map(TextureSlot::emission) || loaded.material.params.contains("emission")) {
            maps.emission = builder.build_srgb_map(TextureSlot::emission, 3);
        }
    };
    if (options.plain) {
        make_normal();
    } else {
        parallel_invoke({make_orm, make_normal, make_colors});
    }
    maps.heights = std::move(surface.heights);
    return resize_maps(std::move(maps), [&](ImageInfo size) { return fit_extent(size, options.bake.max_size); });
}

ExportMaps resize_maps(ExportMaps maps, const std::function<ImageInfo(ImageInfo)>& get_target_size) {
    const auto resize = [&](ExportMap& map, ColorSpace color_space) {
        const ImageInfo size = get_target_size(map.image);
        if (size != map.image && !map.image.bytes.empty())
            map = {resize_image(map.image, size.width, size.height, color_space, maps.edge)};
    };
    resize(maps.color, ColorSpace::srgb);
    resize(maps.normal, ColorSpace::linear);
    resize(maps.orm, ColorSpace::linear);
    if (maps.emission) resize(*maps.emission, ColorSpace::srgb);

    const float old_depth_scale = get_depth_scale(maps.heights);
    const ImageInfo size = get_target_size({maps.heights.width, maps.heights.height, 1});
    maps.heights = resize_array(maps.heights, size.width, size.height, maps.edge);
    maps.depth *= old_depth_scale / get_depth_scale(maps.heights);
    return maps;
}

}  // namespace relief::exporting

// Loads user-supplied facade and roof materials.
#include <algorithm>
#include <format>

#include "city/build/facades.hpp"
#include "material/loaded_source.hpp"

namespace relief::city {
namespace {

CityMaterial load_city_material(const MaterialSource& source, int resolution, float tile_meters,
                                const Progress& progress) {
    const auto is_slot_used = [](TextureSlot slot) {
        return layout_uses_slot(OutputLayout::height, slot) || slot == TextureSlot::color ||
               slot == TextureSlot::roughness;
    };
    const LoadedSource loaded = load_source(source, is_slot_used, progress);
    const DetectedSurface surface = detect_surface(loaded, {}, progress);
    const glm::vec2 size(surface.heights.width, surface.heights.height);
    CityMaterial material{
        .color = Image(resolution, resolution, 3),
        .heights = extract_channel<std::uint16_t>(resize_image(to_image(surface.heights), resolution, resolution)),
        .tile_meters = size * (tile_meters / std::max(size.x, size.y))};
    // After resizing to a square, depth is relative to the square root of the tile's area.
    material.depth = surface.depth * tile_meters / std::sqrt(material.tile_meters.x * material.tile_meters.y);
    std::ranges::fill(material.color.bytes, 200);
    if (const Image* color = loaded.get_image(TextureSlot::color)) {
        const Image rgb = convert_image(*color, 3, ComponentType::u8, ColorSpace::srgb);
        material.color = resize_image(rgb, resolution, resolution, ColorSpace::srgb);
    }
    if (const Image* roughness = loaded.get_image(TextureSlot::roughness)) {
        const MapSource& map = loaded.maps.at(TextureSlot::roughness);
        material.gloss = extract_channel<std::uint8_t>(resize_image(*roughness, resolution, resolution),
                                                       map.channel.value_or(Channel::r));
        // Gloss is nonzero, and so reflects the sky, only below a roughness of 0.25.
        for (std::uint8_t& value : material.gloss.texels)
            value = std::max(255 - 4 * (map.inverted ? 255 - value : value), 0);
    }
    return material;
}

}  // namespace

std::vector<CityMaterial> load_city_materials(const std::filesystem::path& source, int resolution, float tile_meters,
                                              const Progress& progress) {
    const std::vector<MaterialSource> material_sources =
        find_materials(source, {.material_files = MaterialFiles::all}, progress);
    if (material_sources.size() > max_texture_layers / 2) {
        throw Error(source, std::format("material count {} exceeds the maximum of {}", material_sources.size(),
                                        max_texture_layers / 2));
    }
    std::vector<CityMaterial> materials;
    materials.reserve(material_sources.size());
    for (const MaterialSource& material_source : material_sources)
        materials.push_back(load_city_material(material_source, resolution, tile_meters, progress));
    return materials;
}

}  // namespace relief::city

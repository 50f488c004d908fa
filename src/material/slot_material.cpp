#include "material/slot_material.hpp"

#include <format>

#include "material/map_names.hpp"
#include "material/names.hpp"
#include "material/standard_schema.hpp"
#include "relief/error.hpp"

namespace relief {
namespace {

/// As in the standard effect, a dedicated map takes precedence over a channel of `orm`.
void split_orm_map(MapEntries& maps) {
    const auto orm = maps.extract("orm");
    if (orm.empty()) return;
    for (const MapUse& use : parse_map_name("orm").uses) {
        MapEntry channel_map = orm.mapped();
        channel_map.channel = use.channel;
        channel_map.invert.reset();
        maps.try_emplace(std::string(to_string(use.slot)), std::move(channel_map));
    }
}

bool is_valid_standard_parameter(const std::string& name, const Param& param) try {
    const ParameterSpec* spec = find_standard_parameter(name);
    if (spec != nullptr) normalize_parameter(*spec, param);
    return spec != nullptr;
} catch (const Error&) {
    return false;
}

MapSource to_map_source(const ResolvedMap& map, bool is_inverted) {
    if (map.files.size() != 1) map.location.fail(std::format("{} must name exactly one file", map.location.key));
    return {map.archive_entry.value_or(SourceFile{map.files[0]}), map.has_default_channel ? std::nullopt : map.channel,
            is_inverted};
}

}  // namespace

ResolvedMaterial resolve_for_baking(MaterialDesc material) {
    if (material.effect) {
        std::erase_if(material.maps, [](const auto& entry) { return find_standard_map(entry.first) == nullptr; });
        std::erase_if(material.params,
                      [](const auto& entry) { return !is_valid_standard_parameter(entry.first, entry.second); });
    }
    if (material.far && !material.far->effect) resolve_material(make_far_material(material), nullptr);  // validates it
    split_orm_map(material.maps);
    return resolve_material(material, nullptr, true);
}

std::map<TextureSlot, MapSource> get_slot_maps(const ResolvedMaterial& material) {
    std::map<TextureSlot, MapSource> maps;
    for (const auto& [name, map] : material.maps) {
        if (const std::optional<TextureSlot> slot = parse_enum<TextureSlot>(name))
            maps[*slot] = to_map_source(map, map.channel && map.invert.value_or(false));
    }
    if (!material.relief) return maps;
    if (const auto& heights = material.relief->cone ? material.relief->cone : material.relief->height)
        maps[TextureSlot::height] = to_map_source(*heights, heights->has_depth_name);
    return maps;
}

std::vector<std::string> list_dropped_keys(const MaterialDesc& material) {
    std::vector<std::string> keys;
    if (material.effect) keys.emplace_back("effect");
    for (const auto& [name, map] : material.maps) {
        const std::optional<TextureSlot> slot = parse_enum<TextureSlot>(name);
        if (!slot && name != "cone" && name != "orm") {
            keys.push_back(map.location.key);
            continue;
        }
        const ColorSpace default_color_space = slot ? get_color_space(*slot) : ColorSpace::linear;
        if (map.color_space.value_or(default_color_space) != default_color_space)
            keys.push_back(map.location.key + ".kind");
        if (map.filter) keys.push_back(map.location.key + ".filter");
        if (map.u) keys.push_back(map.location.key + ".address");
    }
    for (const auto& [name, param] : material.params) {
        if (!is_valid_standard_parameter(name, param)) keys.push_back(param.location.key);
    }
    if (!material.defines.empty()) keys.emplace_back("defines");
    if (material.far) keys.emplace_back("far");
    return keys;
}

MaterialDesc override_slots(MaterialDesc material, std::map<TextureSlot, MapSource> overrides) {
    if (overrides.empty()) return material;
    split_orm_map(material.maps);
    for (const auto& [slot, map] : overrides) {
        if (!map.file.path.empty()) continue;
        material.maps.erase(std::string(to_string(slot)));
        if (slot == TextureSlot::height) material.maps.erase("cone");
    }
    std::erase_if(overrides, [](const auto& entry) { return entry.second.file.path.empty(); });
    const MaterialDesc replacements{.location = material.location,
                                    .maps = to_map_entries(overrides, material.location.file)};
    return amend_material(std::move(material), replacements);
}

}  // namespace relief

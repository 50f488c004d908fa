#include "material/material_desc.hpp"

#include <format>

#include "material/map_names.hpp"
#include "material/names.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

/// An entry without a file changes only the settings of `base`.
MapEntry amend_map(const MapEntry& base, MapEntry overrides) {
    if (!overrides.files.empty()) return overrides;
    overrides.files = base.files;
    overrides.archive_entry = base.archive_entry;
    overrides.embedded_data = base.embedded_data;
    overrides.apply_defaults(base);
    if (!overrides.channel) overrides.channel = base.channel;
    if (!overrides.normal_convention) overrides.normal_convention = base.normal_convention;
    if (!overrides.invert) overrides.invert = base.invert;
    return overrides;
}

void amend_maps(MapEntries& maps, const MapEntries& overrides) {
    const auto replaces_file = [&](const char* name) {
        return overrides.contains(name) && !overrides.at(name).files.empty();
    };
    const bool is_baked = maps.contains("cone");
    if (is_baked && replaces_file("height")) {
        // A cone map would take precedence over the new heights.
        maps.erase("cone");
        if (const auto normal = maps.find("normal"); normal != maps.end() && !normal->second.normal_convention)
            normal->second.normal_convention = NormalMapConvention::opengl;
    }
    for (const auto& [name, map] : overrides) maps[name] = amend_map(maps[name], map);
    if (is_baked && replaces_file("normal") && !replaces_file("cone")) maps.at("normal").detects_convention = true;
}

}  // namespace

MaterialDesc amend_material(MaterialDesc base, const MaterialDesc& overrides) {
    base.location = overrides.location;
    if (overrides.has_effect_key) base.effect = overrides.effect;
    amend_maps(base.maps, overrides.maps);
    for (const auto& [name, param] : overrides.params) base.params.insert_or_assign(name, param);
    for (const auto& [name, value] : overrides.defines) base.defines.insert_or_assign(name, value);
    if (overrides.occlusion_from_height) base.occlusion_from_height = overrides.occlusion_from_height;
    if (overrides.far) base.far = overrides.far;
    if (base.far && !base.far->has_effect_key) base.far->effect = base.effect;
    return base;
}

MaterialDesc make_far_material(const MaterialDesc& near) {
    MaterialDesc far{near.far->location, near.far->effect, near.maps, near.far->params, near.far->defines};
    far.occlusion_from_height = near.occlusion_from_height;
    for (auto& [name, map] : far.maps) map.location.line = 0;
    for (const auto& [name, param] : near.params) {
        if (const auto [inherited, is_new] = far.params.emplace(name, param); is_new)
            inherited->second.location.line = 0;
    }
    if (far.effect == near.effect) far.defines.insert(near.defines.begin(), near.defines.end());
    return far;
}

MapEntries to_map_entries(const std::map<TextureSlot, MapSource>& maps, const fs::path& source) {
    MapEntries entries;
    for (const auto& [slot, map] : maps) {
        MapEntry& entry = entries[std::string(to_string(slot))];
        entry.files = {map.file.get_display_path()};
        entry.location = {source, 0, std::format("maps.{}", to_string(slot))};
        if (!map.file.entry.empty()) entry.archive_entry = map.file;
        if (slot != TextureSlot::normal) entry.channel = map.channel;
        // Unlike `invert`, a depth name is only a default, which the normal map may contradict.
        if (map.inverted && (slot != TextureSlot::height || !is_depth_map_name(entry.files[0]))) entry.invert = true;
    }
    return entries;
}

MaterialDesc describe_source_maps(const std::map<TextureSlot, MapSource>& maps, const fs::path& source) {
    return {.location = {source},
            .maps = to_map_entries(maps, source),
            .params = {{"shading", {"pbr", {source, 0, "params.shading"}}}},
            .occlusion_from_height = true};
}

}  // namespace relief

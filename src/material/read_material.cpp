// Readers for materials and effects, which share the `maps`, `params` and `defines` tables.
#include <algorithm>
#include <format>

#include "heightfield/normal_convention_names.hpp"
#include "image/names.hpp"
#include "material/material_desc.hpp"

namespace relief {
namespace {

template <typename Enum, typename Target>
void read_enum(const TomlValue& table, std::string_view key, Target& target) {
    if (const auto value = table[key]) target = value->to_param().as_enum<Enum>();
}

void read_sampler_overrides(const TomlValue& table, SamplerOverrides& overrides) {
    read_enum<TextureFilter>(table, "filter", overrides.filter);
    const std::vector<TomlValue> modes = table.get_items("address");
    if (modes.empty()) return;
    if (modes.size() > 2) {
        modes[2].get_location().fail(std::format("address must have 1 mode, or 2 for u and v, got {}", modes.size()));
    }
    overrides.u = modes.front().to_param().as_enum(sampler_wrap_modes);
    overrides.v = modes.back().to_param().as_enum(sampler_wrap_modes);
}

MapEntries read_maps(const TomlValue& table) {
    MapEntries maps;
    for (const auto& [name, value] : table.get_entries("maps")) maps.emplace(name, read_map(value));
    return maps;
}

/// Flattens nested tables, which set struct members, into dotted names: sun.color = [1, 1, 1].
void add_params(const TomlValue& table, const std::string& prefix, Params& params) {
    for (const auto& [name, value] : table.get_entries()) {
        if (value.is_table()) {
            add_params(value, prefix + name + ".", params);
        } else {
            params.emplace(prefix + name, value.to_param());
        }
    }
}

Params read_params(const TomlValue& table) {
    Params params;
    if (const auto values = table["params"]) add_params(*values, "", params);
    return params;
}

bool is_identifier(std::string_view name) {
    return !name.empty() && (name[0] < '0' || name[0] > '9') &&
           to_lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

void read_defines(const TomlValue& table, Defines& defines) {
    for (const auto& [name, value] : table.get_entries("defines")) {
        if (!is_identifier(name)) value.get_location().fail(std::format("'{}' is not a valid macro name", name));
        defines[name] = value.to_macro_value();
    }
}

std::optional<std::filesystem::path> read_effect_path(const TomlValue& table) {
    const auto value = table["effect"];
    if (!value || value->to_param().as_string() == "standard") return std::nullopt;
    if (!value->to_path().has_extension())
        value->get_location().check_known_name("effect", value->to_param().as_string(), {"standard"});
    return value->to_path();
}

ShaderFile read_shader(const TomlValue& value) {
    if (!value.is_table()) return {.file = value.to_path(), .location = value.get_location()};
    value.check_keys({"file", "entry"});
    ShaderFile shader{.file = value.get_required("file").to_path(), .location = value.get_location()};
    if (const auto entry = value["entry"]) shader.entry_point = entry->to_param().as_string();
    if (!is_identifier(shader.entry_point)) {
        shader.location.fail(std::format("entry '{}' is not a valid function name", shader.entry_point));
    }
    return shader;
}

void read_state(const TomlValue& table, RenderState& state) {
    read_enum<CullMode>(table, "cull", state.cull);
    read_enum<FrontFace>(table, "front_face", state.front_face);
    read_enum<BlendMode>(table, "blend", state.blend);
    if (const auto test = table["depth_test"]) {
        const Param value = test->to_param();
        if (const bool* enabled = std::get_if<bool>(&value.value)) {
            state.depth_test = *enabled ? RenderState().depth_test : DepthTest::always;
        } else {
            state.depth_test = value.as_enum<DepthTest>();
        }
    }
    if (const auto write = table["depth_write"]) state.depth_write = write->to_param().as_bool();
    if (const auto wireframe = table["wireframe"]) state.wireframe = wireframe->to_param().as_bool();
}

/// Keys that `table` omits keep their values from `pass`.
Pass read_pass(const TomlValue& table, Pass pass) {
    if (const auto vertex = table["vertex"]) pass.vertex = read_shader(*vertex);
    if (const auto fragment = table["fragment"]) pass.fragment = read_shader(*fragment);
    if (const auto per_light = table["per_light"]) pass.per_light = per_light->to_param().as_bool();
    read_defines(table, pass.defines);
    if (pass.per_light && pass.state.blend == BlendMode::none) pass.state.blend = BlendMode::add;
    if (const auto state = table["state"]) read_state(*state, pass.state);
    return pass;
}

}  // namespace

void check_format_version(const TomlValue& file) {
    const auto format = file["format"];
    if (format && format->to_param().as_float() != file_format_version) {
        format->get_location().fail(std::format("unsupported format {}; expected format {}",
                                                format->to_param().as_float(), file_format_version));
    }
}

MapEntry read_map(const TomlValue& value) {
    MapEntry map;
    map.location = value.get_location();
    if (!value.is_table()) {
        if (value.is_array()) map.location.fail("a cube map must be written as { file = [six faces] }");
        map.files = {value.to_path()};
        return map;
    }
    value.check_keys({"file", "kind", "filter", "address", "channel", "green", "invert"});
    for (const TomlValue& file : value.get_items("file")) map.files.push_back(file.to_path());
    if (map.files.size() > 1 && map.files.size() != 6) {
        map.location.fail(
            std::format("a cube map must have 6 files (+X, -X, +Y, -Y, +Z, -Z), got {}", map.files.size()));
    }
    read_enum<ColorSpace>(value, "kind", map.color_space);
    read_enum<NormalMapConvention>(value, "green", map.normal_convention);
    read_sampler_overrides(value, map);
    read_enum<Channel>(value, "channel", map.channel);
    if (const auto invert = value["invert"]) map.invert = invert->to_param().as_bool();
    return map;
}

MaterialDesc read_material(const TomlValue& table) {
    check_format_version(table);
    if (const auto marker = table["unfinished_bake"])
        marker->get_location().fail("the bake of this material was interrupted; bake it again");
    table.check_keys({"format", "file", "effect", "maps", "params", "defines", "far", "occlusion_from_height"});
    MaterialDesc material{table.get_location(), read_effect_path(table), read_maps(table), read_params(table)};
    read_defines(table, material.defines);
    if (const auto base = table["file"]) material.base = base->to_path();
    material.has_effect_key = table["effect"].has_value();
    if (const auto flag = table["occlusion_from_height"]) material.occlusion_from_height = flag->to_param().as_bool();
    if (const auto far = table["far"]) {
        far->check_keys({"distance", "effect", "params", "defines"});
        material.far = {.distance = far->get_required("distance").to_param().as_float(),
                        .effect = (*far)["effect"] ? read_effect_path(*far) : material.effect,
                        .params = read_params(*far),
                        .location = far->get_location(),
                        .has_effect_key = (*far)["effect"].has_value()};
        read_defines(*far, material.far->defines);
        if (material.far->distance < 0) {
            const std::string message = std::format("far.distance must be at least 0, got {}", material.far->distance);
            far->get_required("distance").get_location().fail(message);
        }
    }
    return material;
}

Effect read_effect(const TomlValue& file) {
    check_format_version(file);
    file.check_keys({"format", "vertex", "fragment", "per_light", "state", "defines", "params", "maps", "pass"});
    Effect effect{.file = file.get_location().file, .params = read_params(file), .maps = read_maps(file)};
    if (const auto state = file["state"]) {
        state->check_keys(
            {"cull", "front_face", "depth_test", "depth_write", "blend", "wireframe", "filter", "address"});
        read_sampler_overrides(*state, effect.sampler_overrides);
    }
    const Pass base_pass = read_pass(file, {});
    for (const TomlValue& table : file.get_items("pass")) {
        table.check_keys({"vertex", "fragment", "per_light", "state", "defines"});
        if (const auto state = table["state"]) {
            state->check_keys({"cull", "front_face", "depth_test", "depth_write", "blend", "wireframe"});
        }
        effect.passes.push_back(read_pass(table, base_pass));
        if (effect.passes.back().fragment.file.empty())
            table.get_location().fail("missing required key 'fragment' in pass");
    }
    if (effect.passes.empty() && base_pass.fragment.file.empty())
        file.get_location().fail("missing required key 'fragment'");
    if (effect.passes.empty()) effect.passes = {base_pass};
    return effect;
}

}  // namespace relief

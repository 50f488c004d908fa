#include "material/resolved_material.hpp"

#include <format>
#include <stdexcept>

#include "heightfield/trace/method.hpp"
#include "material/map_names.hpp"
#include "material/standard_schema.hpp"

namespace relief {
namespace {

/// Returns the material's maps, with the effect's maps and sampler settings as defaults.
MapEntries merge_maps(const MaterialDesc& material, const Effect* effect) {
    MapEntries maps = material.maps;
    for (const auto& [name, map] : maps) {
        if (map.files.empty()) map.location.fail(std::format("missing required key 'file' in {}", map.location.key));
    }
    if (effect == nullptr) return maps;
    for (const auto& [name, declared] : effect->maps) {
        MapEntry& map = maps.try_emplace(name, declared).first->second;
        map.apply_defaults(declared);
        if (!map.channel) map.channel = declared.channel;
    }
    for (auto& [name, map] : maps) map.apply_defaults(effect->sampler_overrides);
    return maps;
}

ColorSpace select_color_space(const MapEntry& map, std::string_view name) {
    if (map.color_space) return *map.color_space;
    if (map.channel || map.normal_convention) return ColorSpace::linear;
    if (const MapSpec* spec = find_standard_map(name))
        return spec->content == MapContent::color ? ColorSpace::srgb : ColorSpace::linear;
    return infer_color_space(name);
}

ResolvedMap resolve_map(MapEntry entry, std::string_view name, bool is_standard, bool uses_relief) {
    const MapSpec* spec = find_standard_map(name);
    const auto has_content = [&](MapContent content) { return spec != nullptr && spec->content == content; };
    ResolvedMap map{std::move(entry)};
    map.has_default_channel = is_standard && !map.channel && has_content(MapContent::single_channel);
    if (map.has_default_channel) map.channel = Channel::r;
    map.color_space = select_color_space(map, name);
    map.is_normal_map = map.normal_convention || (uses_relief && has_content(MapContent::normals));
    return map;
}

std::optional<ResolvedMap> take_map(MapEntries& maps, const std::string& name) {
    auto node = maps.extract(name);
    if (node.empty() || node.mapped().files.empty()) return std::nullopt;
    return ResolvedMap{std::move(node.mapped())};
}

/// Removes the height and cone maps from `maps`.
std::optional<ReliefRecipe> make_relief_recipe(MapEntries& maps, const Params& params, bool requires_relief) {
    ReliefRecipe recipe{.cone = take_map(maps, "cone"), .height = take_map(maps, "height")};
    const auto normal = maps.find("normal");
    const bool has_normal = normal != maps.end() && !normal->second.files.empty();
    if (recipe.cone) {
        // A baked material's normal map uses the OpenGL convention.
        if (has_normal && !normal->second.normal_convention && !normal->second.detects_convention)
            normal->second.normal_convention = NormalMapConvention::opengl;
        recipe.height.reset();
    } else if (has_normal) {
        recipe.normal = ResolvedMap{normal->second};
    }
    if (recipe.height) recipe.height->has_depth_name = is_depth_map_name(recipe.height->files[0]);

    const Method method = params.contains("method") ? params.at("method").as_enum<Method>() : Method::cone;
    const bool is_traced = requires_relief || (method != Method::flat && method != Method::normal);
    const bool has_heights = recipe.cone || recipe.height;
    // Without tracing, heights serve only to derive missing normals.
    if (is_traced ? !has_heights && !has_normal : !has_heights || has_normal) return std::nullopt;
    if (method == Method::cone_step || method == Method::relaxed) recipe.kind = get_cone_kind(method);
    if (params.contains("edge")) recipe.edge = params.at("edge").as_wrap_modes().to_wrap_or_clamp();
    return recipe;
}

template <typename Spec>
std::vector<std::string> list_spec_names(std::span<const Spec> specs) {
    std::vector<std::string> names;
    names.reserve(specs.size());
    for (const Spec& spec : specs) names.emplace_back(spec.name);
    return names;
}

void validate_standard_material(const MaterialDesc& material) {
    static const std::vector<std::string> parameter_names = list_spec_names(get_standard_parameters());
    static const std::vector<std::string> map_names = list_spec_names(get_standard_maps());
    for (const auto& [name, param] : material.params) {
        if (const ParameterSpec* spec = find_standard_parameter(name)) normalize_parameter(*spec, param);
    }
    check_known_names(material.params, "parameter", parameter_names);
    check_known_names(material.maps, "map", map_names);
}

}  // namespace

SurfaceMaps ReliefRecipe::make_surface_maps(const Image* height_image, const Image* normal_image) const {
    SurfaceMaps maps{.normal = normal_image, .height = height_image};
    if (normal) maps.normal_name = normal->files[0];
    if (height) {
        maps.height_name = height->files[0];
        maps.height_channel = height->channel.value_or(Channel::r);
        maps.height_is_depth = height->has_depth_name;
    }
    return maps;
}

SurfaceOptions ReliefRecipe::make_surface_options() const {
    SurfaceOptions options{.edge = edge, .kind = kind.value_or(ConeKind::relaxed)};
    if (normal) options.normal_convention = normal->normal_convention;
    if (height) options.invert = height->invert;
    return options;
}

Param ResolvedMaterial::get_param(std::string_view parameter_name) const {
    const ParameterSpec* spec = find_standard_parameter(parameter_name);
    if (spec == nullptr) throw std::logic_error(std::format("'{}' is not a standard parameter", parameter_name));
    if (const auto found = params.find(parameter_name); found != params.end())
        return normalize_parameter(*spec, found->second);
    return normalize_parameter(*spec,
                               {spec->derive_default != nullptr ? spec->derive_default(*this) : spec->default_value,
                                {{}, 0, std::string(parameter_name)}});
}

ResolvedMaterial resolve_material(const MaterialDesc& material, std::shared_ptr<const Effect> effect,
                                  bool requires_relief) {
    if (!effect) validate_standard_material(material);
    MapEntries maps = merge_maps(material, effect.get());
    ResolvedMaterial resolved{.location = material.location, .params = material.params, .defines = material.defines};
    if (effect) resolved.params.insert(effect->params.begin(), effect->params.end());

    const bool uses_relief = !effect || effect->maps.contains("cone");
    ResolvedMap cone_map;
    if (maps.contains("cone")) static_cast<SamplerOverrides&>(cone_map) = maps.at("cone");
    if (uses_relief) resolved.relief = make_relief_recipe(maps, resolved.params, requires_relief);
    if (resolved.relief) {
        resolved.relief->with_occlusion =
            material.occlusion_from_height.value_or(false) && !maps.contains("occlusion") && !maps.contains("orm");
        cone_map.location = {material.location.file, 0, "maps.cone"};
        resolved.maps["cone"] = std::move(cone_map);
    }
    for (auto& [name, map] : maps) {
        if (!map.files.empty()) resolved.maps[name] = resolve_map(std::move(map), name, !effect, uses_relief);
    }
    resolved.effect = std::move(effect);
    return resolved;
}

ResolvedMap resolve_standalone_map(MapEntry map) {
    const std::string stem = map.files[0].stem().string();
    return resolve_map(std::move(map), stem, false, false);
}

ResolvedMap resolve_environment_map(MapEntry map) {
    if (map.files.empty()) map.location.fail("missing required key 'file' in environment");
    map.apply_defaults({.color_space = ColorSpace::srgb});
    return {std::move(map)};
}

}  // namespace relief

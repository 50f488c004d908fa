#include "material/standard_schema.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "heightfield/trace/method.hpp"
#include "material/names.hpp"
#include "material/resolved_material.hpp"

namespace relief {
namespace {

Param::Value make_number(float number) {
    return std::vector{number};
}

bool has_factor_map(const ResolvedMaterial& material, std::string_view name) {
    return material.maps.contains(name) || material.maps.contains("orm");
}

Param::Value derive_shading(const ResolvedMaterial& material) {
    const auto has_input = [&](const char* name) {
        return has_factor_map(material, name) || material.params.contains(name);
    };
    return std::string(to_string(has_input("roughness") || has_input("metallic") ? Shading::pbr : Shading::lambert));
}

Param::Value derive_roughness(const ResolvedMaterial& material) {
    if (has_factor_map(material, "roughness")) return make_number(1);
    return make_number(material.get_param("shading").as_enum<Shading>() == Shading::pbr ? 0.7F : 0);
}

Param::Value derive_metallic(const ResolvedMaterial& material) {
    return make_number(has_factor_map(material, "metallic") ? 1 : 0);
}

Param::Value derive_emission(const ResolvedMaterial& material) {
    return make_number(material.maps.contains("emission") ? 1 : 0);
}

Param::Value derive_alpha(const ResolvedMaterial& material) {
    return std::string(material.maps.contains("opacity") ? "test" : "opaque");
}

Param::Value derive_offset_scale(const ResolvedMaterial& material) {
    return material.get_param("depth").value;
}

Param::Value derive_offset_bias(const ResolvedMaterial& material) {
    return make_number(-material.get_param("offset_scale").as_float());
}

void validate_edge(const Param& param) {
    std::ignore = param.as_wrap_modes();
}

void validate_scale(const Param& param) {
    if (std::ranges::contains(param.as_floats(2), 0.0F)) param.location.fail(param.location.key + " must not be 0");
}

void validate_tile_size(const Param& param) {
    if (std::ranges::count(param.as_floats(2), 0.0F) == 1)
        param.location.fail("tile_size must be 0 along both axes or along neither");
}

std::vector<ParameterSpec> make_parameter_table() {
    using enum ParameterGroup;
    using enum ParameterType;
    constexpr ParameterRange non_negative{.min = 0};
    constexpr ParameterRange unit_interval{0, 1};
    constexpr std::string_view tile_fraction = "fraction of the texture's longer side";
    // clang-format off
    return {
        {.name = "method", .group = relief, .type = enumeration, .default_value = "cone", .label = "Tracing method",
         .enum_values = get_enum_names<Method>(), .affects_baking = true},
        {.name = "depth", .group = relief, .default_value = make_number(0.05F), .label = "Relief depth",
         .unit = tile_fraction, .range = non_negative, .slider = {{0, 0.25F}}, .is_logarithmic = true},
        {.name = "layers", .group = relief, .type = integer, .default_value = make_number(32), .label = "Step count",
         .range = {1, 1024}, .condition = {"method", "linear"}},
        {.name = "offset_scale", .group = relief, .label = "UV offset per unit of height", .unit = tile_fraction,
         .range = non_negative, .derive_default = derive_offset_scale, .condition = {"method", "offset"}},
        {.name = "offset_bias", .group = relief, .label = "UV offset at height 0", .unit = tile_fraction,
         .derive_default = derive_offset_bias, .condition = {"method", "offset"}},
        {.name = "edge", .group = relief, .type = enumeration, .default_value = "wrap", .label = "Wrap mode",
         .enum_values = get_enum_names(surface_wrap_modes), .validate = validate_edge, .affects_baking = true},
        {.name = "normal_scale", .group = relief, .default_value = make_number(1), .label = "Normal map slope factor"},

        {.name = "shading", .group = surface, .type = enumeration, .label = "Shading model",
         .enum_values = get_enum_names<Shading>(), .derive_default = derive_shading},
        {.name = "color", .group = surface, .type = color, .default_value = make_number(1),
         .label = "Base color factor and alpha", .component_count = 4},
        {.name = "roughness", .group = surface, .label = "Roughness factor", .range = non_negative,
         .slider = unit_interval, .derive_default = derive_roughness, .condition = {"shading", "pbr"}},
        {.name = "metallic", .group = surface, .label = "Metalness factor", .range = non_negative,
         .slider = unit_interval, .derive_default = derive_metallic, .condition = {"shading", "pbr"}},
        {.name = "shininess", .group = surface, .default_value = make_number(32), .label = "Specular exponent",
         .range = non_negative, .condition = {"shading", "blinn-phong"}},
        {.name = "specular", .group = surface, .type = color, .default_value = make_number(1),
         .label = "Highlight color", .component_count = 3, .condition = {"shading", "blinn-phong", "pbr"}},

        {.name = "uv_scale", .group = tiling, .default_value = make_number(1), .label = "UV scale",
         .component_count = 2, .validate = validate_scale},
        {.name = "uv_rotation", .group = tiling, .default_value = make_number(0), .label = "UV rotation",
         .unit = "degrees"},
        {.name = "uv_offset", .group = tiling, .default_value = make_number(0), .label = "UV offset", .unit = "tiles",
         .component_count = 2},
        {.name = "tile_size", .group = tiling, .default_value = make_number(0),
         .label = "World-space tile size; 0 uses the mesh's UVs", .unit = "meters", .component_count = 2,
         .validate = validate_tile_size},

        {.name = "ambient", .type = color, .default_value = make_number(1), .label = "Ambient light factor",
         .component_count = 3},
        {.name = "diffuse", .type = color, .default_value = make_number(1), .label = "Diffuse light factor",
         .component_count = 3},
        {.name = "reflectivity", .type = color, .default_value = make_number(0), .label = "Environment reflection",
         .component_count = 3},
        {.name = "emission", .type = color, .label = "Emission factor", .component_count = 3,
         .derive_default = derive_emission},
        {.name = "occlusion_strength", .default_value = make_number(1), .label = "Occlusion map strength",
         .range = non_negative, .slider = unit_interval},
        {.name = "vertex_color", .type = boolean, .default_value = false, .label = "Multiply by vertex colors"},
        {.name = "specular_from_alpha", .type = boolean, .default_value = false,
         .label = "Read the specular level from the color map's alpha"},
        {.name = "detail_scale", .default_value = make_number(8), .label = "Detail map scale",
         .unit = "repetitions per tile", .component_count = 2, .validate = validate_scale},
        {.name = "detail_strength", .default_value = make_number(1), .label = "Detail color and normal strength"},
        {.name = "detail_depth", .default_value = make_number(0.002F), .label = "Detail depth", .unit = tile_fraction,
         .range = non_negative},
        {.name = "alpha", .type = enumeration, .label = "Alpha mode", .enum_values = {"opaque", "test", "blend"},
         .derive_default = derive_alpha},
        {.name = "alpha_cutoff", .default_value = make_number(0.5F), .label = "Alpha test threshold",
         .slider = unit_interval},
        {.name = "double_sided", .type = boolean, .default_value = false, .label = "Draw back faces"},
        {.name = "cast_shadows", .type = boolean, .default_value = true, .label = "Cast shadows"},
    };
    // clang-format on
}

constexpr auto standard_maps = std::to_array<MapSpec>({
    {"color", MapContent::color},
    {"normal", MapContent::normals},
    {"height", MapContent::data},
    {"cone", MapContent::data},
    {"roughness", MapContent::single_channel},
    {"occlusion", MapContent::single_channel},
    {"metallic", MapContent::single_channel},
    {"orm", MapContent::data},
    {"opacity", MapContent::single_channel},
    {"emission", MapContent::color},
    {"specular", MapContent::data},
    {"detail_color", MapContent::color},
    {"detail_normal", MapContent::normals},
    {"detail_height", MapContent::single_channel},
});

static_assert(std::ranges::all_of(enum_names<TextureSlot>, [](std::string_view slot_name) {
    return std::ranges::contains(standard_maps, slot_name, &MapSpec::name);
}));

void check_range(const ParameterSpec& spec, float number, const SourceLocation& location) {
    const auto [min, max] = spec.range;
    if (spec.type == ParameterType::integer && number != std::clamp(std::round(number), min, max))
        location.fail(std::format("{} must be an integer from {} to {}, got {}", spec.name, min, max, number));
    if (number < min) location.fail(std::format("{} must be at least {}, got {}", spec.name, min, number));
    if (number > max) location.fail(std::format("{} must be at most {}, got {}", spec.name, max, number));
}

}  // namespace

std::span<const ParameterSpec> get_standard_parameters() {
    static const std::vector<ParameterSpec> table = make_parameter_table();
    return table;
}

const ParameterSpec* find_standard_parameter(std::string_view name) {
    const auto table = get_standard_parameters();
    const auto found = std::ranges::find(table, name, &ParameterSpec::name);
    return found == table.end() ? nullptr : &*found;
}

Param normalize_parameter(const ParameterSpec& spec, Param param) {
    if (spec.validate != nullptr) spec.validate(param);
    if (spec.type == ParameterType::boolean) {
        param.value = param.as_bool();
    } else if (spec.type == ParameterType::enumeration) {
        if (spec.validate == nullptr) param.location.check_known_name("value", param.as_string(), spec.enum_values);
    } else if (spec.type == ParameterType::color) {
        const glm::vec4 linear = param.as_color();
        param.value = std::vector(&linear.x, &linear.x + spec.component_count);
    } else {
        std::vector<float> numbers = param.as_floats(spec.component_count);
        for (const float number : numbers) check_range(spec, number, param.location);
        param.value = std::move(numbers);
    }
    return param;
}

std::span<const MapSpec> get_standard_maps() {
    return standard_maps;
}

const MapSpec* find_standard_map(std::string_view name) {
    const auto found = std::ranges::find(standard_maps, name, &MapSpec::name);  // NOLINT(readability-qualified-auto)
    return found == standard_maps.end() ? nullptr : &*found;
}

ColorSpace get_color_space(TextureSlot slot) {
    return find_standard_map(to_string(slot))->content == MapContent::color ? ColorSpace::srgb : ColorSpace::linear;
}

}  // namespace relief

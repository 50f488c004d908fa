// Maps a material's parameters and maps to the defines of shaders/standard. See docs/standard-effect.md.
#include <format>

#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "base/archive.hpp"
#include "heightfield/trace/method.hpp"
#include "material/standard_schema.hpp"
#include "pipeline/assets/texture_packing.hpp"
#include "render/material.hpp"

namespace relief::render {
namespace {

vec2 get_vec2(const ResolvedMaterial& material, std::string_view name) {
    const std::vector<float> numbers = material.get_param(name).as_floats(2);
    return {numbers[0], numbers[1]};
}

/// The address modes that the material's `edge` parameter implies. A clipped surface may still span many tiles.
SamplerOverrides get_address_modes(const ResolvedMaterial& material) {
    const WrapModes edge = material.get_param("edge").as_wrap_modes();
    const auto get_component = [&](const char* name, int axis) {
        const auto param = material.params.find(name);  // a user effect may give these names any value
        return param != material.params.end() ? param->second.as_floats(2)[axis] : 0;
    };
    const auto get_address_mode = [&](WrapMode mode, int axis) {
        const bool repeats = std::abs(get_component("uv_scale", axis)) > 1 || get_component("tile_size", axis) != 0;
        return mode == WrapMode::wrap || repeats ? WrapMode::wrap : WrapMode::clamp;
    };
    return {.u = get_address_mode(edge.u, 0), .v = get_address_mode(edge.v, 1)};
}

/// The mean linear green value of a color map, from its last mip level.
float compute_mean_green(const Texture& texture) {
    const Image last_level = to_images({{}, texture.format, 1, 1, 1, {texture.levels.back()}})[0];
    const float green = extract_channel<float>(last_level, Channel::g)(0, 0);
    return std::max(texture.format == TexelFormat::rgba8_srgb ? linear_from_srgb(green) : green, 1e-3F);
}

class StandardMaterialBuilder {
public:
    explicit StandardMaterialBuilder(const std::shared_ptr<const ResolvedMaterial>& source)
        : source_(*source), material_{{source}} {
        for (const ParameterSpec& spec : get_standard_parameters())
            material_.parameters.emplace_back(std::string(spec.name), spec.type, source_.get_param(spec.name),
                                              spec.enum_values);
        read_shading();
        read_relief();
        read_tiling();
        read_detail();
        state_ = read_coverage();
    }

    GpuMaterial build(ResourceCache& resources, const ShaderOverrides& shaders) {
        for (const auto& [name, define_name] : used_maps_) bind_map(resources, name, define_name);
        if (defines_.contains("PBR"))
            material_.bindings["relief_ggx_albedo"] = {
                {}, resources.get_ggx_albedo_lut(), resources.get_sampler(linear_clamp_sampler)};
        defines_.insert(source_.defines.begin(), source_.defines.end());
        defines_.insert(shaders.defines.begin(), shaders.defines.end());
        const VertexLayout layout = shaders.layout.value_or(make_mesh_layout(false));
        std::string key = serialize(shaders.vertex, shaders.fragment, layout.attributes, layout.vertex_strides);
        for (const auto& [name, value] : defines_) key += serialize(name, value);
        const auto create = [&] {
            return Program(resources.get_device(), make_builtin_source(shaders.vertex, ShaderStage::vertex, defines_),
                           make_builtin_source(shaders.fragment, ShaderStage::fragment, defines_), layout);
        };
        material_.passes = {{resources.get_program(key, create), state_}};
        material_.passes[0].state.cull = shaders.cull.value_or(state_.cull);
        material_.shadow_cull = shaders.cull.value_or(CullMode::none);
        material_.standard = block_;
        return std::move(material_);
    }

private:
    [[nodiscard]] const Param& get_param(std::string_view name) const {
        return material_.parameters.at(find_standard_parameter(name) - get_standard_parameters().data()).value;
    }

    bool set_define(const std::string& name, bool is_enabled) {
        if (is_enabled) defines_.emplace(name, "1");
        return is_enabled;
    }

    /// Enables `define_name` and returns true if the material has the map and `is_needed`.
    bool use_map(const std::string& name, const std::string& define_name, bool is_needed = true) {
        if (!set_define(define_name, is_needed && source_.maps.contains(name))) return false;
        used_maps_.emplace_back(name, define_name);
        return true;
    }

    void bind_map(ResourceCache& resources, const std::string& name, const std::string& define_name) {
        const ResolvedMap& loaded = source_.maps.at(name);
        if (loaded.texture->face_count != 1) loaded.location.fail(std::format("the {} map cannot be a cube map", name));
        SamplerOverrides overrides = static_cast<const SamplerOverrides&>(loaded);
        if (!name.starts_with("detail")) overrides.apply_defaults(get_address_modes(source_));
        if (resources.get_device().get_info().is_software &&
            overrides.filter.value_or(TextureFilter::anisotropic) == TextureFilter::anisotropic)
            set_define(define_name + "_MANUAL_ANISOTROPY", name == "color" || name == "normal");
        const gpu::Texture texture = material_.textures.emplace_back(resources.get_texture(loaded.texture))->texture;
        material_.maps[name] = texture;
        material_.bindings[name + "_map"] = {
            {}, texture, name == "cone" ? get_cone_sampler(resources, source_) : resources.get_sampler(overrides)};
        if (name == "detail_color") block_.detail_neutral = compute_mean_green(*loaded.texture);
        if (name != "cone") return;
        block_.cone_size = vec2(loaded.texture->width, loaded.texture->height);
        block_.cone_levels = static_cast<float>(loaded.texture->levels.size());
    }

    void read_shading() {
        const auto shading = get_param("shading").as_enum<Shading>();
        const bool is_lit = !set_define("UNLIT", shading == Shading::unlit);
        const bool is_pbr = set_define("PBR", shading == Shading::pbr);
        block_.color = get_param("color").as_color();
        block_.ambient = get_param("ambient").as_color();
        block_.diffuse = get_param("diffuse").as_color();
        block_.specular = get_param("specular").as_color();
        block_.shininess = get_param("shininess").as_float();
        block_.roughness = get_param("roughness").as_float();
        block_.metallic = std::min(get_param("metallic").as_float(), 1.0F);
        block_.reflectivity = get_param("reflectivity").as_color();
        block_.emission = get_param("emission").as_color();
        block_.occlusion_strength = get_param("occlusion_strength").as_float();

        const bool has_ambient = set_define("AMBIENT", is_lit && block_.ambient != vec3(0));
        set_define("DIFFUSE", is_lit && block_.diffuse != vec3(0));
        const bool has_specular = set_define("SPECULAR", shading >= Shading::blinn_phong && block_.specular != vec3(0));
        const bool has_reflection = set_define("REFLECTION", block_.reflectivity != vec3(0));
        set_define("VERTEX_COLOR", get_param("vertex_color").as_bool());
        set_define("SPECULAR_FROM_ALPHA", get_param("specular_from_alpha").as_bool());
        use_map("color", "COLOR_MAP");
        use_map("specular", "SPECULAR_MAP", has_specular);
        use_map("orm", "ORM_MAP", is_pbr || has_ambient || has_reflection);
        use_map("roughness", "ROUGHNESS_MAP", is_pbr || has_reflection);
        use_map("metallic", "METALLIC_MAP", is_pbr);
        use_map("occlusion", "OCCLUSION_MAP", has_ambient || has_reflection);
        use_map("emission", "EMISSION_MAP", set_define("EMISSION", block_.emission != vec3(0)));
    }

    void read_relief() {
        const auto method = get_param("method").as_enum<Method>();
        block_.depth = get_param("depth").as_float();
        const float offset_scale = get_param("offset_scale").as_float();
        if (method == Method::offset) block_.depth = offset_scale;
        block_.offset_bias = get_param("offset_bias").as_float();
        block_.layers = static_cast<int>(get_param("layers").as_float());
        block_.normal_scale = get_param("normal_scale").as_float();
        const auto [edge_u, edge_v] = get_param("edge").as_wrap_modes();

        const bool has_normals = use_map("normal", "NORMAL_MAP", method != Method::flat);
        if (!use_map("cone", "CONE_MAP", method > Method::normal || (method == Method::normal && !has_normals))) return;
        defines_["METHOD"] = std::to_string(static_cast<int>(method));
        defines_["EDGE_U"] = std::to_string(static_cast<int>(edge_u));
        defines_["EDGE_V"] = std::to_string(static_cast<int>(edge_v));
        material_.is_traced = set_define("TRACED", method > Method::offset);
        set_define("CLIPPED", method >= Method::offset && (edge_u == WrapMode::clip || edge_v == WrapMode::clip));
    }

    /// uv' = offset + rotation × (scale × uv), as in glTF's KHR_texture_transform.
    void read_tiling() {
        const vec2 scale = get_vec2(source_, "uv_scale");
        const float angle = glm::radians(get_param("uv_rotation").as_float());
        block_.uv_offset = get_vec2(source_, "uv_offset");
        block_.tile_size = get_vec2(source_, "tile_size");
        set_define("WORLD_TILES", block_.tile_size.x != 0);
        const vec2 u(std::cos(angle), -std::sin(angle));
        const vec2 v(-u.y, u.x);
        block_.uv_from_mesh = {u * scale.x, v * scale.y};
        const glm::mat2 tangent_rotation = glm::transpose(glm::mat2(u * glm::sign(scale.x), v * glm::sign(scale.y)));
        block_.tangent_transform = {tangent_rotation[0], tangent_rotation[1]};
    }

    void read_detail() {
        block_.detail_scale = get_vec2(source_, "detail_scale");
        block_.detail_strength = get_param("detail_strength").as_float();
        block_.detail_depth = get_param("detail_depth").as_float();
        use_map("detail_color", "DETAIL_COLOR_MAP");
        use_map("detail_normal", "DETAIL_NORMAL_MAP");
        use_map("detail_height", "DETAIL_HEIGHT_MAP");
    }

    RenderState read_coverage() {
        const std::string& alpha = get_param("alpha").as_string();
        block_.alpha_cutoff = get_param("alpha_cutoff").as_float();
        set_define("ALPHA_TEST", alpha == "test");
        use_map("opacity", "OPACITY_MAP", alpha != "opaque");
        const bool is_blended = set_define("ALPHA_BLEND", alpha == "blend");
        const bool is_double_sided = set_define("DOUBLE_SIDED", get_param("double_sided").as_bool());
        material_.casts_shadows = get_param("cast_shadows").as_bool();
        return {.cull = is_double_sided ? CullMode::none : CullMode::back,
                .depth_write = !is_blended,
                .blend = is_blended ? BlendMode::premultiplied : BlendMode::none};
    }

    const ResolvedMaterial& source_;
    GpuMaterial material_;
    ReliefMaterial block_{};
    Defines defines_;
    RenderState state_;
    std::vector<std::pair<std::string, std::string>> used_maps_;  ///< (map name, define name)
};

}  // namespace

gpu::Sampler get_cone_sampler(ResourceCache& resources, const ResolvedMaterial& material) {
    const auto to_vk_address_mode = [](std::optional<WrapMode> address) {
        return address == WrapMode::wrap ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    };
    const SamplerOverrides overrides = get_address_modes(material);
    return resources.get_sampler(gpu::SamplerOptions{VK_FILTER_LINEAR, VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                                     to_vk_address_mode(overrides.u), to_vk_address_mode(overrides.v)});
}

GpuMaterial create_standard_material(ResourceCache& resources, const std::shared_ptr<const ResolvedMaterial>& source,
                                     const ShaderOverrides& shaders) {
    return StandardMaterialBuilder(source).build(resources, shaders);
}

}  // namespace relief::render

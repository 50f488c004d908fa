// Materials with user shaders. Their resources are found by reflection and bound by name.

#include <algorithm>
#include <format>

#include "base/archive.hpp"
#include "base/files.hpp"
#include "base/parallel.hpp"
#include "heightfield/trace/method.hpp"
#include "render/effect_compiler.hpp"
#include "render/material.hpp"
#include "shader/shader_spirv.hpp"

namespace relief::render {
namespace {

/// Whether `resource` belongs to the shader library. ScenePass binds those.
bool is_library_resource(const ShaderResource& resource) {
    return resource.name.starts_with("relief_") || resource.name.starts_with("Relief");
}

bool contains_keyword(std::string_view name, std::initializer_list<std::string_view> keywords) {
    const std::string lowered = to_lower(name);
    return std::ranges::any_of(keywords, [&](std::string_view keyword) { return lowered.contains(keyword); });
}

ParameterType infer_parameter_kind(const BlockMember& member, const Param* material_param) {
    if (material_param != nullptr && std::holds_alternative<bool>(material_param->value)) return ParameterType::boolean;
    if (member.type != ScalarType::float32) return ParameterType::integer;
    const bool could_be_color = member.component_count >= 3 && member.vector_count * member.element_count == 1;
    const bool is_text = material_param != nullptr && std::holds_alternative<std::string>(material_param->value);
    return could_be_color && (is_text || contains_keyword(member.name, {"color", "colour", "tint", "albedo"}))
               ? ParameterType::color
               : ParameterType::number;
}

std::vector<float> convert_parameter(const BlockMember& member, const Param& param) {
    const std::size_t count = member.component_count * member.vector_count * member.element_count;
    if (const bool* flag = std::get_if<bool>(&param.value)) return std::vector<float>(count, *flag ? 1 : 0);
    const auto* list = std::get_if<std::vector<float>>(&param.value);
    if (list == nullptr && count == 1 && member.name == "method") return {static_cast<float>(param.as_enum<Method>())};
    // Accept an RGBA color for a vec3, and an RGB color for a vec4.
    if ((count == 3 || count == 4) && count == member.component_count &&
        (list == nullptr || list->size() + count == 7)) {
        const vec4 color = param.as_color();
        return {&color.x, &color.x + count};
    }
    return param.as_floats(count);
}

/// The map names by which a material can supply `texture`.
std::vector<std::string> get_map_names(const ShaderResource& texture) {
    std::vector<std::string> names{texture.name};
    if (!texture.alias.empty()) names.push_back(texture.alias);
    if (texture.name.ends_with("_map")) names.push_back(texture.name.substr(0, texture.name.size() - 4));
    return names;
}

DepthConvention get_depth_convention(const Pass& pass, const Defines& defines, const CompiledShader& fragment) {
    const auto opt_in = defines.find("RELIEF_ALLOW_REVERSED_Z");
    if (opt_in != defines.end() && opt_in->second != "0") return DepthConvention::any;
    return pass.vertex || accesses_fragment_depth(SpirvModule(fragment.spirv)) ? DepthConvention::forward_only
                                                                               : DepthConvention::forward_matrices;
}

std::vector<ShaderProgram> compile_passes(const ResolvedMaterial& material) {
    std::vector<ShaderProgram> programs(material.effect->passes.size());
    parallel_each(static_cast<int>(programs.size()), [&](int i) {
        const auto [vertex, fragment] = make_pass_sources(material.effect->passes[i], material.defines);
        programs[i] = compile_program(vertex, fragment);
    });
    return programs;
}

void validate_material(const ResolvedMaterial& material, const std::vector<ShaderProgram>& programs) {
    std::vector<std::string> parameter_names;
    std::vector<std::string> map_names;
    const auto declare = [&](const ShaderResource& resource, const CompiledShader& shader) {
        if (resource.kind == ResourceKind::storage_block || resource.kind == ResourceKind::storage_image)
            throw Error(shader.name,
                        std::format("'{}' is a storage resource, which materials do not support", resource.name));
        if (resource.kind == ResourceKind::texture || resource.kind == ResourceKind::sampled_texture)
            std::ranges::move(get_map_names(resource), std::back_inserter(map_names));
        for (const BlockMember& member : resource.members) {
            parameter_names.push_back(member.name);
            if (const auto material_param = material.params.find(member.name); material_param != material.params.end())
                convert_parameter(member, material_param->second);
        }
    };
    for (const ShaderProgram& program : programs) {
        for (const CompiledShader* shader : {&program.vertex, &program.fragment}) {
            if (shader->push_constant_size > 0)
                throw Error(shader->name, "push constants are not supported; use uniforms");
            for (const ShaderResource& resource : shader->resources) {
                if (!is_library_resource(resource)) declare(resource, *shader);
            }
        }
    }
    if (material.effect->maps.contains("cone")) {
        parameter_names.insert(parameter_names.end(), {"method", "depth", "edge"});
        map_names.insert(map_names.end(), {"height", "normal"});
    }
    // Names in the effect file count as declared, even if these defines remove them from the shaders.
    for (const auto& [name, param] : material.effect->params) parameter_names.push_back(name);
    for (const auto& [name, map] : material.effect->maps) map_names.push_back(name);
    check_known_names(material.params, "parameter", parameter_names);
    check_known_names(material.maps, "map", map_names);
}

class UserMaterialBuilder {
public:
    UserMaterialBuilder(ResourceCache& resources, const std::shared_ptr<const ResolvedMaterial>& source)
        : resources_(resources), source_(*source), material_{{source}} {}

    GpuMaterial build(const std::vector<ShaderProgram>& programs) {
        validate_material(source_, programs);
        for (std::size_t i = 0; i < programs.size(); ++i) add_pass(source_.effect->passes[i], programs[i]);
        material_.casts_shadows = !material_.is_transparent() && !material_.passes[0].per_light;
        return std::move(material_);
    }

private:
    void add_pass(const Pass& pass, const ShaderProgram& compiled) {
        const auto sources = make_pass_sources(pass, source_.defines);
        std::string key = serialize(compiled.vertex.spirv, compiled.fragment.spirv);
        for (const CompiledShader* shader : {&compiled.vertex, &compiled.fragment}) {
            for (const std::filesystem::path& file : shader->dependencies) {
                material_.shader_files.insert(file);
                key += serialize(file, read_file(file));  // debug() calls do not appear in this SPIR-V
            }
            for (const ShaderResource& resource : shader->resources) {
                if (!is_library_resource(resource)) add_resource(resource, *shader);
            }
        }
        const auto create = [&] {
            Program program(resources_.get_device(), sources.first, sources.second, make_mesh_layout(true));
            program.set_base_variant(compiled);
            return program;
        };
        material_.passes.push_back({resources_.get_program(key, create), pass.state, pass.per_light});
        material_.has_user_vertex_shader |= pass.vertex.has_value();
        material_.depth_convention =
            std::max(material_.depth_convention, get_depth_convention(pass, sources.second.defines, compiled.fragment));
    }

    void add_resource(const ShaderResource& resource, const CompiledShader& shader) {
        if (resource.kind == ResourceKind::uniform_block) {
            for (const BlockMember& member : resource.members) add_uniform(member);
        } else if (resource.kind == ResourceKind::sampler) {
            const auto texture = std::ranges::find(shader.resources, resource.alias, &ShaderResource::name);
            const ShaderResource& sampled_texture = texture != shader.resources.end() ? *texture : resource;
            material_.bindings[resource.name] = {{},
                                                 get_sampler(find_map(sampled_texture), resource.sampler_overrides)};
        } else {
            add_texture(resource);
        }
    }

    /// Precedence: the material's value, then a semantic, then the shader's default, then a built-in uniform name.
    void add_uniform(const BlockMember& member) {
        const auto found = source_.params.find(member.name);
        const Param* material_param = found != source_.params.end() ? &found->second : nullptr;
        const bool is_matrix = member.vector_count > 1;
        std::optional<BuiltinUniform> builtin = parse_builtin_uniform(member.semantic, is_matrix);
        if (!builtin && (member.default_value.empty() || is_matrix))
            builtin = parse_builtin_uniform(member.name, is_matrix);
        if (builtin && material_param == nullptr) {
            material_.uniforms[member.name] = *builtin;
            if (builtin->world || builtin->needs_lights()) material_.is_instanced = false;
            return;
        }
        std::vector<float> numbers =
            material_param != nullptr ? convert_parameter(member, *material_param) : member.default_value;
        numbers.resize(member.component_count * member.vector_count * member.element_count);
        if (!material_.uniforms.try_emplace(member.name, numbers).second) return;
        const ParameterType kind = infer_parameter_kind(member, material_param);
        Param value{numbers, material_param != nullptr ? material_param->location : SourceLocation{{}, 0, member.name}};
        material_.parameters.push_back({member.name, kind, kind == ParameterType::boolean ? *material_param : value});
    }

    using Map = std::pair<const std::string, ResolvedMap>;

    [[nodiscard]] const Map* find_map(const ShaderResource& texture) const {
        for (const std::string& name : get_map_names(texture)) {
            if (const auto found = source_.maps.find(name); found != source_.maps.end()) return &*found;
        }
        return nullptr;
    }

    gpu::Sampler get_sampler(const Map* map, const SamplerOverrides& shader_overrides) {
        if (map != nullptr && map->first == "cone") return get_cone_sampler(resources_, source_);
        SamplerOverrides overrides =
            map != nullptr ? static_cast<const SamplerOverrides&>(map->second) : SamplerOverrides();
        overrides.apply_defaults(shader_overrides);
        return resources_.get_sampler(overrides);
    }

    void add_texture(const ShaderResource& slot) {
        const Map* map = find_map(slot);
        const bool is_cube = slot.texture_type == TextureType::cube;
        gpu::Texture texture;
        if (map != nullptr) {
            const std::shared_ptr<const Texture>& texels = map->second.texture;
            if (!is_cube && (slot.texture_type != TextureType::texture_2d || texels->face_count != 1))
                map->second.location.fail(
                    std::format("the map does not match the texture type of '{}' in the shader", slot.name));
            texture = material_.textures
                          .emplace_back(is_cube ? resources_.get_cube_map(texels) : resources_.get_texture(texels))
                          ->texture;
            material_.maps[map->first] = texture;
        } else if (!is_cube) {  // ScenePass binds the scene's environment to an unset cube map
            const std::uint8_t red_green = contains_keyword(slot.name, {"normal", "bump"}) ? 128 : 255;
            texture = resources_.get_solid_texture({red_green, red_green, 255, 255}, slot.texture_type);
        }
        if (texture) material_.bindings[slot.name] = {{}, texture, get_sampler(map, slot.sampler_overrides)};
    }

    ResourceCache& resources_;
    const ResolvedMaterial& source_;
    GpuMaterial material_;
};

}  // namespace

GpuMaterial create_user_material(ResourceCache& resources, const std::shared_ptr<const ResolvedMaterial>& source,
                                 CompiledEffects& compiled) {
    std::vector<ShaderProgram>& programs = compiled[{source->effect.get(), source->defines}];
    if (programs.empty()) programs = compile_passes(*source);
    return UserMaterialBuilder(resources, source).build(programs);
}

EffectCompiler make_effect_compiler() {
    const auto compile_pass = [](const Pass& pass, const Defines& defines) {
        const auto [vertex, fragment] = make_pass_sources(pass, defines);
        ShaderProgram program = compile_program(vertex, fragment);
        return PassBinaries{{std::move(program.vertex.spirv), std::move(program.vertex.dependencies)},
                            {std::move(program.fragment.spirv), std::move(program.fragment.dependencies)}};
    };
    return {compile_pass,
            [](const ResolvedMaterial& material) { validate_material(material, compile_passes(material)); }};
}

}  // namespace relief::render

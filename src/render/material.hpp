// A material that is validated against its effect and uploaded to the GPU.
#pragma once

#include "render/builtin_uniforms.hpp"
#include "render/renderer.hpp"
#include "render/resource_cache.hpp"
#include "render/shared.hpp"

namespace relief::render {

using Bindings = std::map<std::string, gpu::Binding, std::less<>>;

/// How a material's shaders depend on the depth convention, in order of increasing restriction.
enum class DepthConvention {
    any,               ///< they work with reversed Z, and receive the pass's projection
    forward_matrices,  ///< they never access depth, and receive the forward projection in any pass
    forward_only,      ///< they compute or read depth, and so force forward Z on the frame
};

struct MaterialPass {
    std::shared_ptr<Program> program;
    RenderState state;
    bool per_light = false;
};

struct GpuMaterial : PreparedMaterial {
    std::vector<MaterialPass> passes;
    Bindings bindings;  ///< textures and samplers, by shader variable name
    std::vector<std::shared_ptr<const GpuTexture>> textures;

    std::optional<ReliefMaterial> standard;  ///< the standard effect's parameters
    Uniforms uniforms;                       ///< a user effect's parameters
    std::set<std::filesystem::path> shader_files;

    bool is_traced = false;               ///< its fragment depth is that of the relief hit
    bool has_user_vertex_shader = false;  ///< has a user vertex shader, so geometry may leave the mesh's bounds
    bool is_instanced = true;             ///< no uniform depends on the entity, so draws can be instanced
    DepthConvention depth_convention = DepthConvention::any;
    bool casts_shadows = true;
    CullMode shadow_cull = CullMode::none;

    /// Transparent materials are drawn after the opaque ones, back to front.
    [[nodiscard]] bool is_transparent() const {
        return passes[0].state.blend != BlendMode::none || !passes[0].state.depth_write;
    }
};

GpuMaterial create_standard_material(ResourceCache& resources, const std::shared_ptr<const ResolvedMaterial>& source,
                                     const ShaderOverrides& shaders = {});

/// The compiled program of each pass, cached by effect and defines, since many materials share them.
using CompiledEffects = std::map<std::pair<const Effect*, Defines>, std::vector<ShaderProgram>>;

GpuMaterial create_user_material(ResourceCache& resources, const std::shared_ptr<const ResolvedMaterial>& source,
                                 CompiledEffects& compiled);

/// The sampler that the tracers require: bilinear, with no filtering between mip levels.
gpu::Sampler get_cone_sampler(ResourceCache& resources, const ResolvedMaterial& material);

}  // namespace relief::render

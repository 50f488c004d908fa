// Streamed geometry outside LoadedScene, which issues its own draws in every pass.
#pragma once

#include <cstdint>

#include "render/frame.hpp"
#include "render/view.hpp"
#include "vulkan/command_list.hpp"

namespace relief::render {

struct GpuMaterial;
struct PreparedScene;

struct VertexLayout {
    std::vector<gpu::VertexAttribute> attributes;
    std::vector<std::uint32_t> vertex_strides;  ///< bytes per vertex, for each stream
};

/// Replaces parts of the standard effect. The shaders are built-in files, and receive the material's defines and maps.
/// The fragment shader also receives the pass's defines, and uses standard/output.glsl for lighting and output.
struct ShaderOverrides {
    std::string vertex = "standard/standard.vert";
    std::string fragment = "standard/standard.frag";
    Defines defines;
    std::optional<VertexLayout> layout;  ///< nullopt: one stream of Vertex
    std::optional<CullMode> cull;        ///< for all passes; nullopt: the material's, and none in shadow passes
};

struct GpuMesh {
    std::string name;
    std::vector<gpu::Buffer> streams;
    gpu::Buffer indices;  ///< drawn in full; use Buffer::slice() for a subrange
    Aabb bounds;
    glm::vec2 uv_min{0};
    glm::vec2 uv_max{1};
    std::uint32_t index_size = 4;  ///< bytes per index: 2 or 4
};

struct DrawCall {
    const GpuMesh& mesh;
    const GpuMaterial& material;
    /// One transform per instance, to absolute world space. All determinants must have the same sign.
    std::span<const glm::mat4> world_from_object;
    std::span<const gpu::Binding> bindings;  ///< additional bindings, for ShaderOverrides
    int instance = -1;                       ///< the first instance's index in LoadedScene::instances
};

/// The interface through which a Layer records draws into the current pass.
class RenderPassEncoder {
public:
    virtual ~RenderPassEncoder() = default;
    [[nodiscard]] virtual const View& get_view() const = 0;
    [[nodiscard]] virtual bool is_shadow_pass() const = 0;
    /// Only for allocate_transient().
    virtual gpu::CommandList& get_commands() = 0;
    /// Records the draw immediately, with the scene's lights, following FrameOptions::show and FrameOptions::passes.
    virtual void draw(const DrawCall& draw) = 0;
};

class Layer {
public:
    virtual ~Layer() = default;
    /// Encloses everything that the layer may draw, in absolute world space.
    [[nodiscard]] virtual Aabb get_bounds() const = 0;
    /// Called once per frame before any pass; record uploads here. It may change `camera`, including its clip planes.
    virtual void update(gpu::CommandList& commands, const PreparedScene& scene, Camera& camera,
                        const FrameOptions& options) = 0;
    /// Called for each shadow map, then for the camera, after the opaque entities. Its materials must not blend.
    virtual void draw(RenderPassEncoder& encoder) = 0;
    /// Whether the last frame drew fallbacks for data that is still loading, so that another frame is needed.
    [[nodiscard]] virtual bool is_streaming() const { return false; }
};

}  // namespace relief::render

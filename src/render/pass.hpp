// One render pass over a scene: sorting and instancing of entities, and resource binding.
#pragma once

#include "render/lights.hpp"

namespace relief::render {

class PixelProbe;

/// State shared by all passes of a frame.
struct FrameContext {
    gpu::CommandList& commands;
    const GpuScene& scene;
    const LightData& lights;
    const FrameOptions& options;
    vec3 camera_position;  ///< selects near or far materials in every pass
    ReliefView view;       ///< the pass-independent fields; each pass adds its camera
    Bindings bindings;     ///< the shader library's textures, and "sky"
    Frame& record;
};

struct PassSetup {
    enum class PassType {
        lighting,
        debug,  ///< the uv, normal and steps views
        depth,
        shadow,
    };
    std::string name;
    PassType type = PassType::lighting;
    View view;
    gpu::PassOptions targets;
    VkRect2D scissor{};
    Defines defines;                                 ///< for the standard effect
    const GpuMaterial* override_material = nullptr;  ///< if not null, replaces user effects
    PixelProbe* probe = nullptr;
};

class ScenePass : public RenderPassEncoder {
public:
    /// Begins the pass.
    ScenePass(FrameContext& frame, PassSetup setup);

    [[nodiscard]] const View& get_view() const override { return setup_.view; }
    [[nodiscard]] bool is_shadow_pass() const override { return setup_.type == PassSetup::PassType::shadow; }
    gpu::CommandList& get_commands() override { return frame_.commands; }
    void draw(const DrawCall& draw) override;

    /// Draws the opaque `instances` front to back, calls `after_opaque`, then draws the transparent ones back to front.
    void draw_instances(std::span<const int> instances, const std::function<void()>& after_opaque);
    /// Fills the pixels whose depth is still at the far plane.
    void draw_sky(Program& sky);
    void end();

private:
    struct DrawStep;
    struct DrawItem;
    struct ViewUniforms {
        ReliefView block;
        gpu::Buffer buffer;
    };

    [[nodiscard]] const GpuMaterial* apply_material_override(const GpuMaterial* material) const;
    [[nodiscard]] std::vector<DrawStep> get_draw_steps(const GpuMaterial& material) const;
    [[nodiscard]] Aabb compute_bounds(const DrawCall& draw) const;
    void create_pipelines(std::span<const DrawItem> items) const;
    void draw_items(std::span<const DrawItem> items);
    void draw_step(const DrawCall& draw, const DrawStep& step, const gpu::Buffer& instances, const ReliefLight* light);
    gpu::Binding resolve_binding(const ShaderResource& slot, const DrawCall& draw, const ReliefLight* light);
    gpu::Buffer upload_nearest_lights(const DrawCall& draw);
    void record_draw(DrawRecord record, int instance, const std::function<void()>& command);
    [[nodiscard]] ViewUniforms upload_view_uniforms(bool is_reversed_z) const;
    void begin();

    FrameContext& frame_;
    PassSetup setup_;
    PipelineTarget standard_target_;
    PipelineTarget user_target_;
    ViewUniforms raster_view_;   ///< in the depth buffer's convention
    ViewUniforms forward_view_;  ///< for materials that do not support reversed Z
    PassRecord record_;
};

}  // namespace relief::render

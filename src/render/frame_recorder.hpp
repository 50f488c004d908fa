// Records a frame's passes, and owns the render targets, which persist across frames.
#pragma once

#include "render/shadow_maps.hpp"

namespace relief::render {

class FrameRecorder {
public:
    explicit FrameRecorder(ResourceCache& resources);

    /// If `probe` is not null, the scene pass covers only the probed pixel, and is not resolved.
    Frame record(gpu::CommandList& commands, const PreparedScene& scene, const FrameOptions& options,
                 PixelProbe* probe);

private:
    /// Uploads the lights and renders their shadow maps.
    void prepare_lighting(FrameContext& frame, const PreparedScene& scene, const View& view);
    void draw_probe_pixel(FrameContext& frame, const PreparedScene& scene, PassSetup setup);
    void draw_image(FrameContext& frame, const PreparedScene& scene, PassSetup setup);
    void draw_scene(FrameContext& frame, const PreparedScene& scene, PassSetup setup);
    void resolve(FrameContext& frame, const gpu::Texture& source, const gpu::PassOptions& targets, Defines defines,
                 const ReliefFinish& constants, BlendMode blend = BlendMode::none);
    /// Returns the render target `name`, reallocating it if its size, format or sample count has changed.
    gpu::Texture get_render_target(const std::string& name, const FrameOptions& options, VkFormat format,
                                   int sample_count = 1, bool is_reversed_z = false);
    void attach_depth_buffer(const std::string& name, const FrameContext& frame, int sample_count, PassSetup& setup);

    gpu::Device device_;
    gpu::Sampler nearest_sampler_;
    gpu::Sampler linear_sampler_;
    gpu::Texture black_cube_;
    GpuMaterial override_material_;
    Program sky_program_;
    Program resolve_program_;
    ShadowMaps shadow_maps_;
    LightData lights_;
    std::map<std::string, gpu::Texture> targets_;
};

vec4 get_clear_color(const PreparedScene& scene, DebugView show);

}  // namespace relief::render

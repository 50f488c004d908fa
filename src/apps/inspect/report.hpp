// The frame, pixel and memory reports that the viewer's inspector and `relief inspect` both display.
#pragma once

#include <cstdint>

#include "apps/inspect/ray_plot.hpp"
#include "render/renderer.hpp"

namespace relief::inspect {

struct DrawReport {
    std::string mesh;
    std::string material;
    double milliseconds = 0;
    std::uint32_t triangle_count = 0;  ///< per instance
    std::uint32_t instance_count = 0;
    PropertyList state;
};

struct PassReport {
    std::string name;
    double milliseconds = 0;
    PropertyList targets;
    std::vector<DrawReport> draws;
};

struct TextureReport {
    std::string name;
    gpu::Texture texture;
    bool is_target = false;
};

struct FrameReport {
    double milliseconds = 0;
    std::vector<PassReport> passes;
    std::vector<TextureReport> textures;  ///< render target contents are valid until the next frame is rendered
    int depth_buffer_index = 0;           ///< index into `textures`
};

/// `frame` must have been rendered with FrameOptions::time_draws, and its timings must have been read back.
FrameReport make_frame_report(const render::Frame& frame, const render::PreparedScene& scene);

/// A draw call that wrote to the inspected pixel.
struct PixelDraw {
    DrawReport draw;
    PropertyList output;
    PropertyList debug;  ///< the shader's debug() arguments, named by source line
    PropertyList parameters;
    std::optional<RayPlot> ray;
};

struct PixelReport {
    glm::ivec2 pixel{0};
    std::vector<PixelDraw> draws;  ///< in submission order; the last one is visible
};

/// `scene` must have been prepared from `loaded`.
PixelReport make_pixel_report(render::Renderer& renderer, const LoadedScene& loaded, const render::PreparedScene& scene,
                              const render::FrameOptions& options, glm::ivec2 pixel);

/// The device's live objects, sorted by descending size.
struct MemoryReport {
    explicit MemoryReport(const gpu::Device& device);
    std::vector<gpu::LiveObject> objects;
    std::size_t bytes = 0;
};

}  // namespace relief::inspect

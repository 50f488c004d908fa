// Pixel history: one pixel's color and depth after each draw, and the values that its shader passed to debug().
#pragma once

#include <utility>

#include "render/frame.hpp"

namespace relief::render {

class PixelProbe {
public:
    explicit PixelProbe(glm::ivec2 pixel) : pixel_{{pixel.x, pixel.y}, {1, 1}} {}

    [[nodiscard]] const VkRect2D& get_pixel_rect() const { return pixel_; }

    /// Creates the debug() buffer for the next draw; see shaders/relief/debug.h.
    gpu::Buffer create_debug_log(const gpu::Device& device);
    /// Records a readback of the pixel. No render pass may be active.
    void capture_after_draw(gpu::CommandList& commands, const gpu::PassOptions& targets, const DrawRecord& draw,
                            int instance);

    /// Call it after the commands have executed. `background` is the clear color.
    [[nodiscard]] std::vector<PixelEvent> get_events(glm::vec4 background) const;

private:
    struct Snapshot {
        PixelEvent event;
        gpu::Buffer color;
        gpu::Buffer depth;
        gpu::Buffer log;
    };

    VkRect2D pixel_;
    gpu::Texture depth_buffer_;
    gpu::Buffer log_;
    std::vector<Snapshot> snapshots_;
};

}  // namespace relief::render

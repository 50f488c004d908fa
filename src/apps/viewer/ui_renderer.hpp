// Renders Dear ImGui's draw lists. The Vulkan backend of this ImGui version does not support dynamic rendering.
#pragma once

#include <imgui.h>

#include "vulkan/command_list.hpp"

namespace relief::viewer {

/// The ID is the address of `texture`, which must stay valid until the frame has been rendered.
inline ImTextureID to_texture_id(const gpu::Texture& texture) {
    return const_cast<gpu::Texture*>(&texture);
}

class UiRenderer {
public:
    explicit UiRenderer(const gpu::Device& device);

    /// Call it after the font atlas changes and before the next ImGui frame.
    void upload_fonts(gpu::CommandList& commands);

    void draw(gpu::CommandList& commands, const ImDrawData& draw_data, const gpu::Texture& target);

private:
    gpu::Pipeline pipeline_;
    gpu::Sampler sampler_;
    gpu::Texture font_;
};

}  // namespace relief::viewer

// Displays one mip level and channel of a texture, and the value of the texel under the cursor.
#pragma once

#include "apps/viewer/viewport_renderer.hpp"

namespace relief::viewer {

class TexturePanel {
public:
    explicit TexturePanel(ViewportRenderer& viewport_renderer) : viewport_renderer_(viewport_renderer) {}

    /// Fills the rest of the current ImGui window.
    void show(const inspect::TextureReport& texture);
    void close() { preview_ = {}; }
    [[nodiscard]] int get_redraw_count() const { return redraw_count_; }

private:
    /// Returns whether any option changed.
    bool show_options(inspect::Subresource& subresource);
    bool handle_mouse(const inspect::Subresource& subresource, glm::vec2 preview_size);

    ViewportRenderer& viewport_renderer_;
    std::string name_;
    int level_ = 0;
    int index_ = 0;
    inspect::DisplayOptions display_;
    bool is_auto_range_ = false;  ///< fit the displayed range to the texture's minimum and maximum
    gpu::Texture preview_;
    int frame_ = -1;
    int redraw_count_ = 0;
    std::string hover_text_;
};

}  // namespace relief::viewer

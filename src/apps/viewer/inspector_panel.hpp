// The viewer's inspector panel, which displays the reports of src/apps/inspect.
#pragma once

#include "apps/viewer/texture_panel.hpp"
#include "apps/viewer/ui_state.hpp"
#include "apps/viewer/viewport_renderer.hpp"

namespace relief::viewer {

class InspectorPanel {
public:
    InspectorPanel(render::Renderer& renderer, const Document& document, ViewportRenderer& viewport_renderer,
                   UiState& ui_state)
        : renderer_(renderer),
          document_(document),
          viewport_renderer_(viewport_renderer),
          ui_state_(ui_state),
          texture_panel_(viewport_renderer),
          depth_panel_(viewport_renderer) {}

    /// Draws into the current ImGui window. The document must be loaded.
    void show();
    /// Releases the texture previews.
    void close();
    /// Increases whenever a texture preview is redrawn.
    [[nodiscard]] int get_redraw_count() const {
        return texture_panel_.get_redraw_count() + depth_panel_.get_redraw_count();
    }

private:
    void probe_pixel();
    void show_pixel();

    render::Renderer& renderer_;
    const Document& document_;
    ViewportRenderer& viewport_renderer_;
    UiState& ui_state_;
    int tab_ = 0;
    TexturePanel texture_panel_;
    TexturePanel depth_panel_;
    int texture_index_ = 0;
    inspect::PixelReport pixel_report_{{-1, -1}};
    std::string pixel_error_;
    int pixel_frame_ = -1;
};

}  // namespace relief::viewer

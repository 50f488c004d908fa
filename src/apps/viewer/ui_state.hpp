// The viewer's UI state, which is not saved with the document.
#pragma once

#include "render/frame.hpp"

namespace relief::viewer {

struct UiState {
    render::FrameOptions frame;
    int selected_light = 0;  ///< index into Lighting::lights
    bool shows_gizmos = true;
    bool is_light_orbiting = false;
    bool is_playing = false;  ///< shader time advances
    float divider = 0.5F;     ///< x position of the split view's divider, in [0, 1]
    bool shows_panel = true;
    bool is_inspecting = false;
    std::optional<glm::ivec2> inspected_pixel;  ///< the inspected pixel
};

}  // namespace relief::viewer

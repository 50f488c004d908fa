// The viewport widget: the rendered image, its gizmos, and their mouse and keyboard input.
#pragma once

#include "apps/viewer/ui_state.hpp"
#include "apps/viewer/viewport_renderer.hpp"
#include "apps/viewer/widgets.hpp"

namespace relief::viewer {

class Viewport {
public:
    Viewport(Document& document, const ViewportRenderer& viewport_renderer, UiState& ui_state)
        : document_(document), viewport_renderer_(viewport_renderer), ui_state_(ui_state) {}

    /// `delta_seconds` is the time since the previous frame.
    void show(const Rect& rect, float delta_seconds);

private:
    enum class DragTarget { camera, light, divider };

    [[nodiscard]] Light* get_selected_light();
    [[nodiscard]] glm::vec2 project_to_screen(glm::vec3 point) const;
    [[nodiscard]] std::optional<int> pick_light(glm::vec2 mouse) const;
    [[nodiscard]] bool is_on_divider(glm::vec2 mouse) const;
    void handle_mouse();
    void apply_drag(glm::vec2 pixels);
    void handle_keys(float delta_seconds);
    void show_images() const;
    void show_light_gizmos() const;
    void show_split();

    Document& document_;
    const ViewportRenderer& viewport_renderer_;
    UiState& ui_state_;
    Rect rect_;
    DragTarget drag_target_ = DragTarget::camera;
    bool has_dragged_ = false;
};

}  // namespace relief::viewer

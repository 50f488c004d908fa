// The panel that edits material parameters, lights and scene settings.
#pragma once

#include "apps/viewer/document.hpp"
#include "apps/viewer/ui_state.hpp"

namespace relief::viewer {

class SettingsPanel {
public:
    SettingsPanel(Document& document, UiState& ui_state) : document_(document), ui_state_(ui_state) {}

    /// Draws into the current ImGui window. The document must be loaded.
    void show();

private:
    void show_materials();
    void show_standard_parameters(const render::PreparedMaterial& material);
    void show_parameter(const ResolvedMaterial& material, const render::Parameter& parameter);
    void show_lights();
    void show_scene();

    Document& document_;
    UiState& ui_state_;
    bool has_shown_ = false;
    int tab_ = 0;
    int material_index_ = 0;
};

}  // namespace relief::viewer

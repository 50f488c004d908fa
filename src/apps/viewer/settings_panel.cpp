#include "apps/viewer/settings_panel.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "apps/viewer/widgets.hpp"
#include "material/standard_schema.hpp"

namespace relief::viewer {
namespace {

constexpr float unbounded = FLT_MAX;

bool edit_slider(float& number, float min, float max, const char* format = "%.2f",
                 ImGuiSliderFlags flags = ImGuiSliderFlags_AlwaysClamp) {
    return ImGui::SliderFloat("##value", &number, min, max, format, flags);
}

/// `spec` is null for a parameter of a user effect.
bool edit_numbers(std::vector<float>& numbers, const render::Parameter& parameter, const ParameterSpec* spec) {
    if (parameter.kind == ParameterType::color && numbers.size() >= 3) return edit_color("##value", numbers);
    if (spec != nullptr && spec->slider) {
        if (!spec->is_logarithmic) return edit_slider(numbers[0], spec->slider->min, spec->slider->max);
        const bool is_edited =
            edit_slider(numbers[0], spec->slider->min, spec->slider->max, "%.3f", ImGuiSliderFlags_Logarithmic);
        numbers[0] = std::clamp(numbers[0], spec->range.min, spec->range.max);
        return is_edited;
    }
    // For ImGui, equal limits mean unbounded.
    const bool is_bounded = spec != nullptr && spec->range != ParameterRange();
    const glm::vec2 limits = is_bounded ? glm::vec2(spec->range.min, spec->range.max) : glm::vec2(0);
    bool changed = false;
    for (std::size_t first = 0; first < numbers.size(); first += 4) {
        if (first > 0) begin_property_row("");
        const std::span<float> line =
            std::span(numbers).subspan(first, std::min<std::size_t>(numbers.size() - first, 4));
        ImGui::PushID(static_cast<int>(first));
        if (parameter.kind == ParameterType::integer) {
            std::vector<int> integers(line.begin(), line.end());
            const glm::ivec2 integer_limits = limits;
            if (ImGui::DragScalarN("##value", ImGuiDataType_S32, integers.data(), static_cast<int>(integers.size()),
                                   0.2F, &integer_limits.x, &integer_limits.y, nullptr, ImGuiSliderFlags_AlwaysClamp)) {
                std::ranges::copy(integers, line.begin());
                changed = true;
            }
        } else {
            changed = drag_numbers("##value", line, limits.x, limits.y) || changed;
        }
        ImGui::PopID();
    }
    return changed;
}

bool edit_enum(std::string& enum_value, std::vector<std::string> enum_values) {
    if (!std::ranges::contains(enum_values, enum_value)) enum_values.push_back(enum_value);
    int selected = static_cast<int>(std::ranges::find(enum_values, enum_value) - enum_values.begin());
    if (!draw_combo("##value", enum_values, selected)) return false;
    enum_value = enum_values[selected];
    return true;
}

/// Draws a property row in its own ImGui ID scope, so every `widget` can use the label "##value".
template <typename Widget>
bool edit_property(const char* name, const Widget& widget, bool is_changed = false) {
    ImGui::PushID(name);
    begin_property_row(name, is_changed);
    const bool changed = widget();
    ImGui::PopID();
    return changed;
}

bool edit_number_property(const char* name, std::span<float> numbers, float min = 0, float max = 0) {
    return edit_property(name, [&] { return drag_numbers("##value", numbers, min, max); });
}

void edit_color_property(const char* name, glm::vec3& color) {
    edit_property(name, [&] { return edit_color("##value", {&color.x, 3}); });
}

void edit_bool_property(const char* name, bool& flag, std::string_view help = "") {
    edit_property(name, [&] { return ImGui::Checkbox("##value", &flag); });
    if (!help.empty()) show_tooltip(help);
}

/// Rejects the zero vector, which is invalid as a direction and as attenuation coefficients.
bool edit_nonzero_vector_property(const char* name, glm::vec3& vector, float min = 0, float max = 0) {
    glm::vec3 edited = vector;
    if (!edit_number_property(name, {&edited.x, 3}, min, max) || glm::length(edited) < 1e-6F) return false;
    vector = edited;
    return true;
}

bool begin_collapsible_section(const char* title) {
    ImGui::Dummy({0, em(0.1F)});
    ImGui::PushFont(get_font(Font::bold));
    const bool is_open =
        ImGui::TreeNodeEx(title, ImGuiTreeNodeFlags_NoTreePushOnOpen | ImGuiTreeNodeFlags_SpanAvailWidth);
    ImGui::PopFont();
    return is_open;
}

void show_light(Light& light) {
    edit_property("type", [&] { return draw_combo("##value", light.type); });
    edit_color_property("color", light.color);
    edit_number_property("intensity", {&light.intensity, 1}, 0, unbounded);
    if (light.type != LightType::directional) edit_number_property("position", {&light.position.x, 3});
    if (light.type != LightType::point && edit_nonzero_vector_property("direction", light.direction))
        light.direction = glm::normalize(light.direction);
    if (light.type != LightType::directional)
        edit_nonzero_vector_property("attenuation", light.attenuation, 0, unbounded);
    if (light.type == LightType::spot) {
        edit_property("outer_angle", [&] { return edit_slider(light.outer_angle, 1, 89, "%.0f°"); });
        edit_property("inner_angle", [&] { return edit_slider(light.inner_angle, 0, light.outer_angle, "%.0f°"); });
        light.inner_angle = std::min(light.inner_angle, light.outer_angle);
    }
    edit_bool_property("shadows", light.shadows);
    if (light.shadows) edit_property("softness", [&] { return edit_slider(light.softness, 0, 45, "%.1f°"); });
}

}  // namespace

void SettingsPanel::show_parameter(const ResolvedMaterial& material, const render::Parameter& parameter) {
    const Param::Value* edited = document_.find_edited_param(material, parameter.name);
    Param::Value value = edited != nullptr ? *edited : parameter.value.value;
    const ParameterSpec* spec = material.effect ? nullptr : find_standard_parameter(parameter.name);
    const auto widget = [&] {
        if (auto* flag = std::get_if<bool>(&value)) return ImGui::Checkbox("##value", flag);
        if (auto* enum_value = std::get_if<std::string>(&value)) return edit_enum(*enum_value, parameter.enum_values);
        return edit_numbers(std::get<std::vector<float>>(value), parameter, spec);
    };
    if (edit_property(parameter.name.c_str(), widget, edited != nullptr))
        document_.set_param(material, parameter.name, value);
    if (spec != nullptr)
        show_tooltip(spec->unit.empty() ? std::string(spec->label) : std::format("{} ({})", spec->label, spec->unit));
}

void SettingsPanel::show_standard_parameters(const render::PreparedMaterial& material) {
    const auto& split = document_.get_split();
    const auto is_relevant = [&](const ParameterSpec& spec) {
        if (split && spec.name == "method") return false;
        if (spec.condition.empty()) return true;
        const auto is_listed = [&](std::string_view value) {
            return std::ranges::contains(std::span(spec.condition).subspan(1), value);
        };
        if (split && spec.condition[0] == "method")
            return is_listed(to_string(split->front())) || is_listed(to_string(split->back()));
        return is_listed(material.source->get_param(spec.condition[0]).as_string());
    };
    const auto show_group = [&](ParameterGroup group) {
        for (const render::Parameter& parameter : material.parameters) {
            const ParameterSpec& spec = *find_standard_parameter(parameter.name);
            if (spec.group == group && is_relevant(spec)) show_parameter(*material.source, parameter);
        }
    };
    draw_heading("Relief");
    show_group(ParameterGroup::relief);
    draw_heading("Surface");
    show_group(ParameterGroup::surface);
    if (begin_collapsible_section("Tiling")) show_group(ParameterGroup::tiling);
    if (begin_collapsible_section("More")) show_group(ParameterGroup::more);
}

void SettingsPanel::show_materials() {
    const LoadedDocument& contents = *document_.get_contents();
    std::vector<const render::PreparedMaterial*> materials;
    std::vector<std::string> names;
    for (const auto& material : contents.variants.back().prepared.materials) {
        const ResolvedMaterial& source = *material->source;
        if (!contents.materials.contains(MaterialId(source))) continue;
        materials.push_back(material.get());
        names.push_back(source.location.key.empty() ? get_display_name(source.name) : source.location.key);
    }
    if (materials.empty()) return draw_paragraph("This scene has no editable materials.");
    material_index_ = std::min(material_index_, static_cast<int>(materials.size()) - 1);
    if (contents.is_standalone_material) {
        Shape shape = document_.get_shape();
        if (edit_property("mesh", [&] { return draw_combo("##value", shape); })) document_.set_shape(shape);
    } else {
        ImGui::SetNextItemWidth(-FLT_MIN);
        draw_combo("##material", names, material_index_);
    }
    const render::PreparedMaterial& material = *materials[material_index_];
    if (material.source->effect) {
        draw_heading(get_display_name(material.source->effect->file));
        for (const render::Parameter& parameter : material.parameters) show_parameter(*material.source, parameter);
        if (material.parameters.empty()) draw_paragraph("Its shaders declare no parameters.");
    } else {
        show_standard_parameters(material);
    }
    if (!document_.can_save(MaterialId(*material.source)))
        draw_paragraph("This material has no file of its own, so changes to it are not saved.");
}

void SettingsPanel::show_lights() {
    std::vector<Light>& lights = document_.lighting.lights;
    if (lights.empty()) return draw_paragraph("This scene has no lights. Add a [[light]] to its file.");
    ui_state_.selected_light = std::min(ui_state_.selected_light, static_cast<int>(lights.size()) - 1);
    std::vector<std::string> names;
    names.reserve(lights.size());
    for (const Light& light : lights)
        names.push_back(std::format("Light {} of {}, {}", names.size() + 1, lights.size(), to_string(light.type)));
    ImGui::SetNextItemWidth(-FLT_MIN);
    draw_combo("##light", names, ui_state_.selected_light);
    show_light(lights[ui_state_.selected_light]);
    draw_heading("Controls");
    edit_bool_property("orbit", ui_state_.is_light_orbiting, "Orbit the light around the scene (C)");
    edit_bool_property("gizmos", ui_state_.shows_gizmos, "Show the light gizmos (M)");
    draw_paragraph("Drag its gizmo, or use the arrow keys and Page Up and Down.");
}

void SettingsPanel::show_scene() {
    Lighting& lighting = document_.lighting;
    edit_color_property("ambient", lighting.ambient);
    if (document_.get_contents()->variants[0].loaded.environment) {
        edit_number_property("environment", {&lighting.environment_intensity, 1}, 0, unbounded);
    } else {
        edit_color_property("background", lighting.background);
    }
    edit_number_property("exposure", {&lighting.exposure, 1}, 1e-4F, unbounded);

    draw_heading("Camera");
    if (!document_.camera.ortho)
        edit_property("fov", [&] { return edit_slider(document_.camera.fov, 5, 120, "%.0f°"); });
    begin_property_row("");
    if (ImGui::Button("Reset the view", {-FLT_MIN, 0})) document_.reset_camera();
    if (document_.is_scene()) {
        begin_property_row("");
        if (ImGui::Button("Keep this view", {-FLT_MIN, 0})) document_.mark_camera_for_save();
        show_tooltip("The next save writes it into the scene file");
    }

    draw_heading("Rendering");
    render::FrameOptions& frame = ui_state_.frame;
    edit_property("show", [&] { return draw_combo("##value", frame.show); });
    edit_property("passes", [&] { return draw_combo("##value", frame.passes); });
    if (bool is_multisampled = frame.samples > 1;
        edit_property("antialiasing", [&] { return ImGui::Checkbox("##value", &is_multisampled); }))
        frame.samples = is_multisampled ? 4 : 1;
    edit_number_property("time", {&frame.time, 1});
    edit_bool_property("playing", ui_state_.is_playing, "Advance shader time (T)");
    if (!document_.get_contents()->variants[0].loaded.layer_file) return;

    draw_heading("City");
    edit_property("far", [&] { return draw_combo("##value", document_.city_options.far); });
    edit_property("error", [&] {
        return edit_slider(document_.city_options.error, 0.25F, 16, "%.2f pixels",
                           ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp);
    });
    edit_bool_property("levels", document_.city_options.show_levels, "Color-code the quadtree levels");
}

void SettingsPanel::show() {
    if (!std::exchange(has_shown_, true) && document_.get_contents()->materials.empty()) tab_ = 2;
    draw_tab_bar(std::array{"Material", "Lights", "Scene"}, tab_);
    ImGui::Dummy({0, em(0.2F)});
    tab_ == 0 ? show_materials() : tab_ == 1 ? show_lights() : show_scene();
    if (tab_ > 0 && !document_.is_scene()) {
        ImGui::Dummy({0, em(0.3F)});
        draw_paragraph("With no scene file open, these settings are not saved.");
    }
}

}  // namespace relief::viewer

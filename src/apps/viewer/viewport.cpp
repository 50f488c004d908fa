#include "apps/viewer/viewport.hpp"

#include <algorithm>
#include <format>

#include <GLFW/glfw3.h>
#include <glm/trigonometric.hpp>

#include "apps/viewer/camera_controls.hpp"
#include "apps/viewer/scene_edits.hpp"
#include "apps/viewer/ui_renderer.hpp"
#include "city/runtime/city_layer.hpp"

namespace relief::viewer {
namespace {

constexpr ImU32 outline_color = IM_COL32(0, 0, 0, 170);

/// With more lights than this, gizmos would hide the scene, so only the selected light has one.
constexpr std::size_t max_gizmo_count = 64;

float get_key_axis(int plus, int minus) {
    return (ImGui::IsKeyDown(plus) ? 1.0F : 0.0F) - (ImGui::IsKeyDown(minus) ? 1.0F : 0.0F);
}

void draw_ring(glm::vec2 center, float radius, ImU32 color) {
    ImGui::GetWindowDrawList()->AddCircle(to_imgui(center), radius, outline_color, 0, em(0.25F));
    ImGui::GetWindowDrawList()->AddCircle(to_imgui(center), radius, color, 0, em(0.12F));
}

void draw_light_icon(glm::vec2 center, float size, const Light& light) {
    const glm::vec3 hue = light.color / std::max({light.color.r, light.color.g, light.color.b, 1e-6F});
    const ImU32 color =
        ImGui::GetColorU32({srgb_from_linear(hue.r), srgb_from_linear(hue.g), srgb_from_linear(hue.b), 1});
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    draw_list.AddCircleFilled(to_imgui(center), 0.85F * size, outline_color);
    draw_list.AddCircleFilled(to_imgui(center), (light.type == LightType::directional ? 0.25F : 0.45F) * size, color);
    for (int i = 0; i < 8 && light.type == LightType::directional; ++i) {
        const glm::vec2 direction(std::cos(glm::radians(45.0F * i)), std::sin(glm::radians(45.0F * i)));
        draw_list.AddLine(to_imgui(center - 0.5F + direction * 0.4F * size),
                          to_imgui(center - 0.5F + direction * 0.65F * size), color, em(0.08F));
    }
}

}  // namespace

Light* Viewport::get_selected_light() {
    std::vector<Light>& lights = document_.lighting.lights;
    return ui_state_.selected_light < std::ssize(lights) ? &lights[ui_state_.selected_light] : nullptr;
}

/// Points outside the frustum are clamped to the viewport's border.
glm::vec2 Viewport::project_to_screen(glm::vec3 point) const {
    const render::View view(document_.camera, rect_.size());
    const glm::vec4 clip = view.get_clip_from_world() * glm::vec4(point - view.origin, 1);
    const glm::vec2 ndc_limit = glm::max(1.0F - 2 * em(1.4F) / rect_.size(), 0.1F);
    const float divisor = std::max({clip.w, std::abs(clip.x) / ndc_limit.x, std::abs(clip.y) / ndc_limit.y, 1e-9F});
    return rect_.interpolate(0.5F + 0.5F * glm::vec2(clip.x, -clip.y) / divisor);
}

std::optional<int> Viewport::pick_light(glm::vec2 mouse) const {
    const std::vector<Light>& lights = document_.lighting.lights;
    for (int i = 0; ui_state_.shows_gizmos && i < std::ssize(lights); ++i) {
        if (lights.size() > max_gizmo_count && i != ui_state_.selected_light) continue;
        if (glm::distance(mouse, project_to_screen(get_gizmo_position(lights[i], document_.camera))) < em(1)) return i;
    }
    return std::nullopt;
}

bool Viewport::is_on_divider(glm::vec2 mouse) const {
    return viewport_renderer_.get_images().size() > 1 &&
           std::abs(mouse.x - rect_.interpolate({ui_state_.divider, 0}).x) < em(0.8F);
}

void Viewport::apply_drag(glm::vec2 pixels) {
    Camera& camera = document_.camera;
    const glm::vec2 fraction = pixels / rect_.size().y;
    if (drag_target_ == DragTarget::divider) {
        ui_state_.divider = std::clamp((ImGui::GetMousePos().x - rect_.min.x) / rect_.size().x, 0.0F, 1.0F);
    } else if (Light* light = get_selected_light(); drag_target_ == DragTarget::light && light != nullptr) {
        Camera light_plane_camera = camera;
        const glm::vec3 forward = glm::normalize(camera.look_at - camera.position);
        const float distance = std::abs(glm::dot(get_gizmo_position(*light, camera) - camera.position, forward));
        light_plane_camera.look_at = camera.position + forward * std::max(distance, camera.near);
        pan(light_plane_camera, -fraction);
        move_light(*light, camera, light_plane_camera.position - camera.position);
    } else if (ImGui::IsMouseDown(ImGuiMouseButton_Middle) ||
               (ImGui::IsMouseDown(ImGuiMouseButton_Left) && ImGui::GetIO().KeyShift)) {
        pan(camera, fraction);
    } else if (ImGui::IsMouseDown(ImGuiMouseButton_Right)) {
        look_around(camera, glm::vec2(-fraction.x, fraction.y) * 1.5F);
    } else {
        orbit(camera, glm::vec2(-fraction.x, fraction.y) * 4.0F);
    }
}

void Viewport::handle_mouse() {
    const ImGuiIO& io = ImGui::GetIO();
    const glm::vec2 mouse = to_glm(io.MousePos);
    ImGui::InvisibleButton(
        "viewport", to_imgui(rect_.size()),
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
    ImGui::SetItemAllowOverlap();
    const bool is_hovered = ImGui::IsItemHovered();
    if (ImGui::IsItemActivated()) {
        const std::optional<int> light = pick_light(mouse);
        drag_target_ = !io.MouseDown[ImGuiMouseButton_Left] ? DragTarget::camera
                       : light                              ? DragTarget::light
                       : is_on_divider(mouse)               ? DragTarget::divider
                                                            : DragTarget::camera;
        if (drag_target_ == DragTarget::light) ui_state_.selected_light = *light;
        has_dragged_ = false;
    } else if (ImGui::IsItemActive() && to_glm(io.MouseDelta) != glm::vec2(0)) {
        // A drag threshold, so that slight motion during a click does not count as a drag.
        has_dragged_ = has_dragged_ || !io.MouseDown[ImGuiMouseButton_Left] ||
                       ImGui::IsMouseDragging(ImGuiMouseButton_Left, em(0.2F));
        if (has_dragged_) apply_drag(to_glm(io.MouseDelta));
    } else if (ImGui::IsItemDeactivated() && !has_dragged_ && drag_target_ == DragTarget::camera &&
               ui_state_.is_inspecting && ImGui::IsMouseReleased(ImGuiMouseButton_Left)) {
        ui_state_.inspected_pixel = mouse - rect_.min;
    }
    if (!is_hovered) return;
    if (io.MouseWheel != 0) zoom(document_.camera, std::pow(0.87F, io.MouseWheel));
    if (is_on_divider(mouse)) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    if (pick_light(mouse)) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
}

void Viewport::handle_keys(float delta_seconds) {
    const ImGuiIO& io = ImGui::GetIO();
    Light* light = get_selected_light();
    if (light != nullptr && ui_state_.is_light_orbiting)
        orbit_light(*light, document_.get_bounds().center(), 0.9F * delta_seconds);
    if (io.WantTextInput || io.KeyCtrl || io.KeyAlt || io.KeySuper) return;
    const float step = delta_seconds * (io.KeyShift ? 4 : 1);
    const glm::vec3 camera_input(get_key_axis(GLFW_KEY_D, GLFW_KEY_A), get_key_axis(GLFW_KEY_E, GLFW_KEY_Q),
                                 get_key_axis(GLFW_KEY_W, GLFW_KEY_S));
    if (camera_input != glm::vec3(0)) fly(document_.camera, 0.8F * step * camera_input);
    const glm::vec3 light_input(get_key_axis(GLFW_KEY_RIGHT, GLFW_KEY_LEFT),
                                get_key_axis(GLFW_KEY_PAGE_UP, GLFW_KEY_PAGE_DOWN),
                                get_key_axis(GLFW_KEY_DOWN, GLFW_KEY_UP));
    if (light != nullptr && light_input != glm::vec3(0))
        move_light(*light, document_.camera, 0.5F * step * get_view_height(document_.camera) * light_input);
}

void Viewport::show_images() const {
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    const std::span<const ViewportRenderer::VariantImage> images = viewport_renderer_.get_images();
    const float split_fraction =
        images.size() > 1 ? std::round(ui_state_.divider * rect_.size().x) / rect_.size().x : 1;
    for (std::size_t side = 0; side < images.size(); ++side) {
        const glm::vec2 uv_min(side == 0 ? 0 : split_fraction, 0);
        const glm::vec2 uv_max(side == 0 ? split_fraction : 1, 1);
        draw_list.AddImage(to_texture_id(images[side].image), to_imgui(rect_.interpolate(uv_min)),
                           to_imgui(rect_.interpolate(uv_max)), to_imgui(uv_min), to_imgui(uv_max));
    }
}

void Viewport::show_light_gizmos() const {
    const std::vector<Light>& lights = document_.lighting.lights;
    const Camera& camera = document_.camera;
    for (int i = 0; i < std::ssize(lights); ++i) {
        const bool is_selected = i == ui_state_.selected_light;
        if (lights.size() > max_gizmo_count && !is_selected) continue;
        const glm::vec3 position = get_gizmo_position(lights[i], camera);
        const glm::vec2 center = project_to_screen(position);
        if (lights[i].type != LightType::point) {
            const glm::vec2 tip = project_to_screen(position + lights[i].direction * 0.08F * get_view_height(camera));
            ImGui::GetWindowDrawList()->AddLine(to_imgui(center), to_imgui(tip),
                                                is_selected ? palette::accent : palette::muted, em(0.1F));
        }
        draw_light_icon(center, em(is_selected ? 1 : 0.7F), lights[i]);
        if (is_selected) draw_ring(center, em(0.9F), palette::accent);
    }
}

void Viewport::show_split() {
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    const glm::vec2 top = rect_.interpolate({ui_state_.divider, 0});
    const glm::vec2 center = rect_.interpolate({ui_state_.divider, 0.5F});
    draw_list.AddRectFilled(to_imgui(top - glm::vec2(em(0.06F), 0)), {top.x + em(0.06F), rect_.max.y}, palette::text);
    draw_list.AddCircleFilled(to_imgui(center), em(0.9F), palette::text);
    std::array<Method, 2> methods = *document_.get_split();
    for (int side = 0; side < 2; ++side) {
        const float sign = side == 0 ? -1 : 1;
        draw_list.AddTriangleFilled(to_imgui(center + sign * glm::vec2(em(0.6F), 0)),
                                    to_imgui(center + sign * glm::vec2(em(0.2F), em(0.3F))),
                                    to_imgui(center + sign * glm::vec2(em(0.2F), -em(0.3F))), palette::panel);
        const float width = em(7);
        const float inner =
            std::max(std::min(top.x, rect_.max.x - width - em(1)), rect_.min.x + width + em(1)) + sign * em(0.6F);
        ImGui::SetCursorScreenPos({side == 0 ? inner - width : inner, top.y + em(0.7F)});
        ImGui::SetNextItemWidth(width);
        ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.6F), em(0.5F)});
        if (draw_combo(side == 0 ? "##left" : "##right", methods[side])) document_.set_split(methods);
        ImGui::PopStyleVar();
        draw_badge(format_duration(viewport_renderer_.get_images()[side].milliseconds), {inner, top.y + em(2.7F)},
                   {1 - side, 0});
    }
}

void Viewport::show(const Rect& rect, float delta_seconds) {
    rect_ = rect;
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    begin_fixed_window(
        "viewport", rect,
        ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
    ImGui::PopStyleVar();
    const Camera before = document_.camera;
    handle_mouse();
    handle_keys(delta_seconds);
    if (!is_same_view(before, document_.camera)) fit_clip_planes(document_.camera, document_.get_bounds());

    show_images();
    if (ui_state_.shows_gizmos) show_light_gizmos();
    if (viewport_renderer_.get_images().size() > 1 && document_.get_split()) show_split();
    if (ui_state_.is_inspecting && ui_state_.inspected_pixel)
        draw_ring(rect.min + glm::vec2(*ui_state_.inspected_pixel) + 0.5F, em(0.45F), palette::text);
    if (!viewport_renderer_.get_images().empty() && viewport_renderer_.get_images().back().nans.count > 0) {
        draw_badge(std::format("NaN or infinite pixels: {}", viewport_renderer_.get_images().back().nans.count),
                   {rect.min.x + em(0.7F), rect.max.y - em(0.7F)}, {0, 1}, palette::not_a_number);
    }
    if (const auto city = render::find_city_layer(document_.get_contents()->variants[0].prepared);
        city && !city->get_attribution().empty()) {
        draw_badge(city->get_attribution(), rect.max - em(0.7F), {1, 1}, palette::muted);
    }
    ImGui::End();
}

}  // namespace relief::viewer

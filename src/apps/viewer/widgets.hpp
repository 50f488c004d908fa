// Widgets shared by the panels. Text is drawn verbatim, never parsed as a format string or an ImGui label.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include <glm/vec3.hpp>

#include "apps/inspect/property_list.hpp"
#include "apps/viewer/theme.hpp"

namespace relief::viewer {

struct Rect {
    glm::vec2 min{0};
    glm::vec2 max{0};
    [[nodiscard]] glm::vec2 size() const { return max - min; }
    [[nodiscard]] glm::vec2 interpolate(glm::vec2 fraction) const { return glm::round(glm::mix(min, max, fraction)); }
};

/// Begins a window that fills `rect` and stays behind all overlays. End it with ImGui::End().
void begin_fixed_window(const char* id, const Rect& rect, ImGuiWindowFlags flags = 0);
/// Begins a floating window whose height fits its contents, with its normalized point `pivot` at `position`.
void begin_overlay(const char* id, glm::vec2 position, glm::vec2 pivot, float width, ImGuiWindowFlags flags = 0);

void draw_text(std::string_view text, ImU32 color = palette::text, Font face = Font::regular);
void draw_paragraph(std::string_view text, ImU32 color = palette::muted);
void draw_centered_text(std::string_view text, ImU32 color = palette::text, Font face = Font::regular);
void draw_right_aligned_text(std::string_view text, ImU32 color = palette::text);
void draw_heading(std::string_view text);
/// Shows a tooltip while the previous item is hovered.
void show_tooltip(std::string_view text);
/// Draws text on a dark background, for use over the viewport.
void draw_badge(std::string_view text, glm::vec2 position, glm::vec2 pivot, ImU32 color = palette::text);

/// Draws `name` in the label column, and makes the next widget fill the rest of the line.
void begin_property_row(std::string_view name, bool is_changed = false);
void draw_properties(const inspect::PropertyList& properties);

/// Draws a button that is highlighted while `is_on`. Returns true when it is clicked.
bool draw_toggle_button(const char* label, bool is_on, float width = 0);
/// Draws a row of equal-width buttons with `selected` highlighted. Returns whether `selected` changed.
bool draw_tab_bar(std::span<const char* const> labels, int& selected);
bool draw_list_item(std::string_view text, bool is_selected);
bool draw_combo(const char* id, std::span<const std::string> names, int& selected);

template <typename Enum>
bool draw_combo(const char* id, Enum& value) {
    int selected = static_cast<int>(value);
    if (!draw_combo(id, get_enum_names<Enum>(), selected)) return false;
    value = static_cast<Enum>(selected);
    return true;
}

/// Edits `numbers` by dragging, at a speed proportional to their magnitude, or by typing. Unbounded if `min` == `max`.
bool drag_numbers(const char* id, std::span<float> numbers, float min = 0, float max = 0);
/// Edits a linear color of 3 or 4 components, which it displays as sRGB.
bool edit_color(const char* id, std::span<float> linear);

std::string format_duration(double time_ms);
/// Returns the file name of `path`, prefixed with its directory's name if it is a baked material.toml.
std::string get_display_name(const std::filesystem::path& path);

}  // namespace relief::viewer

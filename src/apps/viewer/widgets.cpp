#include "apps/viewer/widgets.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "material/names.hpp"
#include "relief/image.hpp"

namespace relief::viewer {
namespace {

constexpr ImGuiWindowFlags undecorated_flags = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                                               ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoCollapse |
                                               ImGuiWindowFlags_NoNav;

glm::vec2 measure_text(std::string_view text, Font face = Font::regular) {
    return to_glm(
        get_font(face)->CalcTextSizeA(get_font(face)->FontSize, FLT_MAX, 0, text.data(), text.data() + text.size()));
}

float get_label_width() {
    return std::round(0.36F * ImGui::GetWindowContentRegionMax().x);
}

}  // namespace

void begin_fixed_window(const char* id, const Rect& rect, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos(to_imgui(rect.min));
    ImGui::SetNextWindowSize(to_imgui(glm::max(rect.size(), 1.0F)));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
    ImGui::Begin(id, nullptr, undecorated_flags | ImGuiWindowFlags_NoBringToFrontOnFocus | flags);
    ImGui::PopStyleVar();
}

void begin_overlay(const char* id, glm::vec2 position, glm::vec2 pivot, float width, ImGuiWindowFlags flags) {
    ImGui::SetNextWindowPos(to_imgui(position), ImGuiCond_Always, to_imgui(pivot));
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, ImGui::GetIO().DisplaySize.y - em(2)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, em(0.6F));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(1.25F), em(1)});
    ImGui::Begin(id, nullptr, undecorated_flags | ImGuiWindowFlags_AlwaysAutoResize | flags);
    ImGui::PopStyleVar(3);
}

void draw_text(std::string_view text, ImU32 color, Font face) {
    request_glyphs(text);
    ImGui::PushFont(get_font(face));
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::TextUnformatted(text.data(), text.data() + text.size());
    ImGui::PopStyleColor();
    ImGui::PopFont();
}

void draw_paragraph(std::string_view text, ImU32 color) {
    ImGui::PushTextWrapPos();
    draw_text(text, color);
    ImGui::PopTextWrapPos();
}

void draw_centered_text(std::string_view text, ImU32 color, Font face) {
    ImGui::SetCursorPosX(std::round((ImGui::GetWindowWidth() - measure_text(text, face).x) / 2));
    draw_text(text, color, face);
}

void draw_right_aligned_text(std::string_view text, ImU32 color) {
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() +
                         std::max(ImGui::GetContentRegionAvail().x - measure_text(text).x, 0.0F));
    draw_text(text, color);
}

void draw_heading(std::string_view text) {
    ImGui::Dummy({0, em(0.3F)});
    draw_text(text, palette::text, Font::bold);
}

void show_tooltip(std::string_view text) {
    if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsItemActive()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(em(24));
    draw_text(text);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

void draw_badge(std::string_view text, glm::vec2 position, glm::vec2 pivot, ImU32 color) {
    request_glyphs(text);
    const glm::vec2 margin(em(0.6F), em(0.3F));
    const glm::vec2 size = measure_text(text) + 2.0F * margin;
    const glm::vec2 corner = glm::round(position - pivot * size);
    ImDrawList& draw_list = *ImGui::GetWindowDrawList();
    draw_list.AddRectFilled(to_imgui(corner), to_imgui(corner + size), palette::badge_background, em(0.35F));
    draw_list.AddText(to_imgui(corner + margin), color, text.data(), text.data() + text.size());
}

void begin_property_row(std::string_view name, bool is_changed) {
    const glm::vec2 start = to_glm(ImGui::GetCursorScreenPos());
    ImGui::PushClipRect(to_imgui(start), {ImGui::GetWindowPos().x + get_label_width() - em(0.3F), start.y + em(2)},
                        true);
    ImGui::AlignTextToFramePadding();
    draw_text(name, is_changed ? palette::accent : palette::muted);
    ImGui::PopClipRect();
    ImGui::SameLine(get_label_width());
    ImGui::SetNextItemWidth(-FLT_MIN);
}

void draw_properties(const inspect::PropertyList& properties) {
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.5F), em(0.2F)});
    for (const inspect::Property& property : properties) {
        draw_text(property.name, palette::muted);
        ImGui::SameLine(std::max(get_label_width(), ImGui::GetItemRectMax().x - ImGui::GetWindowPos().x + em(0.5F)));
        draw_paragraph(inspect::format_value(property.value),
                       inspect::is_finite(property.value) ? palette::text : palette::not_a_number);
    }
    ImGui::PopStyleVar();
}

bool draw_toggle_button(const char* label, bool is_on, float width) {
    ImGui::PushStyleColor(ImGuiCol_Button, is_on ? palette::selected : palette::field);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, is_on ? palette::selected : palette::hovered);
    const bool clicked = ImGui::Button(label, {width, 0});
    ImGui::PopStyleColor(2);
    return clicked;
}

bool draw_tab_bar(std::span<const char* const> labels, int& selected) {
    const float gap = em(0.2F);
    const float width = std::floor((ImGui::GetContentRegionAvail().x + gap) / labels.size()) - gap;
    const int previous = selected;
    for (int i = 0; i < std::ssize(labels); ++i) {
        if (i > 0) ImGui::SameLine(0, gap);
        if (draw_toggle_button(labels[i], i == previous, width)) selected = i;
    }
    return selected != previous;
}

bool draw_list_item(std::string_view text, bool is_selected) {
    const ImVec2 start = ImGui::GetCursorScreenPos();
    ImGui::PushID(static_cast<int>(ImGui::GetCursorPosY()));
    const bool clicked = ImGui::Selectable("", is_selected);
    request_glyphs(text);
    ImGui::PopID();
    ImGui::GetWindowDrawList()->AddText(start, palette::text, text.data(), text.data() + text.size());
    return clicked;
}

bool draw_combo(const char* id, std::span<const std::string> names, int& selected) {
    const int previous = selected;
    const bool is_valid_index = selected >= 0 && selected < std::ssize(names);
    if (is_valid_index) request_glyphs(names[selected]);
    if (!ImGui::BeginCombo(id, is_valid_index ? names[selected].c_str() : "", ImGuiComboFlags_HeightLarge))
        return false;
    for (int i = 0; i < std::ssize(names); ++i) {
        if (draw_list_item(names[i], i == previous)) selected = i;
    }
    ImGui::EndCombo();
    return selected != previous;
}

bool drag_numbers(const char* id, std::span<float> numbers, float min, float max) {
    float max_magnitude = 0;
    for (const float number : numbers) max_magnitude = std::max(max_magnitude, std::abs(number));
    const float drag_speed = std::max(max_magnitude, 0.1F) / em(10);
    return ImGui::DragScalarN(id, ImGuiDataType_Float, numbers.data(), static_cast<int>(numbers.size()), drag_speed,
                              &min, &max, numbers.size() > 1 ? "%.4g" : "%.5g",
                              ImGuiSliderFlags_AlwaysClamp | ImGuiSliderFlags_NoRoundToFormat);
}

bool edit_color(const char* id, std::span<float> linear) {
    // The picker is limited to [0, 1], so an HDR color is divided by its largest component and scaled back afterwards.
    const float brightness = std::max({linear[0], linear[1], linear[2], 1.0F});
    float srgb[4] = {0, 0, 0, linear.size() > 3 ? linear[3] : 1};
    for (int i = 0; i < 3; ++i) srgb[i] = srgb_from_linear(linear[i] / brightness);
    const ImGuiColorEditFlags flags = ImGuiColorEditFlags_DisplayHex | ImGuiColorEditFlags_NoOptions |
                                      (linear.size() > 3 ? ImGuiColorEditFlags_AlphaBar : ImGuiColorEditFlags_NoAlpha);
    if (!ImGui::ColorEdit4(id, srgb, flags)) return false;
    for (std::size_t i = 0; i < linear.size(); ++i)
        linear[i] = i < 3 ? linear_from_srgb(srgb[i]) * brightness : srgb[i];
    return true;
}

std::string get_display_name(const std::filesystem::path& path) {
    const std::filesystem::path trimmed_path = path.has_filename() ? path : path.parent_path();
    if (trimmed_path.filename() == material_file_name)
        return (trimmed_path.parent_path().filename() / trimmed_path.filename()).string();
    return trimmed_path.filename().string();
}

std::string format_duration(double time_ms) {
    return std::format("{:.{}f} ms", time_ms, time_ms < 1 ? 3 : time_ms < 10 ? 2 : time_ms < 100 ? 1 : 0);
}

}  // namespace relief::viewer

// The viewer's colors, fonts and spacing. The grays are neutral, so they do not bias a material's perceived color.
#pragma once

#include <string_view>

#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <imgui.h>

namespace relief::viewer {

namespace palette {
inline constexpr ImU32 backdrop = IM_COL32(24, 25, 27, 255);
inline constexpr ImU32 panel = IM_COL32(33, 34, 37, 255);
inline constexpr ImU32 field = IM_COL32(48, 50, 54, 255);
inline constexpr ImU32 hovered = IM_COL32(62, 64, 70, 255);
inline constexpr ImU32 text = IM_COL32(232, 232, 230, 255);
inline constexpr ImU32 muted = IM_COL32(156, 158, 163, 255);
inline constexpr ImU32 accent = IM_COL32(240, 178, 90, 255);
inline constexpr ImU32 selected = IM_COL32(104, 82, 50, 255);
inline constexpr ImU32 error = IM_COL32(255, 128, 116, 255);
inline constexpr ImU32 not_a_number = IM_COL32(255, 96, 255, 255);
inline constexpr ImU32 badge_background = IM_COL32(20, 21, 23, 215);
}  // namespace palette

enum class Font { regular, bold, title };

/// Sets the ImGui style and builds the font atlas for the display's content `scale`.
void apply_theme(float scale);

/// Records the code points of `utf8` that the fonts lack. The next apply_theme() loads them from system fonts.
void request_glyphs(std::string_view utf8);
bool has_pending_glyphs();

ImFont* get_font(Font face);

/// Converts `length` from ems (multiples of the font size) to whole pixels.
inline float em(float length) {
    return glm::round(length * get_font(Font::regular)->FontSize);
}

inline ImVec2 to_imgui(glm::vec2 point) {
    return {point.x, point.y};
}

inline glm::vec2 to_glm(ImVec2 point) {
    return {point.x, point.y};
}

}  // namespace relief::viewer

// Finds system fallback fonts for glyphs that the built-in font lacks.
#pragma once

#include <set>
#include <string>
#include <vector>

#include <imgui.h>

namespace relief::viewer {

struct SystemFont {
    std::string bytes;
    int index = 0;                ///< face index within a font collection
    std::vector<ImWchar> ranges;  ///< ImGui glyph ranges: inclusive pairs, zero-terminated
};

/// Returns only the fonts needed to cover `codepoints`, in the locale's order of preference. Skips code points that no
/// font covers.
std::vector<SystemFont> find_system_fonts(std::set<ImWchar> codepoints);

}  // namespace relief::viewer

#include "apps/viewer/theme.hpp"

#include <initializer_list>

#include <imgui_internal.h>

#include "apps/viewer/system_fonts.hpp"
#include "base/embedded.hpp"

namespace relief {
const EmbeddedFiles& viewer_fonts();
}

namespace relief::viewer {
namespace {

// Latin, Greek and Cyrillic; punctuation; arrows; the minus and root signs.
constexpr ImWchar builtin_glyph_ranges[] = {0x20,   0x17f,  0x370,  0x3ce,  0x400,  0x45f,  0x1ea0, 0x1ef9,
                                            0x2010, 0x203a, 0x2190, 0x2193, 0x2212, 0x221a, 0};

/// Code points that need a fallback font. Global, like the ImGui context.
struct FallbackGlyphs {
    std::set<ImWchar> requested;
    std::size_t processed_count = 0;
};

FallbackGlyphs& get_fallback_glyphs() {
    static FallbackGlyphs glyphs;
    return glyphs;
}

void add_font(std::string_view file, float size, const std::vector<SystemFont>& fallback_fonts = {}) {
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.OversampleH = 2;
    config.RasterizerMultiply = 1.15F;
    const auto add_font_data = [&](std::string_view bytes, const ImWchar* ranges) {
        ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()),
                                                   glm::round(size), &config, ranges);
    };
    add_font_data(viewer_fonts().at(file), builtin_glyph_ranges);
    config.MergeMode = true;
    for (const SystemFont& fallback_font : fallback_fonts) {
        config.FontNo = fallback_font.index;
        add_font_data(fallback_font.bytes, fallback_font.ranges.data());
    }
}

void set_colors(ImGuiStyle& style) {
    const auto set_color = [&](ImU32 color, std::initializer_list<ImGuiCol> slots) {
        for (const ImGuiCol slot : slots) style.Colors[slot] = ImGui::ColorConvertU32ToFloat4(color);
    };
    set_color(palette::text, {ImGuiCol_Text});
    set_color(palette::muted, {ImGuiCol_TextDisabled, ImGuiCol_ScrollbarGrabActive});
    set_color(palette::panel, {ImGuiCol_WindowBg, ImGuiCol_PopupBg});
    set_color(palette::field,
              {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Border, ImGuiCol_Separator, ImGuiCol_TableBorderLight});
    set_color(palette::hovered, {ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
                                 ImGuiCol_HeaderHovered, ImGuiCol_ScrollbarGrab, ImGuiCol_ScrollbarGrabHovered});
    set_color(palette::selected,
              {ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive, ImGuiCol_TextSelectedBg});
    set_color(palette::accent, {ImGuiCol_CheckMark, ImGuiCol_PlotHistogram, ImGuiCol_NavHighlight});
    set_color(IM_COL32(150, 114, 62, 255), {ImGuiCol_SliderGrab, ImGuiCol_SliderGrabActive});
    set_color(0, {ImGuiCol_ScrollbarBg, ImGuiCol_ChildBg, ImGuiCol_TableHeaderBg});
}

}  // namespace

void apply_theme(float scale) {
    ImGuiStyle style;
    style.WindowPadding = {14, 12};
    style.FramePadding = {9, 5};
    style.ItemSpacing = {8, 6};
    style.CellPadding = {4, 2};
    style.IndentSpacing = 14;
    style.ScrollbarSize = 10;
    style.GrabMinSize = 8;
    style.WindowBorderSize = 0;
    style.FrameRounding = style.GrabRounding = style.ScrollbarRounding = 5;
    style.PopupRounding = style.ChildRounding = 8;
    style.ScaleAllSizes(scale);
    set_colors(style);
    ImGui::GetStyle() = style;

    const std::vector<SystemFont> fallback_fonts = find_system_fonts(get_fallback_glyphs().requested);
    get_fallback_glyphs().processed_count = get_fallback_glyphs().requested.size();
    ImGui::GetIO().Fonts->Clear();
    add_font("Inter-Regular.otf", 16 * scale, fallback_fonts);
    add_font("Inter-SemiBold.otf", 16 * scale, fallback_fonts);
    add_font("Inter-SemiBold.otf", 28 * scale);
    ImGui::GetIO().Fonts->Build();  // must run before `fallback_fonts`, which owns the data, is destroyed
}

void request_glyphs(std::string_view utf8) {
    while (!utf8.empty()) {
        unsigned code = 0;
        const int bytes = ImTextCharFromUtf8(&code, utf8.data(), utf8.data() + utf8.size());
        utf8.remove_prefix(std::max(bytes, 1));
        const auto codepoint = static_cast<ImWchar>(code);
        if (codepoint > '~' && get_font(Font::regular)->FindGlyphNoFallback(codepoint) == nullptr) {
            get_fallback_glyphs().requested.insert(codepoint);
        }
    }
}

bool has_pending_glyphs() {
    return get_fallback_glyphs().requested.size() > get_fallback_glyphs().processed_count;
}

ImFont* get_font(Font face) {
    return ImGui::GetIO().Fonts->Fonts[static_cast<int>(face)];
}

}  // namespace relief::viewer

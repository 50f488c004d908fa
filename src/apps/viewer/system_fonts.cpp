#include "apps/viewer/system_fonts.hpp"

#include <memory>
#include <optional>
#include <span>

#include <fontconfig/fontconfig.h>

#include "base/files.hpp"
#include "relief/error.hpp"

namespace relief::viewer {
namespace {

template <typename T>
std::unique_ptr<T, void (*)(T*)> make_owner(T* object, void (*destroy)(T*)) {
    return {object, destroy};
}

/// ImGui rasterizes only TrueType and CFF outlines, and one unsupported font would fail the whole atlas build.
bool can_rasterize(SystemFont& font) {
    ImFontConfig config;
    config.FontDataOwnedByAtlas = false;
    config.FontNo = font.index;
    ImFontAtlas atlas;
    const bool is_collection = font.bytes.starts_with("ttcf");
    const bool is_single = font.bytes.starts_with(std::string_view("\0\1\0\0", 4)) || font.bytes.starts_with("OTTO");
    if (!is_collection && !is_single) return false;
    atlas.AddFontFromMemoryTTF(font.bytes.data(), static_cast<int>(font.bytes.size()), 16, &config, font.ranges.data());
    return atlas.Build();
}

/// Loads `candidate` if it covers any of `codepoints`, and removes the covered ones from the set.
std::optional<SystemFont> load_covering_font(const FcPattern* candidate, std::set<ImWchar>& codepoints) {
    FcCharSet* charset = nullptr;
    FcChar8* file = nullptr;
    SystemFont font;
    if (FcPatternGetCharSet(candidate, FC_CHARSET, 0, &charset) != FcResultMatch ||
        FcPatternGetString(candidate, FC_FILE, 0, &file) != FcResultMatch) {
        return std::nullopt;
    }
    for (const ImWchar codepoint : codepoints) {
        if (FcCharSetHasChar(charset, codepoint) != FcFalse) font.ranges.insert(font.ranges.end(), 2, codepoint);
    }
    if (font.ranges.empty()) return std::nullopt;
    font.ranges.push_back(0);
    FcPatternGetInteger(candidate, FC_INDEX, 0, &font.index);
    font.index &= 0xffff;  // the high bits select a named instance of a variable font
    try {
        font.bytes = read_file(reinterpret_cast<const char*>(file));
    } catch (const Error&) {
        return std::nullopt;
    }
    if (!can_rasterize(font)) return std::nullopt;
    for (const ImWchar codepoint : font.ranges) codepoints.erase(codepoint);
    return font;
}

}  // namespace

std::vector<SystemFont> find_system_fonts(std::set<ImWchar> codepoints) {
    if (codepoints.empty()) return {};
    const auto config = make_owner(FcInitLoadConfigAndFonts(), FcConfigDestroy);
    const auto pattern = make_owner(FcNameParse(reinterpret_cast<const FcChar8*>("sans\\-serif")), FcPatternDestroy);
    FcConfigSubstitute(config.get(), pattern.get(), FcMatchPattern);
    FcDefaultSubstitute(pattern.get());
    FcResult result = FcResultMatch;
    const auto candidates =
        make_owner(FcFontSort(config.get(), pattern.get(), FcFalse, nullptr, &result), FcFontSetDestroy);
    if (!candidates) return {};
    std::vector<SystemFont> fonts;
    for (const FcPattern* candidate : std::span(candidates->fonts, candidates->nfont)) {
        if (std::optional<SystemFont> font = load_covering_font(candidate, codepoints))
            fonts.push_back(std::move(*font));
    }
    return fonts;
}

}  // namespace relief::viewer

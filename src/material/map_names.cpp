#include "material/map_names.hpp"

#include <algorithm>
#include <span>

#include "base/names.hpp"
#include "material/standard_schema.hpp"

namespace relief {
namespace {

struct KeywordEntry {
    std::string_view keywords;         ///< space-separated keywords that match at any position
    std::string_view suffix_keywords;  ///< ambiguous keywords, which match only if followed by nothing but qualifiers
    std::vector<MapUse> uses;
    std::string_view substrings;  ///< select only the color space, in a name that has no keyword
    bool is_data = false;         ///< the color space of a map type that has no slot

    [[nodiscard]] ColorSpace get_color_space() const {
        if (!uses.empty()) return relief::get_color_space(uses.front().slot);
        return is_data ? ColorSpace::linear : ColorSpace::srgb;
    }
};

const std::vector<KeywordEntry>& get_keyword_table() {
    using enum TextureSlot;
    using enum Channel;
    static const std::vector<KeywordEntry> table{
        {"basecolor basecolour albedo color colour albedotransparency",
         "col alb bc base",
         {{color, 3}},
         "color albedo"},
        {"diffuse", "diff dif d c diffusespecular diffspec", {{color, 2}}, "diff"},
        {"normal normals nrm nrml nor normalgl normaldx normalogl",
         "norm nml nm n local ddn ddna",
         {{normal, 3}},
         "normal _nor nrm"},
        {"normheight normalheight", "nh", {{normal, 4}}},
        {"displacement displace disp height heights", "dsp hgt", {{height, 4}}, "height disp"},
        {"", "depth", {{height, 3, {}, true}}},
        {"", "h", {{height, 2}}},
        {"", "bump bmp", {{height, 0}}, "bump"},
        {"roughness", "rough rgh r", {{roughness, 3}}, "roughness _rough"},
        {"glossiness smoothness", "gloss", {{roughness, 0, {}, true}}, "gloss"},
        {"mixedao", "", {{occlusion, 4}}},
        {"ambientocclusion occlusion", "ao occ", {{occlusion, 3}}, "occlusion _ao"},
        {"metallic metalness metallness", "metal met mtl m", {{metallic, 3}}, "metallic metalness"},
        {"opacity", "alpha alphamasked", {{opacity, 3}}, "opacity"},
        {"emission emissive", "emit glow e", {{emission, 3}}},
        {"specular", "spec refl s", {{specular, 3}}, "specular"},
        {"occlusionroughnessmetallic", "arm orm", {{occlusion, 1, r}, {roughness, 1, g}, {metallic, 1, b}}},
        {"ordp", "ord", {{occlusion, 1, r}, {roughness, 1, g}, {height, 1, b}}},
        {"", "rma", {{roughness, 1, r}, {metallic, 1, g}, {occlusion, 1, b}}},
        {"", "mra mrao", {{metallic, 1, r}, {roughness, 1, g}, {occlusion, 1, b}}},
        {"metallicroughness", "", {{roughness, 1, g}, {metallic, 1, b}}},
        {"metallicsmoothness", "", {{metallic, 1, r}, {roughness, 1, a, true}}},
        {"maskmap", "", {{metallic, 1, r}, {occlusion, 1, g}, {roughness, 1, a, true}}},
        {"bentnormal", "cavity curvature thickness", {}, "mask", true},
        {"preview thumbnail", "thumb fuzz translucency transmission sheen", {}},
    };
    return table;
}

/// Whether `predicate` accepts a word of the space-separated `list`.
bool has_matching_word(std::string_view list, const auto& predicate) {
    for (std::size_t start = 0; start < list.size();) {
        const std::size_t end = std::min(list.find(' ', start), list.size());
        if (predicate(list.substr(start, end - start))) return true;
        start = end + 1;
    }
    return false;
}

bool is_listed(std::string_view text, std::string_view list) {
    return has_matching_word(list, [&](std::string_view word) { return word == text; });
}

struct Token {
    std::string text;  ///< lowercase
    std::size_t begin, end;
    bool follows_separator;  ///< preceded by a separator or the start of the name
};
using Tokens = std::span<const Token>;

enum class CharacterClass { separator, lower, upper, digit };

CharacterClass classify_character(std::string_view text, std::size_t i) {
    const unsigned char character = i < text.size() ? text[i] : ' ';
    if (character >= '0' && character <= '9') return CharacterClass::digit;
    if (character >= 'A' && character <= 'Z') return CharacterClass::upper;
    return (character >= 'a' && character <= 'z') || character >= 128 ? CharacterClass::lower
                                                                      : CharacterClass::separator;
}

/// Splits at separators, around numbers, and before the capitals of "BaseColor" and "AOMap".
std::vector<Token> tokenize(std::string_view stem) {
    std::vector<Token> tokens;
    CharacterClass previous_class = CharacterClass::separator;
    for (std::size_t i = 0; i < stem.size(); previous_class = classify_character(stem, i++)) {
        const CharacterClass character_class = classify_character(stem, i);
        if (character_class == CharacterClass::separator) continue;
        const bool starts_camel_word =
            character_class == CharacterClass::upper &&
            (previous_class != CharacterClass::upper || classify_character(stem, i + 1) == CharacterClass::lower);
        if (previous_class == CharacterClass::separator || starts_camel_word ||
            (character_class == CharacterClass::digit) != (previous_class == CharacterClass::digit)) {
            tokens.push_back({"", i, i, previous_class == CharacterClass::separator});
        }
        tokens.back().text += to_lower(stem.substr(i, 1));
        tokens.back().end = i + 1;
    }
    return tokens;
}

std::string join_tokens(Tokens tokens) {
    std::string text;
    for (const Token& token : tokens) text += token.text;
    return text;
}

/// Parses a qualifier (size, format, LOD or normal map convention) at the end of `tokens` into `name`, and returns its
/// token count, or 0. A bare number counts as a size only if `after_keyword`.
std::size_t parse_qualifier(Tokens tokens, bool after_keyword, MapName& name) {
    const Token& last = tokens.back();
    const std::string pair = tokens.size() > 1 ? join_tokens(tokens.last(2)) : "";
    const bool ends_in_number = tokens.size() > 1 && classify_character(last.text, 0) == CharacterClass::digit;
    const auto assign_and_return = [](auto& field, auto value, std::size_t count) {
        field = value;
        return count;
    };
    if (is_listed(pair, "1k 2k 3k 4k 6k 8k 12k 16k")) return assign_and_return(name.has_size, true, 2);
    if (is_listed(pair, "8bit 16bit 32bit")) return 2;
    if (is_listed(last.text, "png jpg jpeg exr tif tiff tga dds")) return 1;
    if (!after_keyword) return 0;
    if (ends_in_number && is_listed(tokens[tokens.size() - 2].text, "lod var"))
        return assign_and_return(name.rank_penalty, last.text.back() - '0' + 1, 2);
    if (is_listed(pair, "opengl")) return assign_and_return(name.normal_convention, NormalMapConvention::opengl, 2);
    if (is_listed(pair, "directx")) return assign_and_return(name.normal_convention, NormalMapConvention::directx, 2);
    if (is_listed(last.text, "gl ogl opengl"))
        return assign_and_return(name.normal_convention, NormalMapConvention::opengl, 1);
    if (is_listed(last.text, "dx directx"))
        return assign_and_return(name.normal_convention, NormalMapConvention::directx, 1);
    if (is_listed(last.text, "256 512 1024 2048 4096 8192")) return assign_and_return(name.has_size, true, 1);
    return is_listed(last.text, "map tex texture") || (last.text == "16" && !last.follows_separator) ? 1 : 0;
}

/// Returns the tokens that are not qualifiers, and parses the qualifiers into `name`.
std::vector<Token> remove_qualifiers(Tokens tokens, bool after_keyword, MapName& name) {
    std::vector<Token> kept;
    while (!tokens.empty()) {
        const std::size_t skipped = parse_qualifier(tokens, after_keyword, name);
        if (skipped == 0) kept.push_back(tokens.back());
        tokens = tokens.first(tokens.size() - std::max<std::size_t>(skipped, 1));
    }
    std::ranges::reverse(kept);
    return kept;
}

struct KeywordMatch {
    std::size_t begin, end;
    std::string keyword;
    const KeywordEntry* entry;
    bool is_ambiguous;
};

/// The longest keyword, of up to three tokens, at the end of `tokens`.
std::optional<KeywordMatch> match_trailing_keyword(Tokens tokens, bool is_last) {
    for (std::size_t count = std::min<std::size_t>(tokens.size(), 3); count > 0; --count) {
        std::string keyword = join_tokens(tokens.last(count));
        if (keyword.ends_with("map") && keyword != "maskmap") keyword.resize(keyword.size() - 3);
        const Token& first = tokens[tokens.size() - count];
        // The trailing letters of "Bricks076C" and "wall_a_o" are part of the asset name.
        const bool allows_ambiguous = is_last && (keyword.size() > 2 || (first.follows_separator && count == 1));
        for (const KeywordEntry& entry : get_keyword_table()) {
            const bool is_ambiguous = allows_ambiguous && is_listed(keyword, entry.suffix_keywords);
            if (is_ambiguous || is_listed(keyword, entry.keywords))
                return KeywordMatch{tokens.size() - count, tokens.size(), keyword, &entry, is_ambiguous};
        }
    }
    return std::nullopt;
}

std::optional<KeywordMatch> find_last_keyword(Tokens tokens) {
    MapName unused;
    for (bool is_last = true; !tokens.empty();) {
        if (auto match = match_trailing_keyword(tokens, is_last)) return match;
        const std::size_t skipped = parse_qualifier(tokens, true, unused);
        is_last = is_last && skipped > 0;
        tokens = tokens.first(tokens.size() - std::max<std::size_t>(skipped, 1));
    }
    return std::nullopt;
}

/// Poliigon names end in the size and the workflow, as in "Name_COL_2K_METALNESS". "Rusty_Metal_2K_Metalness" does not.
bool ends_in_workflow(std::string_view stem, Tokens tokens) {
    if (tokens.size() < 4 || !is_listed(tokens.back().text, "metalness specular") ||
        tokens[tokens.size() - 2].text != "k")
        return false;
    const Tokens rest = tokens.first(tokens.size() - 1);
    const std::optional<KeywordMatch> match = find_last_keyword(rest);
    MapName unused;
    if (!match || !remove_qualifiers(rest.subspan(match->end), true, unused).empty()) return false;
    return stem.back() == 'S' || stem.back() == 'R' || is_listed(match->keyword, "col nrm disp ao metalness refl");
}

}  // namespace

const MapUse* MapName::find_use(TextureSlot slot) const {
    const auto found = std::ranges::find(uses, slot, &MapUse::slot);
    return found == uses.end() ? nullptr : &*found;
}

MapName parse_map_name(const std::filesystem::path& file) {
    const std::string stem = file.stem().string();
    std::vector<Token> all_tokens = tokenize(stem);
    if (ends_in_workflow(stem, all_tokens)) all_tokens.pop_back();
    const Tokens tokens(all_tokens);
    const std::optional<KeywordMatch> match = find_last_keyword(tokens);

    MapName name;
    const std::vector<Token> asset = remove_qualifiers(match ? tokens.first(match->begin) : tokens, false, name);
    name.normalized_stem = join_tokens(remove_qualifiers(tokens, false, name));
    name.asset = join_tokens(asset);
    if (!asset.empty()) name.label = stem.substr(asset.front().begin, asset.back().end - asset.front().begin);
    if (!match) return name;
    name.variant = join_tokens(remove_qualifiers(tokens.subspan(match->end), true, name));
    name.keyword = match->keyword;
    name.uses = match->entry->uses;
    if (!name.uses.empty() || match->entry->is_data) name.color_space = match->entry->get_color_space();
    name.keyword_is_ambiguous = match->is_ambiguous;
    if (name.keyword.starts_with("normal") && name.keyword.ends_with("gl"))
        name.normal_convention = NormalMapConvention::opengl;
    if (name.keyword == "normaldx") name.normal_convention = NormalMapConvention::directx;
    return name;
}

bool is_depth_map_name(const std::filesystem::path& file) {
    const MapName name = parse_map_name(file);
    const MapUse* height = name.find_use(TextureSlot::height);
    return height != nullptr && height->inverted;
}

ColorSpace infer_color_space(std::string_view name) {
    if (const auto color_space = parse_map_name(std::string(name) + ".png").color_space) return *color_space;
    const std::string lowercase_name = to_lower(name);
    const auto is_substring = [&](std::string_view word) { return lowercase_name.contains(word); };
    for (const KeywordEntry& entry : get_keyword_table()) {
        if (has_matching_word(entry.substrings, is_substring)) return entry.get_color_space();
    }
    return ColorSpace::srgb;
}

}  // namespace relief

// Parses texture file names. docs/baking.md lists the supported naming schemes.
#pragma once

#include "relief/material.hpp"

namespace relief {

/// One map stored in a file.
struct MapUse {
    TextureSlot slot;
    int rank = 0;  ///< among candidates for a slot, the highest rank wins
    std::optional<Channel> channel;
    bool inverted = false;
};

/// "Bricks076C_1K-PNG_NormalGL_old.png" has the asset "bricks076c", the keyword "normal" and the variant "old".
struct MapName {
    std::string asset;            ///< the text before the keyword, in lowercase, without separators, sizes and formats
    std::string variant;          ///< the text after the keyword, normalized likewise
    std::string normalized_stem;  ///< the whole stem, normalized likewise
    std::string label;            ///< the asset in its original spelling
    std::string keyword;          ///< the word that identifies the slot; empty if none
    std::vector<MapUse> uses;     ///< empty for previews and unsupported map types
    bool keyword_is_ambiguous = false;  ///< such as "metal" or "d", which may be part of the asset name
    bool has_size = false;
    int rank_penalty = 0;  ///< from a LOD or variation number; lower is preferred
    std::optional<NormalMapConvention> normal_convention;
    std::optional<ColorSpace> color_space;  ///< nullopt if the keyword does not determine it

    [[nodiscard]] const MapUse* find_use(TextureSlot slot) const;
    [[nodiscard]] bool has_relief_source() const {
        return find_use(TextureSlot::normal) != nullptr || find_use(TextureSlot::height) != nullptr;
    }
};

MapName parse_map_name(const std::filesystem::path& file);

/// Whether the name says that white is low.
bool is_depth_map_name(const std::filesystem::path& file);

/// The default color space for a file's stem or a shader's texture name: sRGB, unless it names a type of data map.
ColorSpace infer_color_space(std::string_view name);

}  // namespace relief

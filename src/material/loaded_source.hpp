// Resolves a material for baking or export, and decodes its files.
#pragma once

#include <functional>

#include "material/resolved_material.hpp"
#include "material/surface.hpp"

namespace relief {

constexpr bool layout_uses_slot(OutputLayout layout, TextureSlot slot) {
    return layout == OutputLayout::material || slot == TextureSlot::normal || slot == TextureSlot::height;
}

struct LoadedFile {
    std::string bytes;
    Image image;
};

struct LoadedSource {
    std::filesystem::path name;
    ResolvedMaterial material;               ///< `relief` is set
    std::map<TextureSlot, MapSource> maps;   ///< the loaded slots of `material`
    std::map<SourceFile, LoadedFile> files;  ///< each is loaded once, even if it packs several maps
    std::vector<std::string> dropped_keys;   ///< see list_dropped_keys()

    /// Null if the material has no map in `slot`.
    [[nodiscard]] const Image* get_image(TextureSlot slot) const;

    /// Returns `baked`, with `clip` on each clamped axis that the material clips.
    [[nodiscard]] WrapModes get_surface_edge(WrapModes baked) const;
};

/// Also decodes maps that will only be copied, so that a truncated file fails here and not in the user's engine.
/// `is_slot_used` must accept the height and normal slots.
LoadedSource load_source(const MaterialSource& source, const std::function<bool(TextureSlot)>& is_slot_used,
                         const Progress& progress);
LoadedSource load_source(const MaterialSource& source, OutputLayout layout, const Progress& progress);

/// Precedence: `options`, then the material's settings, then detection. A cone map's heights are not normalized again.
DetectedSurface detect_surface(const LoadedSource& loaded, const BakeOptions& options, const Progress& progress);

/// Extracts `map.channel` (default: red) as a single-channel image, inverted if `map.inverted`.
Image extract_map(const Image& image, const MapSource& map);

}  // namespace relief

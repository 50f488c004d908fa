// Converts a material to the texture set that every engine's standard material accepts.
#pragma once

#include "pipeline/export/export.hpp"

namespace relief::exporting {

/// 8-bit RGB, or RGBA for a color map with opacity.
struct ExportMap {
    Image image;
    std::string jpeg;  ///< the source JPEG, if `image` is unmodified; copying it avoids lossy re-encoding
};

struct ExportMaps : DetectedParameters {
    HeightMap heights;
    ExportMap color;
    ExportMap normal;
    ExportMap orm;  ///< occlusion, roughness and metalness
    std::optional<ExportMap> emission;
    WrapModes surface_edge;                     ///< `edge`, with `clip` where the material asks for it
    std::vector<std::string> dropped_features;  ///< what the material has, but an export cannot represent
};

/// `normal_convention` is the engine's. With `options.plain`, only `heights` and `normal` are set.
ExportMaps prepare_maps(const MaterialSource& source, const ExportOptions& options,
                        NormalMapConvention normal_convention, const Progress& progress);

/// Resizes each map to `get_target_size(its size)`. If the aspect ratio changes, `depth` is rescaled so that the
/// world-space depth is preserved.
ExportMaps resize_maps(ExportMaps maps, const std::function<ImageInfo(ImageInfo)>& get_target_size);

}  // namespace relief::exporting

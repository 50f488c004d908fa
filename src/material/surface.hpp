// The stages of bake_surface(), for layouts that quantize or resize the heights before the cone search.
#pragma once

#include "relief/material.hpp"

namespace relief {

inline constexpr std::string_view ambiguous_convention_warning = "the green direction is ambiguous";

/// Upper limit of SurfaceOptions::depth.
inline constexpr float max_depth = 10;

/// Throws if `cone_size` is less than 1, or `depth` is NaN or outside [0, max_depth].
void validate_options(const SurfaceOptions& options);

/// Returns `options.surface` with `cone_size` clamped to `options.max_size`.
SurfaceOptions get_surface_options(const BakeOptions& options);

struct DetectedSurface : DetectedParameters {
    HeightMap heights;                     ///< normalized and not inverted
    std::optional<Image> unpacked_normal;  ///< as RGB; set if the source uses another channel packing
};

DetectedSurface detect_surface(const SurfaceMaps& maps, const SurfaceOptions& options, const Progress& progress);

/// Converts `unpacked`, or else `normal`, to the OpenGL convention. Returns nullopt if `normal` needs no change.
std::optional<Image> to_opengl_convention(const Image& normal, std::optional<Image> unpacked,
                                          NormalMapConvention normal_convention);

}  // namespace relief

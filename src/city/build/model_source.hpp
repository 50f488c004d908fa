#pragma once

#include "city/build/geometry_source.hpp"
#include "geometry/model.hpp"

namespace relief::city {

/// Larger textures are downscaled, because each is streamed as a unit.
inline constexpr int max_model_texture_size = 2048;

/// Each triangle becomes a primitive, and each color map a texture set. The model's coordinates are preserved.
GeometrySource make_geometry_source(Model model, const Progress& progress = {});

}  // namespace relief::city

// The preview mesh of a material that is opened without a scene.
#pragma once

#include "geometry/shapes.hpp"
#include "pipeline/assets/loaded_scene.hpp"

namespace relief::viewer {

bool is_standalone_material(const LoadedScene& scene);

/// Replaces the quad from load_scene() with `shape` and frames it. UVs are scaled so that tiles stay roughly square.
void set_preview_shape(LoadedScene& scene, Shape shape, float aspect);

}  // namespace relief::viewer

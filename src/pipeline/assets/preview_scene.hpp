// The default camera and lights for an input that defines none.
#pragma once

#include "geometry/mesh.hpp"
#include "pipeline/assets/loaded_scene.hpp"

namespace relief {

Aabb compute_bounds(const std::vector<Instance>& instances);

/// Returns the closest camera that shows all of `bounds` from the front, slightly above and to the right.
Camera make_framing_camera(const Aabb& bounds, float aspect);

/// If camera.far is infinite, sets it to a distance that encloses `bounds`.
void fit_far_plane(Camera& camera, const Aabb& bounds);

/// Returns lighting for a model: lights on the camera's side, and enough ambient light that no face is black.
Lighting make_studio_lighting();

/// Makes the quad horizontal, scales it to the maps' aspect ratio, and sets a low camera and a grazing light that
/// emphasize depth. Precondition: the scene's only instance is a quad with the material.
void setup_material_preview(LoadedScene& scene, float aspect);

}  // namespace relief

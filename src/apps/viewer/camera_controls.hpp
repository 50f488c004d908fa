// Camera and light controls. Speeds are proportional to the distance to the camera's target, so they work at any
// scene scale.
#pragma once

#include "geometry/mesh.hpp"
#include "scene/scene.hpp"

namespace relief::viewer {

/// Returns the height in meters of the view frustum at `camera.look_at`.
float get_view_height(const Camera& camera);

/// Rotates the camera around `look_at` by `angles` in radians (x right, y up). Pitch is clamped short of the poles.
void orbit(Camera& camera, glm::vec2 angles);
/// Rotates `look_at` around the camera's position.
void look_around(Camera& camera, glm::vec2 angles);
/// Moves the camera so that the scene follows `drag`, in fractions of the view height; +y is down.
void pan(Camera& camera, glm::vec2 drag);
/// Scales the distance to `look_at`, or the orthographic height: `factor` < 1 zooms in.
void zoom(Camera& camera, float factor);
/// Moves the camera by `step`, in fractions of the view height: x is camera right, y world up and z camera forward.
void fly(Camera& camera, glm::vec3 step);
/// Fits `bounds` into the view without changing the view direction.
void frame_bounds(Camera& camera, const Aabb& bounds, float aspect);
/// Adjusts the near and far planes so that they do not clip the scene. Call it after any camera motion.
void fit_clip_planes(Camera& camera, const Aabb& bounds);

/// Returns the position of the light's gizmo. A directional light's is offset from `look_at`, against its direction.
glm::vec3 get_gizmo_position(const Light& light, const Camera& camera);
/// Moves the light's gizmo by `step` in world space.
void move_light(Light& light, const Camera& camera, glm::vec3 step);
/// Rotates the light by `angle` radians around the vertical axis through `center`.
void orbit_light(Light& light, glm::vec3 center, float angle);

}  // namespace relief::viewer

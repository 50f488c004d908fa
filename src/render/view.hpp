// The matrices and frustum of a pass, for the camera or a light.
#pragma once

#include "geometry/mesh.hpp"
#include "scene/scene.hpp"

namespace relief::render {

/// Floats lose precision far from (0, 0, 0), so these matrices and the shaders use positions relative to `origin`, a
/// point near the camera. Depth is 0 at the near plane and 1 at the far plane (forward Z).
struct View {
    View() = default;
    View(const Camera& camera, glm::ivec2 viewport_size);

    /// A conservative test. `bounds` is in absolute world space.
    [[nodiscard]] bool intersects_frustum(const Aabb& bounds) const;
    [[nodiscard]] bool is_orthographic() const { return clip_from_view[3][3] == 1; }
    [[nodiscard]] glm::mat4 get_clip_from_world() const { return clip_from_view * view_from_world; }
    /// `clip_from_view` for a depth buffer of either convention. Reversed Z requires a perspective view.
    [[nodiscard]] glm::mat4 get_projection(bool is_reversed_z) const;
    [[nodiscard]] glm::vec3 get_forward() const;
    /// In absolute world space.
    [[nodiscard]] glm::vec3 get_position() const;

    /// Call it after the matrices change. Restricts the frustum to the rectangle from `ndc_min` to `ndc_max`.
    void set_frustum(glm::vec2 ndc_min = glm::vec2(-1), glm::vec2 ndc_max = glm::vec2(1));

    glm::vec3 origin{0};
    glm::mat4 view_from_world{1};
    glm::mat4 clip_from_view{1};
    glm::ivec2 size{1};
    float near = 0;
    float far = 1;

private:
    std::array<glm::vec4, 6> planes_{};
};

/// The minimum and maximum of dot(plane, (p, 1)) over all points p in `bounds`.
glm::vec2 project_bounds(const Aabb& bounds, glm::vec4 plane);

float compute_distance(const Aabb& bounds, glm::vec3 point);

}  // namespace relief::render

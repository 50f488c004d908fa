#include "render/view.hpp"

#include <algorithm>

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/matrix.hpp>

namespace relief::render {
namespace {

/// In meters. Within this distance, float precision is about 0.1 mm.
constexpr float origin_step = 1024;
/// Larger than any scene, yet small enough that the projection's products do not overflow a float.
constexpr float max_far_distance = 1e18F;

}  // namespace

View::View(const Camera& camera, glm::ivec2 viewport_size)
    : origin(glm::trunc(camera.position / origin_step) * origin_step),
      size(viewport_size),
      near(camera.near),
      far(std::min(camera.far, max_far_distance)) {
    Camera shifted = camera;
    shifted.position -= origin;
    shifted.look_at -= origin;
    view_from_world = shifted.view_from_world();
    const float aspect = camera.aspect.value_or(static_cast<float>(viewport_size.x) / viewport_size.y);
    const float half_height = camera.ortho.value_or(0) / 2;
    clip_from_view = camera.ortho ? glm::orthoRH_ZO(-half_height * aspect, half_height * aspect, -half_height,
                                                    half_height, near, far)
                                  : glm::perspectiveRH_ZO(glm::radians(camera.fov), aspect, near, far);
    set_frustum();
}

void View::set_frustum(glm::vec2 ndc_min, glm::vec2 ndc_max) {
    const glm::mat4 rows = glm::transpose(get_clip_from_world());
    // Deriving the far plane as the difference of two rows would suffer catastrophic cancellation.
    const glm::vec4 view_z_row = glm::transpose(view_from_world)[2];
    planes_ = {rows[0] - ndc_min.x * rows[3],
               ndc_max.x * rows[3] - rows[0],
               rows[1] - ndc_min.y * rows[3],
               ndc_max.y * rows[3] - rows[1],
               rows[2],
               view_z_row + glm::vec4(0, 0, 0, far)};
}

bool View::intersects_frustum(const Aabb& bounds) const {
    const Aabb shifted{bounds.min - origin, bounds.max - origin};
    return !bounds.empty() &&
           std::ranges::all_of(planes_, [&](const glm::vec4& plane) { return project_bounds(shifted, plane).y >= 0; });
}

glm::mat4 View::get_projection(bool is_reversed_z) const {
    if (!is_reversed_z) return clip_from_view;
    // Deriving these terms from the forward matrix would suffer the cancellation that reversed Z avoids.
    glm::mat4 reversed = clip_from_view;
    reversed[2][2] = near / (far - near);
    reversed[3][2] = far * reversed[2][2];
    return reversed;
}

glm::vec3 View::get_forward() const {
    return -glm::vec3(glm::transpose(view_from_world)[2]);
}

glm::vec3 View::get_position() const {
    return origin - glm::vec3(view_from_world[3]) * glm::mat3(view_from_world);
}

glm::vec2 project_bounds(const Aabb& bounds, glm::vec4 plane) {
    const glm::vec3 a = bounds.min * glm::vec3(plane);
    const glm::vec3 b = bounds.max * glm::vec3(plane);
    const auto sum = [&](glm::vec3 terms) { return terms.x + terms.y + terms.z + plane.w; };
    return {sum(glm::min(a, b)), sum(glm::max(a, b))};
}

float compute_distance(const Aabb& bounds, glm::vec3 point) {
    return glm::distance(point, glm::clamp(point, bounds.min, bounds.max));
}

}  // namespace relief::render

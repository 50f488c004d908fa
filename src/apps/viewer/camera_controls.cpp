#include "apps/viewer/camera_controls.hpp"

#include <algorithm>

#include <glm/ext/quaternion_trigonometric.hpp>
#include <glm/gtc/quaternion.hpp>

namespace relief::viewer {
namespace {

float get_target_distance(const Camera& camera) {
    return glm::distance(camera.position, camera.look_at);
}

float get_tan_half_fov(const Camera& camera) {
    return std::tan(glm::radians(camera.fov / 2));
}

/// Returns the camera's right, up and back axes in world space, as columns.
glm::mat3 get_camera_axes(const Camera& camera) {
    return glm::transpose(glm::mat3(camera.view_from_world()));
}

/// Returns the offset from `look_at` to `position` after rotating by `angles` (yaw, pitch).
glm::vec3 rotate_target_offset(const Camera& camera, glm::vec2 angles) {
    constexpr float min_polar_angle = 0.02F;
    Camera unrolled = camera;
    unrolled.roll = 0;
    const glm::vec3 up = glm::normalize(camera.up);
    const glm::vec3 back = camera.position - camera.look_at;
    const float polar_angle = std::acos(std::clamp(glm::dot(glm::normalize(back), up), -1.0F, 1.0F));
    const float pitch =
        std::clamp(polar_angle - angles.y, min_polar_angle, glm::pi<float>() - min_polar_angle) - polar_angle;
    return glm::angleAxis(angles.x, up) * glm::angleAxis(pitch, get_camera_axes(unrolled)[0]) * back;
}

void translate_camera(Camera& camera, glm::vec3 step) {
    camera.position += step;
    camera.look_at += step;
}

float get_directional_gizmo_distance(const Camera& camera) {
    return 0.45F * get_view_height(camera);
}

}  // namespace

float get_view_height(const Camera& camera) {
    return camera.ortho.value_or(2 * get_tan_half_fov(camera) * get_target_distance(camera));
}

void orbit(Camera& camera, glm::vec2 angles) {
    camera.position = camera.look_at + rotate_target_offset(camera, angles);
}

void look_around(Camera& camera, glm::vec2 angles) {
    camera.look_at = camera.position - rotate_target_offset(camera, angles);
}

void pan(Camera& camera, glm::vec2 drag) {
    translate_camera(camera, get_camera_axes(camera) * glm::vec3(-drag.x, drag.y, 0) * get_view_height(camera));
}

void zoom(Camera& camera, float factor) {
    // Below this distance, `position` and `look_at` are indistinguishable in single precision.
    const float min_distance = 1e-4F * std::max(glm::length(camera.look_at), 1.0F);
    const float size = camera.ortho.value_or(get_target_distance(camera));
    factor = std::clamp(factor, std::min(min_distance / size, 1.0F), std::max(1e7F / size, 1.0F));
    if (camera.ortho) {
        *camera.ortho *= factor;
    } else {
        camera.position = camera.look_at + (camera.position - camera.look_at) * factor;
    }
}

void fly(Camera& camera, glm::vec3 step) {
    const glm::mat3 axes = get_camera_axes(camera);
    translate_camera(
        camera, (axes[0] * step.x + glm::normalize(camera.up) * step.y - axes[2] * step.z) * get_view_height(camera));
}

void frame_bounds(Camera& camera, const Aabb& bounds, float aspect) {
    const float radius = std::max(glm::distance(bounds.min, bounds.max) / 2, 1e-4F);
    const float min_aspect = std::min(aspect, 1.0F);
    const glm::vec3 back = get_camera_axes(camera)[2];
    camera.look_at = bounds.center();
    camera.position = camera.look_at + back * radius / std::sin(std::atan(get_tan_half_fov(camera) * min_aspect));
    if (camera.ortho) camera.ortho = 2 * radius / min_aspect;
}

void fit_clip_planes(Camera& camera, const Aabb& bounds) {
    const float max_distance =
        glm::distance(camera.position, bounds.center()) + glm::distance(bounds.min, bounds.max) / 2;
    camera.far = std::max({camera.far, 1.05F * max_distance, 2 * camera.near});
    if (!camera.ortho)
        camera.near = std::clamp(camera.near, 1e-4F * get_target_distance(camera), 0.05F * get_target_distance(camera));
}

glm::vec3 get_gizmo_position(const Light& light, const Camera& camera) {
    return light.type == LightType::directional
               ? camera.look_at - light.direction * get_directional_gizmo_distance(camera)
               : light.position;
}

void move_light(Light& light, const Camera& camera, glm::vec3 step) {
    if (light.type != LightType::directional) {
        light.position += step;
    } else if (const glm::vec3 direction = light.direction - step / get_directional_gizmo_distance(camera);
               glm::length(direction) > 1e-4F) {
        light.direction = glm::normalize(direction);
    }
}

void orbit_light(Light& light, glm::vec3 center, float angle) {
    const glm::quat rotation = glm::angleAxis(angle, glm::vec3(0, 1, 0));
    if (light.type != LightType::directional) light.position = center + rotation * (light.position - center);
    if (light.type != LightType::point) light.direction = glm::normalize(rotation * light.direction);
}

}  // namespace relief::viewer

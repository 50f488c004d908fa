#include "scene/scene.hpp"

#include <glm/ext/matrix_transform.hpp>

namespace relief {

glm::mat4 Camera::view_from_world() const {
    const glm::vec3 forward = glm::normalize(look_at - position);
    glm::vec3 safe_up = glm::normalize(up);
    if (glm::length(glm::cross(forward, safe_up)) < 1e-5F) {
        // Degenerate basis. For a vertical view direction, orient the image as if the camera had pitched from −Z.
        safe_up = std::abs(forward.y) > 0.5F ? glm::vec3(0, 0, forward.y) : glm::vec3(0, 1, 0);
    }
    return glm::rotate(glm::mat4(1), glm::radians(roll), {0, 0, 1}) * glm::lookAt(position, look_at, safe_up);
}

glm::mat4 Transform::world_from_object() const {
    glm::mat4 matrix = glm::translate(glm::mat4(1), position);
    for (const int axis : {2, 1, 0}) {
        if (rotation[axis] != 0) matrix = glm::rotate(matrix, glm::radians(rotation[axis]), glm::mat3(1)[axis]);
    }
    return glm::scale(matrix, scale);
}

}  // namespace relief

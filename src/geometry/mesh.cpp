#include "geometry/mesh.hpp"

#include <glm/common.hpp>

namespace relief {

void Aabb::extend(glm::vec3 point) {
    min = glm::min(min, point);
    max = glm::max(max, point);
}

void Aabb::extend(const Aabb& other, const glm::mat4& this_from_other) {
    if (other.empty()) return;
    for (int corner = 0; corner < 8; ++corner) {
        const glm::bvec3 is_max(corner & 1, corner & 2, corner & 4);
        extend(this_from_other * glm::vec4(glm::mix(other.min, other.max, is_max), 1));
    }
}

void update_bounds(Mesh& mesh) {
    mesh.bounds = {};
    Aabb uvs;
    for (const Vertex& vertex : mesh.vertices) {
        mesh.bounds.extend(vertex.position);
        uvs.extend({vertex.uv, 0});
    }
    mesh.uv_min = uvs.min;
    mesh.uv_max = uvs.max;
}

}  // namespace relief

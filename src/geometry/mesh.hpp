// Triangle meshes in glTF's conventions: right-handed, +Y up, counter-clockwise front faces, UV origin at the top left.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

namespace relief {

/// Has no padding, so that an array of Vertex can be uploaded as a vertex buffer.
struct Vertex {
    glm::vec3 position{0};
    glm::vec3 normal{0, 0, 1};
    /// xyz points along +u. The bitangent, w × cross(normal, xyz), points along −v; w is −1 for mirrored UVs.
    glm::vec4 tangent{1, 0, 0, 1};
    glm::vec2 uv{0};
    glm::vec2 second_uv{0};  ///< glTF's TEXCOORD_1 if present, otherwise a copy of uv
    glm::vec4 color{1};      ///< linear
    /// Partial derivatives of position with respect to u and v, which define the frame for relief tracing. Zero where
    /// the UV mapping is degenerate.
    glm::vec3 dp_du{0};
    glm::vec3 dp_dv{0};
    bool operator==(const Vertex&) const = default;
};

/// An axis-aligned bounding box. Empty by default.
struct Aabb {
    glm::vec3 min{std::numeric_limits<float>::max()};
    glm::vec3 max{std::numeric_limits<float>::lowest()};

    void extend(glm::vec3 point);
    void extend(const Aabb& other, const glm::mat4& this_from_other);
    [[nodiscard]] bool empty() const { return min.x > max.x; }
    [[nodiscard]] glm::vec3 center() const { return (min + max) / 2.0F; }
};

/// Every mesh from this library has finite attributes, unit normals, unit tangents and indices in range.
struct Mesh {
    std::string name;
    std::vector<Vertex> vertices;
    std::vector<std::uint32_t> indices;  ///< three per triangle
    Aabb bounds;
    glm::vec2 uv_min{0};  ///< with uv_max, the bounding rectangle of all UVs
    glm::vec2 uv_max{0};
    bool has_uvs = true;  ///< if false, every uv is 0, and textures and relief cannot be mapped
    int material = 0;     ///< index into Model::materials
};

/// Recomputes bounds, uv_min and uv_max from the vertices.
void update_bounds(Mesh& mesh);

}  // namespace relief

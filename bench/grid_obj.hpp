#pragma once

#include <format>
#include <functional>
#include <string>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace relief::bench {

/// Returns OBJ text for `resolution`² quads that cover UVs from 0 to 1, without normals.
inline std::string make_grid_obj(int resolution, const std::function<glm::dvec3(glm::dvec2 uv)>& get_position) {
    std::string text;
    for (int row = 0; row <= resolution; ++row) {
        for (int column = 0; column <= resolution; ++column) {
            const glm::dvec2 uv = glm::dvec2(column, row) / static_cast<double>(resolution);
            const glm::dvec3 position = get_position(uv);
            text += std::format("v {:f} {:f} {:f}\nvt {:f} {:f}\n", position.x, position.y, position.z, uv.x, uv.y);
        }
    }
    for (int quad = 0; quad < resolution * resolution; ++quad) {
        const int first_index = quad + quad / resolution + 1;
        text += std::format("f {0}/{0} {1}/{1} {2}/{2} {3}/{3}\n", first_index, first_index + 1,
                            first_index + resolution + 2, first_index + resolution + 1);
    }
    return text;
}

}  // namespace relief::bench

// Renders exported materials in their target engines, or in a harness if the engine cannot run in the tests.
#pragma once

#include <optional>

#include <glm/vec3.hpp>

#include "pipeline/export/export.hpp"

namespace relief::test {

inline constexpr int render_size = 256;
inline constexpr double render_fov = 30;

/// Renders the built-in quad's geometry, with a camera that looks at its center with +Z up, and no ambient light.
struct RenderRequest {
    std::filesystem::path directory;
    std::string name;  ///< of the material
    glm::dvec3 eye{};
    double ortho = 0;                     ///< orthographic view height; 0 for perspective
    bool mirrored = false;                ///< u runs along −X
    std::optional<glm::dvec3> to_light;   ///< a white Lambertian surface that faces the light has color 1
    std::optional<double> floor_z;        ///< z of an unlit blue plane
    bool uses_standard_material = false;  ///< use the engine's standard material, with the same maps
    bool uses_gltf_uvs = false;           ///< for three.js: v increases down the image
    std::string export_json;              ///< the export's --json output
};

/// Returns 8-bit sRGB images. Throws with the engine's output if it reports any error.
std::vector<Image> render_in_engine(Engine engine, const std::vector<RenderRequest>& requests);

/// The implementation of render_in_engine() for the engines that Relief's renderer substitutes for.
std::vector<Image> render_as_effects(Engine engine, const std::vector<RenderRequest>& requests);

}  // namespace relief::test

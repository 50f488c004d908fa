// The output of each format's reader, before normal and tangent generation, and the utilities that readers share.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <stdexcept>
#include <string_view>

#include "geometry/model.hpp"

namespace relief::mesh_import {

/// The initial value of each vertex. A zero normal or tangent means that the file does not provide it.
inline const Vertex initial_vertex{.normal = glm::vec3(0), .tangent = glm::vec4(0)};

struct RawMesh {
    std::string name;
    std::vector<Vertex> vertices;        ///< not yet validated
    std::vector<std::uint32_t> indices;  ///< not yet validated
    int material = 0;
    std::vector<int> triangle_materials;  ///< if not empty, overrides `material`
    /// Empty, or one per triangle. Triangles of the same group are smoothed together; group 0 is flat-shaded.
    std::vector<int> smoothing_groups;
    float crease_degrees = 60;  ///< the format's default
};

/// Model::meshes and Model::bounds are empty, and the instances index `raw_meshes`.
struct RawModel : Model {
    std::vector<RawMesh> raw_meshes;
    std::map<std::filesystem::path, int> image_indices;  ///< index in `images` of each file from add_image_file()
};

/// An error in the model's main file. import_model() prefixes the message with the file name.
class ParseError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

RawModel read_gltf(std::string_view bytes, const std::filesystem::path& file);
RawModel read_obj(std::string_view bytes, const std::filesystem::path& file);
RawModel read_ply(std::string_view bytes, const std::filesystem::path& file);
RawModel read_fbx(std::string_view bytes, const std::filesystem::path& file);

void check_triangle_count(std::size_t triangle_count);
void check_instance_count(std::size_t instance_count);

/// Triangulates a polygon, which may be concave, preserving its winding. `corners` must be valid vertex indices.
void add_polygon(RawMesh& mesh, std::span<const std::uint32_t> corners);

/// Resolves a model's file reference relative to `directory`. Because `reference` may be a path on the authoring
/// machine, its leading directories are stripped one at a time until a file is found. The result may not exist.
std::filesystem::path resolve_file_reference(const std::filesystem::path& directory, std::string_view reference);

/// Returns the index of `file` in model.images, and appends it if it is absent.
int add_image_file(RawModel& model, const std::filesystem::path& file);

/// OBJ, FBX and PLY have their UV origin at the bottom left.
inline glm::vec2 convert_bottom_left_uv(float u, float v) {
    return {u, 1 - v};
}
inline glm::mat3x2 convert_bottom_left_transform(glm::vec2 scale, glm::vec2 offset) {
    return {scale.x, 0, 0, scale.y, offset.x, 1 - scale.y - offset.y};
}

/// Converts a Blinn-Phong exponent to glTF roughness.
float convert_shininess_to_roughness(float exponent);

/// Exporters put both normal maps and height maps in the bump and displacement slots, so this classifies by pixels.
void add_bump_map(RawModel& model, ModelMaterial& material, const ModelTexture& texture, bool is_displacement);

/// Applies glTF's semantics to an OBJ or FBX material. Call it after all of the material's properties are read.
void finalize_material(ModelMaterial& material);

}  // namespace relief::mesh_import

// Model import: meshes, instances and materials as plain structs. docs/meshes.md lists the supported features.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <glm/mat3x2.hpp>

#include "geometry/mesh.hpp"
#include "relief/array2d.hpp"

namespace relief {

inline constexpr std::size_t max_model_triangles = 20'000'000;  ///< an instanced mesh counts once
inline constexpr std::size_t max_model_instances = 1'000'000;

/// An external or embedded image. Not decoded.
struct ModelImage {
    std::string name;            ///< for messages
    std::filesystem::path file;  ///< empty if the image is embedded
    std::string bytes;           ///< the contents of an embedded PNG, JPEG or other file
};

struct ModelSampler {
    WrapModes wrap_modes;
    bool nearest = false;  ///< the magnification filter is nearest-neighbor
    bool operator==(const ModelSampler&) const = default;
};

/// A material's textures share at most two UV mappings: `uv` with one transform, and `second_uv` without a transform.
struct ModelTexture {
    int image = 0;  ///< index into Model::images
    ModelSampler sampler;
    bool second_uv = false;
    bool is_bump = false;            ///< a bump map: its heights perturb normals, but give no parallax
    glm::mat3x2 texture_from_uv{1};  ///< the image is sampled at texture_from_uv × (u, v, 1)
    bool operator==(const ModelTexture&) const = default;
};

enum class AlphaMode { opaque, mask, blend };

/// glTF's metallic-roughness material, to which other formats are converted. Factors are linear and multiply the maps.
struct ModelMaterial {
    std::string name;
    glm::vec4 color{1};
    glm::vec3 emission{0};
    float metallic = 0;
    float roughness = 1;
    float normal_scale = 1;
    float occlusion_strength = 1;
    AlphaMode alpha_mode = AlphaMode::opaque;
    float alpha_cutoff = 0.5F;
    bool double_sided = false;
    bool unlit = false;

    std::optional<ModelTexture> color_map;               ///< sRGB, with alpha
    std::optional<ModelTexture> normal_map;              ///< OpenGL convention (Y up)
    std::optional<ModelTexture> metallic_roughness_map;  ///< roughness in G, metallic in B
    std::optional<ModelTexture> occlusion_map;           ///< in R
    std::optional<ModelTexture> emission_map;            ///< sRGB

    // Maps that only OBJ and FBX have.
    std::optional<ModelTexture> roughness_map;  ///< grayscale
    std::optional<ModelTexture> metallic_map;   ///< grayscale
    std::optional<ModelTexture> opacity_map;    ///< grayscale
    std::optional<ModelTexture> height_map;     ///< displacement, or bump

    std::string undefined_reason;  ///< why an OBJ material has the default white values, such as "a.mtl is missing"
};

/// A node's reference to a mesh. A transform with a negative determinant reverses the winding.
struct MeshInstance {
    std::string name;  ///< the node's name
    int mesh = 0;
    glm::mat4 model_from_mesh{1};
};

struct Model {
    std::vector<Mesh> meshes;
    std::vector<MeshInstance> instances;
    std::vector<ModelMaterial> materials;  ///< at least one
    std::vector<ModelImage> images;
    Aabb bounds;
    /// The files that were read, for cache keys and depfiles: the model, its .bin or .mtl files, and bump maps.
    std::vector<std::filesystem::path> source_files;
};

enum class Winding { counter_clockwise, clockwise };

struct ImportOptions {
    /// For generated normals, faces whose normals differ by less than this angle are smoothed: 0 is flat, 180 smooth.
    /// By default glTF is flat, as its specification requires, OBJ uses its smoothing groups, and the rest use 60°.
    std::optional<float> crease_degrees;
    bool replace_normals = false;  ///< generate normals even where the file has them
    /// The winding of front faces in the file. Imported meshes are always counter-clockwise.
    Winding winding = Winding::counter_clockwise;
    bool optimize = true;  ///< reorder triangles and vertices for the GPU's vertex cache and vertex fetch
};

/// Whether the extension is .gltf, .glb, .obj, .fbx or .ply, ignoring case.
bool is_model_file(const std::filesystem::path& file);

/// Reads a model and generates missing normals and tangents. Throws an Error that names the file. Thread safe.
Model import_model(const std::filesystem::path& file, const ImportOptions& options = {});

/// Returns a model with one instance of `mesh` at the origin and the default white material.
Model make_single_mesh_model(Mesh mesh);

}  // namespace relief

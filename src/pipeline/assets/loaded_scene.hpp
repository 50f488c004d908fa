// A loaded and baked scene, ready to render. Loading requires no GPU device. Equal resources are shared, so their
// pointers can serve as keys.
#pragma once

#include <functional>
#include <memory>
#include <set>

#include "material/resolved_material.hpp"
#include "pipeline/assets/texture.hpp"
#include "relief/progress.hpp"
#include "scene/scene.hpp"

namespace relief {

struct Mesh;

/// One mesh with one material. A model produces one Instance for each MeshInstance.
struct Instance {
    std::shared_ptr<const Mesh> mesh;
    std::shared_ptr<const ResolvedMaterial> material;
    glm::mat4 world_from_object{1};
    int entity = 0;  ///< index into LoadedScene::entities
};

struct LoadedScene {
    Camera camera;
    Lighting lighting;
    std::shared_ptr<const Texture> environment;  ///< an equirectangular map, a cube map, or null
    std::vector<Entity> entities;
    std::vector<Instance> instances;
    std::optional<std::filesystem::path> layer_file;  ///< the city: it exists, but has not been read
    std::set<std::string> warnings;                   ///< missing inputs and assumptions; each names a file
};

struct LoadOptions {
    float aspect = 16.0F / 9;  ///< width / height of the output image, for framing an input without a camera
    Progress progress;
    /// If not null, receives every path that was read or probed, even if loading throws. Watch these for hot reload.
    std::set<std::filesystem::path>* dependencies = nullptr;
    /// If set, is called to modify each material after it is read and before it is baked. `name` is
    /// ResolvedMaterial::name.
    std::function<void(MaterialDesc& material, const std::string& name)> edit_material;
};

/// Loads a scene, entity or material file (baked or not), a material directory or ZIP archive, a single map, a mesh
/// file or a built-in shape. Bakes unbaked materials and caches the results. Every input except a scene gets a default
/// camera and lights.
LoadedScene load_scene(const std::filesystem::path& input, const LoadOptions& options = {});

}  // namespace relief

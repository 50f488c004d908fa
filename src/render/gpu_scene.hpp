// A scene's instances, with their meshes and materials on the GPU.
#pragma once

#include "render/material.hpp"

namespace relief::render {

struct GpuInstance {
    const GpuMesh* mesh = nullptr;
    const GpuMaterial* near_material = nullptr;
    const GpuMaterial* far_material = nullptr;  ///< may be null
    mat4 world_from_object{1};
    Aabb bounds;  ///< in world space
    bool is_mirrored = false;

    [[nodiscard]] const GpuMaterial& select_material(vec3 camera_position) const {
        return far_material != nullptr &&
                       compute_distance(bounds, camera_position) > near_material->source->far_distance
                   ? *far_material
                   : *near_material;
    }
};

struct GpuScene {
    std::vector<GpuInstance> instances;  ///< in the order of LoadedScene::instances
    Aabb bounds;
    std::shared_ptr<const Environment> environment;  ///< may be null
    std::vector<std::shared_ptr<const SceneMesh>> meshes;
    std::vector<std::shared_ptr<const GpuMaterial>> materials;
};

GpuScene upload_scene(ResourceCache& resources, const LoadedScene& scene);

}  // namespace relief::render

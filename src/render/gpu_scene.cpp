#include "render/gpu_scene.hpp"

#include <unordered_map>

#include <glm/matrix.hpp>

namespace relief::render {

GpuScene upload_scene(ResourceCache& resources, const LoadedScene& scene) {
    GpuScene uploaded;
    CompiledEffects effects;
    std::unordered_map<const ResolvedMaterial*, const GpuMaterial*> materials{{nullptr, nullptr}};
    const auto get_or_create_material = [&](const std::shared_ptr<const ResolvedMaterial>& source) {
        const auto [entry, is_new] = materials.try_emplace(source.get());
        if (is_new) {
            uploaded.materials.push_back(
                std::make_shared<GpuMaterial>(source->effect ? create_user_material(resources, source, effects)
                                                             : create_standard_material(resources, source)));
            entry->second = uploaded.materials.back().get();
        }
        return entry->second;
    };
    std::unordered_map<const Mesh*, const GpuMesh*> meshes;
    uploaded.instances.reserve(scene.instances.size());
    for (const Instance& instance : scene.instances) {
        const GpuMesh*& mesh = meshes[instance.mesh.get()];
        if (mesh == nullptr) mesh = uploaded.meshes.emplace_back(resources.get_mesh(instance.mesh)).get();
        Aabb bounds;
        bounds.extend(mesh->bounds, instance.world_from_object);
        uploaded.bounds.extend(bounds, mat4(1));
        uploaded.instances.push_back({mesh, get_or_create_material(instance.material),
                                      get_or_create_material(instance.material->far), instance.world_from_object,
                                      bounds, glm::determinant(glm::mat3(instance.world_from_object)) < 0});
    }
    if (scene.environment) uploaded.environment = resources.get_environment(scene.environment);
    return uploaded;
}

}  // namespace relief::render

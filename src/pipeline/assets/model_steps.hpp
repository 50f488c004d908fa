// Loads an entity's model. Shared by load_scene() and build_assets().
#pragma once

#include "geometry/model.hpp"
#include "material/dependency_tracker.hpp"
#include "scene/scene.hpp"

namespace relief {

struct ModelRecipe {
    std::filesystem::path mesh;  ///< the name of a built-in shape, a model file or a built .mesh file
    std::optional<float> crease_angle;
    bool clockwise = false;

    static ModelRecipe from_entity(const Entity& entity) {
        return {entity.mesh, entity.crease_angle, entity.clockwise};
    }
    auto operator<=>(const ModelRecipe&) const = default;
};

/// Whether `name` is valid for ModelRecipe::mesh.
bool is_mesh_source(const std::filesystem::path& name);

/// Imports are cached by content hash. Thread safe.
std::shared_ptr<const Model> load_model(const ModelRecipe& recipe, const SourceLocation& referenced_from,
                                        DependencyTracker& tracker);

}  // namespace relief

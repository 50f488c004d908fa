#pragma once

#include "geometry/model.hpp"
#include "material/dependency_tracker.hpp"
#include "scene/scene.hpp"

namespace relief {

/// Returns one reference for each of the model's materials: the file that replaces it in `entity`, or its conversion to
/// the standard effect with the entity's overrides. Throws if `entity` names a material that `model` does not have.
std::vector<MaterialReference> resolve_model_materials(const Entity& entity, const std::shared_ptr<const Model>& model,
                                                       DependencyTracker& tracker);

}  // namespace relief

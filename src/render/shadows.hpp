// Shadow map planning: the view and the casters of each map that a frame needs.
#pragma once

#include "render/gpu_scene.hpp"

namespace relief::render {

struct ShadowMap {
    View view;
    std::vector<int> casters;  ///< indices into GpuScene::instances
};

struct ShadowPlan {
    int resolution = 1;
    std::vector<ShadowMap> maps;
    std::vector<glm::ivec2> light_map_ranges;  ///< index range [x, y) in `maps`; empty if the light has no casters
    /// The kinds of caster in the maps; see relief_cast_shadow_on_relief(). Layers count as relief.
    bool has_relief = false;
    bool has_non_relief = false;
    bool has_non_relief_copies = false;  ///< each map is rendered a second time, without the relief casters
};

/// `layer_bounds` encloses the geometry of the scene's Layers.
ShadowPlan plan_shadows(const std::vector<Light>& lights, const GpuScene& scene, const Aabb& layer_bounds,
                        const View& camera);

ReliefShadowMap pack_shadow_map(const View& view);

}  // namespace relief::render

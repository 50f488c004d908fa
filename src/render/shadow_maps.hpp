// Renders the shadow maps of a ShadowPlan, and reuses those that are unchanged since the last frame.
#pragma once

#include "render/pass.hpp"

namespace relief::render {

class ShadowMaps {
public:
    explicit ShadowMaps(ResourceCache& resources);

    /// Also binds the maps for the frame's later passes.
    void draw(FrameContext& frame, const PreparedScene& scene, const ShadowPlan& plan);
    /// Call it only after the whole frame is recorded, because a failed recording is never executed.
    void commit_cache_keys() { cached_keys_ = std::move(pending_keys_); }

private:
    void bind(FrameContext& frame, const gpu::Texture& maps) const;

    gpu::Sampler nearest_sampler_;
    gpu::Sampler comparison_sampler_;
    gpu::Texture placeholder_;
    gpu::Texture maps_;
    std::weak_ptr<const GpuScene> scene_;
    /// A cache key per array layer, valid within `scene_`. An empty key means that the layer must be redrawn.
    std::vector<std::string> pending_keys_;
    std::vector<std::string> cached_keys_;
};

}  // namespace relief::render

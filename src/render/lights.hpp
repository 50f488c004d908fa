// The scene's lights in the GPU layout that shaders/relief/lights.h reads.
#pragma once

#include "render/clusters.hpp"
#include "render/shadows.hpp"

namespace relief::render {

/// An array stored in a texture with rows of `width` texels. It is uploaded only when its contents change.
class DataTexture {
public:
    DataTexture(std::string name, VkFormat format, int width)
        : options_{.name = std::move(name), .width = width, .format = format} {}
    const gpu::Texture& update(gpu::CommandList& commands, std::span<const std::byte> contents);
    [[nodiscard]] const gpu::Texture& get_texture() const { return texture_; }

private:
    gpu::TextureOptions options_;
    gpu::Texture texture_;
    std::vector<std::byte> contents_;
};

class LightData {
public:
    /// Light positions are stored relative to `origin`.
    void update(gpu::CommandList& commands, const std::vector<Light>& lights, const ShadowPlan& shadows, vec3 origin);

    void write_view_uniforms(ReliefView& view) const;
    void bind(Bindings& bindings, const gpu::Sampler& sampler) const;
    /// The defines that specialize the standard effect for these lights.
    [[nodiscard]] Defines get_defines(LightingMode passes) const;

    [[nodiscard]] const std::vector<ReliefLight>& get_light_data() const { return light_data_; }
    /// The indices of the lights whose range intersects `bounds`, which is relative to the same origin.
    [[nodiscard]] std::vector<int> find_lights_in_range(const Aabb& bounds) const;
    /// At most `max_count` of those: directional lights first, then by distance from the center of `bounds`.
    [[nodiscard]] std::vector<int> find_nearest_lights(const Aabb& bounds, std::size_t max_count) const;

private:
    std::vector<ReliefLight> light_data_;
    int unclustered_count_ = 0;
    std::vector<vec4> spheres_;
    ClusterGrid clusters_;
    DataTexture light_texture_{"lights", VK_FORMAT_R32G32B32A32_SFLOAT, sizeof(ReliefLight) / sizeof(vec4)};
    DataTexture cluster_texture_{"light clusters", VK_FORMAT_R32_SINT, 1 << RELIEF_CLUSTER_ROW_BITS};
    DataTexture shadow_view_texture_{"shadow views", VK_FORMAT_R32G32B32A32_SFLOAT,
                                     sizeof(ReliefShadowMap) / sizeof(vec4)};
};

}  // namespace relief::render

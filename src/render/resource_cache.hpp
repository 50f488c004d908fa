// GPU resources shared between scenes, deduplicated by content. Each lives as long as a scene references it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pipeline/assets/texture.hpp"
#include "render/program.hpp"

namespace relief::render {

struct GpuTexture {
    std::shared_ptr<const Texture> source;
    gpu::Texture texture;
};

struct SceneMesh : GpuMesh {
    std::shared_ptr<const Mesh> source;
};

/// With binormals, the two streams of a SceneMesh. Without, a single stream of Vertex.
VertexLayout make_mesh_layout(bool with_binormals);

/// The cube maps for image-based lighting.
struct Environment {
    std::shared_ptr<const GpuTexture> sky;  ///< a cube map
    gpu::Texture specular;
    gpu::Texture diffuse;
};

/// A cache of weak references, looked up by a non-unique name and a predicate.
template <typename Value>
class WeakCache {
public:
    std::shared_ptr<Value> get_or_create(const std::string& name, const auto& matches, const auto& create) {
        for (auto [entry, end] = entries_.equal_range(name); entry != end; ++entry) {
            if (std::shared_ptr<Value> value = entry->second.lock(); value && matches(*value)) return value;
        }
        std::shared_ptr<Value> created = create();
        entries_.emplace(name, created);
        return created;
    }

    void erase_expired() {
        std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
    }

private:
    std::multimap<std::string, std::weak_ptr<Value>> entries_;
};

/// Not thread safe. The returned resources are usable after flush().
class ResourceCache {
public:
    explicit ResourceCache(const gpu::Device& device);

    [[nodiscard]] const gpu::Device& get_device() const { return commands_.get_device(); }

    std::shared_ptr<const GpuTexture> get_texture(const std::shared_ptr<const Texture>& source);
    /// Converts an equirectangular panorama to a cube map. A cube map is uploaded unchanged.
    std::shared_ptr<const GpuTexture> get_cube_map(const std::shared_ptr<const Texture>& source);
    std::shared_ptr<const Environment> get_environment(const std::shared_ptr<const Texture>& source);
    std::shared_ptr<const SceneMesh> get_mesh(const std::shared_ptr<const Mesh>& source);
    /// `key` must identify every input of the program.
    std::shared_ptr<Program> get_program(const std::string& key, const std::function<Program()>& create);

    gpu::Sampler get_sampler(const gpu::SamplerOptions& options);
    gpu::Sampler get_sampler(const SamplerOverrides& use);
    /// A 1 × 1 texture. `color` is RGBA8.
    gpu::Texture get_solid_texture(std::array<std::uint8_t, 4> color, TextureType shape = TextureType::texture_2d);
    /// See relief_ggx_albedo in standard/shading.glsl.
    gpu::Texture get_ggx_albedo_lut();

    void flush();
    /// Call it instead of flush() after a failure. No resource created since the last flush() may still be referenced.
    void discard();

private:
    /// Bounds staging memory by submitting the pending uploads once they exceed a limit.
    void track_staging_bytes(std::size_t bytes);
    struct CubeFaceConstants;
    void render_cube_level(const gpu::Texture& cube, int level, const gpu::Texture& source,
                           CubeFaceConstants constants);

    gpu::CommandList commands_;
    std::size_t staging_bytes_ = 0;
    WeakCache<const GpuTexture> textures_;
    WeakCache<const GpuTexture> cubes_;
    WeakCache<const Environment> environments_;
    WeakCache<const SceneMesh> meshes_;
    WeakCache<Program> programs_;
    std::map<gpu::SamplerOptions, gpu::Sampler> samplers_;
    std::map<std::pair<std::array<std::uint8_t, 4>, TextureType>, gpu::Texture> solid_textures_;
    gpu::Texture ggx_albedo_lut_;
    Program cube_face_program_;
};

bool has_same_texels(const Texture& a, const Texture& b);

inline constexpr gpu::SamplerOptions linear_clamp_sampler{.address_u = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                                          .address_v = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
inline constexpr gpu::SamplerOptions nearest_clamp_sampler{VK_FILTER_NEAREST, VK_SAMPLER_MIPMAP_MODE_NEAREST,
                                                           VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                                           VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};

}  // namespace relief::render

#include "render/resource_cache.hpp"

#include <algorithm>

#include <glm/geometric.hpp>

#include "relief/semantics.h"

namespace relief::render {
namespace {

/// Indexed by TexelFormat.
constexpr std::array formats{VK_FORMAT_R8_UNORM,           VK_FORMAT_R16_UNORM,     VK_FORMAT_R16G16_UNORM,
                             VK_FORMAT_R8G8B8A8_UNORM,     VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_R16G16B16A16_UNORM,
                             VK_FORMAT_R16G16B16A16_SFLOAT};

VkSamplerAddressMode to_vk_address_mode(std::optional<WrapMode> wrap_mode) {
    if (wrap_mode.value_or(WrapMode::wrap) == WrapMode::wrap) return VK_SAMPLER_ADDRESS_MODE_REPEAT;
    if (wrap_mode == WrapMode::mirror) return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
    return wrap_mode == WrapMode::border ? VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER
                                         : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
}

}  // namespace

bool has_same_texels(const Texture& a, const Texture& b) {
    return &a == &b ||
           (a.format == b.format && a.width == b.width && a.face_count == b.face_count && a.levels == b.levels);
}

VertexLayout make_mesh_layout(bool with_binormals) {
    constexpr VkFormat vec2_format = VK_FORMAT_R32G32_SFLOAT;
    constexpr VkFormat vec3_format = VK_FORMAT_R32G32B32_SFLOAT;
    constexpr VkFormat vec4_format = VK_FORMAT_R32G32B32A32_SFLOAT;
    VertexLayout layout{{{RELIEF_POSITION, vec3_format, offsetof(Vertex, position)},
                         {RELIEF_NORMAL, vec3_format, offsetof(Vertex, normal)},
                         {RELIEF_TANGENT, vec4_format, offsetof(Vertex, tangent)},
                         {RELIEF_COLOR, vec4_format, offsetof(Vertex, color)},
                         {RELIEF_TEXCOORD, vec2_format, offsetof(Vertex, uv)},
                         {RELIEF_TEXCOORD + 1, vec2_format, offsetof(Vertex, second_uv)},
                         {RELIEF_TEXCOORD + 2, vec3_format, offsetof(Vertex, dp_du)},
                         {RELIEF_TEXCOORD + 3, vec3_format, offsetof(Vertex, dp_dv)}},
                        {sizeof(Vertex)}};
    if (with_binormals) {
        layout.attributes.push_back({RELIEF_BINORMAL, vec3_format, 0, 1});
        layout.vertex_strides.push_back(sizeof(glm::vec3));
    }
    return layout;
}

ResourceCache::ResourceCache(const gpu::Device& device)
    : commands_(device), cube_face_program_(device, "cube_face.frag") {}

std::shared_ptr<const GpuTexture> ResourceCache::get_texture(const std::shared_ptr<const Texture>& source) {
    const auto upload = [&] {
        constexpr VkComponentSwizzle red = VK_COMPONENT_SWIZZLE_R;
        const bool is_grayscale = source->format == TexelFormat::r8 || source->format == TexelFormat::r16;
        const gpu::Texture texture(
            get_device(), {.name = source->name,
                           .width = source->width,
                           .height = source->height,
                           .format = formats[static_cast<int>(source->format)],
                           .level_count = static_cast<int>(source->levels.size()),
                           .layer_count = source->face_count,
                           .type = source->face_count == 6 ? TextureType::cube : TextureType::texture_2d,
                           .swizzle = is_grayscale ? VkComponentMapping{red, red, red} : VkComponentMapping{}});
        for (int level = 0; level < texture.get_options().level_count; ++level) {
            commands_.upload(texture, gpu::as_bytes(source->levels[level]), level);
            track_staging_bytes(source->levels[level].size());
        }
        return std::make_shared<GpuTexture>(source, texture);
    };
    return textures_.get_or_create(
        source->name, [&](const GpuTexture& candidate) { return has_same_texels(*candidate.source, *source); }, upload);
}

std::shared_ptr<const SceneMesh> ResourceCache::get_mesh(const std::shared_ptr<const Mesh>& source) {
    const auto upload = [&] {
        std::vector<glm::vec3> binormals(source->vertices.size());
        std::ranges::transform(source->vertices, binormals.begin(), [](const Vertex& vertex) {
            return glm::cross(vertex.normal, glm::vec3(vertex.tangent)) * vertex.tangent.w;
        });
        const std::array contents{gpu::as_bytes(source->vertices), gpu::as_bytes(binormals),
                                  gpu::as_bytes(source->indices)};
        const gpu::Buffer buffer(get_device(),
                                 {source->name, contents[0].size() + contents[1].size() + contents[2].size()});
        std::vector<gpu::Buffer> slices;
        std::size_t offset = 0;
        for (const std::span<const std::byte> bytes : contents) {
            commands_.upload(slices.emplace_back(buffer.slice(offset, bytes.size())), bytes);
            offset += bytes.size();
        }
        track_staging_bytes(offset);
        const GpuMesh mesh{source->name,   {slices[0], slices[1]}, slices[2],
                           source->bounds, source->uv_min,         source->uv_max};
        return std::make_shared<SceneMesh>(mesh, source);
    };
    const auto matches = [&](const SceneMesh& candidate) {
        return candidate.source == source ||
               (candidate.source->vertices == source->vertices && candidate.source->indices == source->indices);
    };
    // A model's meshes often share one name, so the key includes the bounds.
    const std::string_view bounds_bytes(reinterpret_cast<const char*>(&source->bounds), sizeof(Aabb));
    return meshes_.get_or_create(source->name + std::string(bounds_bytes), matches, upload);
}

std::shared_ptr<Program> ResourceCache::get_program(const std::string& key, const std::function<Program()>& create) {
    return programs_.get_or_create(
        key, [](const Program&) { return true; }, [&] { return std::make_shared<Program>(create()); });
}

gpu::Sampler ResourceCache::get_sampler(const gpu::SamplerOptions& options) {
    return samplers_.try_emplace(options, get_device(), options).first->second;
}

gpu::Sampler ResourceCache::get_sampler(const SamplerOverrides& use) {
    const TextureFilter filter = use.filter.value_or(TextureFilter::anisotropic);
    // Lavapipe's anisotropic filter blurs magnified texels, and samples incorrectly with explicit derivatives.
    const bool is_anisotropic = filter == TextureFilter::anisotropic && !get_device().get_info().is_software;
    return get_sampler(
        gpu::SamplerOptions{.filter = filter == TextureFilter::nearest ? VK_FILTER_NEAREST : VK_FILTER_LINEAR,
                            .address_u = to_vk_address_mode(use.u),
                            .address_v = to_vk_address_mode(use.v),
                            .max_anisotropy = is_anisotropic ? 16 : 1,
                            .use_mipmaps = filter != TextureFilter::nearest});
}

gpu::Texture ResourceCache::get_solid_texture(std::array<std::uint8_t, 4> color, TextureType shape) {
    if (const auto found = solid_textures_.find({color, shape}); found != solid_textures_.end()) return found->second;
    const int layer_count = shape == TextureType::cube || shape == TextureType::cube_array ? 6 : 1;
    const gpu::Texture texture(get_device(), {.name = "solid color", .layer_count = layer_count, .type = shape});
    commands_.upload(texture, gpu::as_bytes(std::vector(layer_count, color)));
    return solid_textures_[{color, shape}] = texture;
}

void ResourceCache::track_staging_bytes(std::size_t bytes) {
    constexpr std::size_t max_staging_bytes = 64 << 20;
    staging_bytes_ += bytes;
    if (staging_bytes_ < max_staging_bytes) return;
    commands_.submit_and_wait();
    staging_bytes_ = 0;
}

void ResourceCache::discard() {
    commands_.discard();
    staging_bytes_ = 0;
    std::erase_if(solid_textures_, [](const auto& entry) { return !entry.second.is_initialized(); });
    if (!ggx_albedo_lut_.is_initialized()) ggx_albedo_lut_ = {};
}

void ResourceCache::flush() {
    commands_.submit_and_wait();
    staging_bytes_ = 0;
    textures_.erase_expired();
    cubes_.erase_expired();
    environments_.erase_expired();
    meshes_.erase_expired();
    programs_.erase_expired();
}

}  // namespace relief::render

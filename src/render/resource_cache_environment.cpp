// Image-based lighting with Karis's split-sum approximation ("Real Shading in Unreal Engine 4", 2013): an environment
// map prefiltered for each roughness, and a lookup table of the BRDF's directional albedo.
#include <bit>
#include <cmath>

#include <glm/geometric.hpp>
#include <glm/packing.hpp>

#include "render/resource_cache.hpp"
#include "render/shared.hpp"

namespace relief::render {

using glm::max;
using std::cos;
using std::sin;
using std::sqrt;

#include "relief/ggx.h"

namespace {

gpu::Texture create_cube_target(const gpu::Device& device, const std::string& name, int size, int level_count) {
    return {device, {name, size, size, VK_FORMAT_R16G16B16A16_SFLOAT, level_count, 6, TextureType::cube, 1, true}};
}

/// The mip level of `source` whose texels subtend the same angle as those of `level` of `cube`.
float get_matching_lod(const gpu::Texture& source, const gpu::Texture& cube, int level) {
    const int faces_across = source.get_options().type == TextureType::cube ? 1 : 4;
    return std::log2(static_cast<float>(source.get_options().width) / (faces_across * cube.get_extent(level).width));
}

vec2 integrate_ggx_albedo(float n_dot_v, float alpha, std::span<const vec3> half_vectors) {
    const vec3 to_eye(sqrt(1 - n_dot_v * n_dot_v), 0, n_dot_v);
    vec2 sum(0);
    for (const vec3& half_vector : half_vectors) {
        const float v_dot_h = glm::dot(to_eye, half_vector);
        const float n_dot_l = 2 * v_dot_h * half_vector.z - n_dot_v;
        if (n_dot_l <= 0) continue;
        const float fresnel = relief_fresnel_weight(v_dot_h);
        sum += vec2(1 - fresnel, fresnel) *
               (4 * relief_ggx_visibility(n_dot_v, n_dot_l, alpha) * n_dot_l * v_dot_h / half_vector.z);
    }
    return sum / static_cast<float>(half_vectors.size());
}

}  // namespace

/// The push constants of cube_face.frag.
struct ResourceCache::CubeFaceConstants {
    int face = 0;
    float min_lod = 0;
    float roughness = 0;
    int sample_count = 1;
    int is_diffuse = 0;
};

void ResourceCache::render_cube_level(const gpu::Texture& cube, int level, const gpu::Texture& source,
                                      CubeFaceConstants constants) {
    const bool is_panorama = source.get_options().type != TextureType::cube;
    const gpu::Sampler source_sampler =
        get_sampler(gpu::SamplerOptions{.address_v = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE});
    const gpu::Pipeline& pipeline = cube_face_program_.get_pipeline(
        make_pipeline_target({.color = cube}, is_panorama ? Defines{{"PANORAMA", "1"}} : Defines{}), fullscreen_state);
    constants.min_lod = get_matching_lod(source, cube, level);
    for (constants.face = 0; constants.face < 6; ++constants.face) {
        commands_.begin_pass({.color = cube, .level = level, .layer = constants.face});
        commands_.bind(pipeline, {{"source", source, source_sampler}});
        commands_.push_constants(constants);
        commands_.draw(3);
        commands_.end_pass();
    }
}

std::shared_ptr<const GpuTexture> ResourceCache::get_cube_map(const std::shared_ptr<const Texture>& source) {
    if (source->face_count == 6) return get_texture(source);
    const auto convert = [&] {
        const gpu::Texture panorama = get_texture(source)->texture;
        const int size = std::clamp<int>(std::bit_ceil<unsigned>(source->width / 4), 16, 2048);
        const gpu::Texture cube =
            create_cube_target(get_device(), source->name + " (cube map)", size, gpu::get_mip_count(size, size));
        for (int level = 0; level < cube.get_options().level_count; ++level)
            render_cube_level(cube, level, panorama, {});
        return std::make_shared<GpuTexture>(source, cube);
    };
    return cubes_.get_or_create(
        source->name, [&](const GpuTexture& candidate) { return has_same_texels(*candidate.source, *source); },
        convert);
}

std::shared_ptr<const Environment> ResourceCache::get_environment(const std::shared_ptr<const Texture>& source) {
    const std::shared_ptr<const GpuTexture> sky = get_cube_map(source);
    const auto prefilter = [&] {
        const gpu::Texture specular = create_cube_target(get_device(), "specular light", 256, RELIEF_SPECULAR_LEVELS);
        for (int level = 0; level < RELIEF_SPECULAR_LEVELS; ++level) {
            const float roughness = static_cast<float>(level) / (RELIEF_SPECULAR_LEVELS - 1);
            render_cube_level(specular, level, sky->texture,
                              {.roughness = roughness, .sample_count = level == 0 ? 1 : 8 << level});
        }
        const gpu::Texture diffuse = create_cube_target(get_device(), "diffuse light", 16, 1);
        render_cube_level(diffuse, 0, sky->texture, {.roughness = 1, .sample_count = 256, .is_diffuse = 1});
        return std::make_shared<Environment>(sky, specular, diffuse);
    };
    return environments_.get_or_create(
        source->name, [&](const Environment& candidate) { return candidate.sky == sky; }, prefilter);
}

gpu::Texture ResourceCache::get_ggx_albedo_lut() {
    if (ggx_albedo_lut_) return ggx_albedo_lut_;
    constexpr int size = 32;
    constexpr int sample_count = 128;
    std::vector<std::uint32_t> texels;
    std::array<vec3, sample_count> half_vectors{};
    for (int y = 0; y < size; ++y) {
        const float roughness = (y + 0.5F) / size;
        for (int i = 0; i < sample_count; ++i)
            half_vectors[i] = relief_ggx_half_vector(i, sample_count, roughness * roughness);
        for (int x = 0; x < size; ++x) {
            texels.push_back(
                glm::packUnorm2x16(integrate_ggx_albedo((x + 0.5F) / size, roughness * roughness, half_vectors)));
        }
    }
    const gpu::Texture lut(get_device(), {"GGX albedo", size, size, VK_FORMAT_R16G16_UNORM});
    commands_.upload(lut, gpu::as_bytes(texels));
    return ggx_albedo_lut_ = lut;
}

}  // namespace relief::render

#include "apps/compare/gpu_tracer.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "heightfield/trace/cpu_shader.hpp"
#include "heightfield/trace/measure.hpp"
#include "vulkan/command_list.hpp"

namespace relief {
namespace {

/// The push constants of shaders/compare/tracer.glsl.
struct PushConstants {
    glm::vec2 map_size{};
    glm::ivec2 frame_size{};
    glm::vec2 pixel_size{};
    glm::vec2 ray_extent{};
    float depth = 0;
    int ray_count = 0;
};

constexpr VkFormat target_format = VK_FORMAT_R32_SFLOAT;

glm::ivec2 get_texture_size(const gpu::Texture& texture) {
    return {texture.get_options().width, texture.get_options().height};
}

VkSamplerAddressMode to_vk_address_mode(WrapMode edge) {
    return edge == WrapMode::wrap ? VK_SAMPLER_ADDRESS_MODE_REPEAT : VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
}

ShaderSource make_shader_source(const char* file, ShaderStage stage, const Tracer& tracer) {
    ShaderSource source{.file = file, .stage = stage, .embedded = true};
    source.defines["METHOD"] = std::to_string(static_cast<int>(tracer.method));
    if (tracer.layers) source.defines["LAYERS"] = std::to_string(*tracer.layers);
    if (tracer.bisections) source.defines["BISECTIONS"] = std::to_string(*tracer.bisections);
    return source;
}

}  // namespace

GpuRelief::GpuRelief(const gpu::Device& device, const ConeMap& map, float relief_depth)
    : texture(device, {.name = "cone map",
                       .width = map.heights.width,
                       .height = map.heights.height,
                       .format = VK_FORMAT_R16G16_UNORM}),
      sampler(device, {.mip_filter = VK_SAMPLER_MIPMAP_MODE_NEAREST,
                       .address_u = to_vk_address_mode(map.options.edge.u),
                       .address_v = to_vk_address_mode(map.options.edge.v)}),
      depth(relief_depth) {
    std::vector<std::array<std::uint16_t, 2>> texels(map.heights.texels.size());
    for (std::size_t i = 0; i < texels.size(); ++i) {
        texels[i] = {map.heights.texels[i], static_cast<std::uint16_t>(257 * map.cones.texels[i])};
    }
    gpu::CommandList commands(device);
    commands.upload(texture, gpu::as_bytes(texels));
    commands.submit_and_wait();
}

gpu::Texture make_timing_target(const gpu::Device& device, int width, int height) {
    return {device,
            {.name = "hits",
             .width = width,
             .height = height,
             .format = target_format,
             .is_render_target = true,
             .is_storage = true}};
}

GpuTracer::GpuTracer(const gpu::Device& device, const Tracer& tracer)
    : device_(device),
      ray_list_pipeline_(device, compile_shader(make_shader_source("compare/rays.comp", ShaderStage::compute, tracer))),
      compute_pipeline_(device, compile_shader(make_shader_source("compare/frame.comp", ShaderStage::compute, tracer))),
      fragment_pipeline_(device,
                         compile_program({.file = "compare/frame.vert", .stage = ShaderStage::vertex, .embedded = true},
                                         make_shader_source("compare/frame.frag", ShaderStage::fragment, tracer)),
                         {.state = {.cull = CullMode::none}, .color_format = target_format}) {}

std::vector<TracedHit> GpuTracer::trace(const GpuRelief& relief, const std::vector<TextureRay>& rays) const {
    using ShaderHit = glsl::CpuShader::ReliefHit;
    const int count = static_cast<int>(rays.size());
    const gpu::Buffer hit_buffer(device_, {.name = "hits", .size = rays.size() * sizeof(ShaderHit)});
    gpu::CommandList commands(device_);
    commands.bind(ray_list_pipeline_, {{"cone_map", relief.texture, relief.sampler},
                                       {"Rays", commands.allocate_transient(gpu::as_bytes(rays))},
                                       {"Hits", hit_buffer}});
    commands.push_constants(
        PushConstants{.map_size = get_texture_size(relief.texture), .depth = relief.depth, .ray_count = count});
    commands.dispatch((count + 63) / 64);
    const gpu::Buffer readback = commands.download(hit_buffer);
    commands.submit_and_wait();

    std::vector<TracedHit> hits;
    hits.reserve(rays.size());
    for (const ShaderHit& hit : readback.as_span<ShaderHit>()) hits.push_back({.t = hit.t, .fetches = hit.fetch_count});
    return hits;
}

double GpuTracer::measure_ms(const GpuRelief& relief, double degrees, const gpu::Texture& target, ShaderStage stage,
                             int run_count) const {
    const glm::ivec2 map_size = get_texture_size(relief.texture);
    const PushConstants constants{
        .map_size = map_size,
        .frame_size = get_texture_size(target),
        .pixel_size = 1.0f / glm::vec2(get_texture_size(target)),
        .ray_extent = {compute_direction_uv(map_size, relief.depth, degrees, 0).x,
                       compute_direction_uv(map_size, relief.depth, degrees, std::numbers::pi / 2).y},
        .depth = relief.depth};
    const gpu::Binding cone_map{"cone_map", relief.texture, relief.sampler};
    gpu::CommandList commands(device_);
    std::vector<int> timestamps{commands.write_timestamp()};
    for (int run = 0; run < run_count; ++run) {
        if (stage == ShaderStage::compute) {
            commands.bind(compute_pipeline_, {cone_map, {"hit_depths", target}});
            commands.push_constants(constants);
            commands.dispatch((constants.frame_size.x + 7) / 8, (constants.frame_size.y + 15) / 16);
        } else {
            commands.begin_pass({.color = target});
            commands.bind(fragment_pipeline_, {cone_map});
            commands.push_constants(constants);
            commands.draw(3);
            commands.end_pass();
        }
        timestamps.push_back(commands.write_timestamp());
    }
    commands.submit_and_wait();
    double min_ms = std::numeric_limits<double>::infinity();
    for (int run = 0; run < run_count; ++run)
        min_ms = std::min(min_ms, commands.get_elapsed_ms(timestamps[run], timestamps[run + 1]));
    return min_ms;
}

}  // namespace relief

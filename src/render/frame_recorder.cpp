#include "render/frame_recorder.hpp"

#include <algorithm>
#include <format>

#include <glm/ext/matrix_transform.hpp>

#include "render/probe.hpp"

namespace relief::render {

using glm::clamp;
using glm::max;
using std::sqrt;

#include "relief/color.h"

namespace {

using PassType = PassSetup::PassType;

constexpr int msaa_sample_count = 4;  // required of every Vulkan device
constexpr VkFormat float_format = VK_FORMAT_R32G32B32A32_SFLOAT;

bool is_lit(DebugView show) {
    return show == DebugView::color || show == DebugView::linear;
}

PassType get_pass_type(DebugView show) {
    if (is_lit(show)) return PassType::lighting;
    return show == DebugView::depth ? PassType::depth : PassType::debug;
}

/// Without blending or multisampling, the standard effect can tone-map directly, which saves the resolve pass.
bool can_write_output_directly(const GpuScene& scene, const FrameOptions& options) {
    const auto is_opaque_standard = [](const auto& material) {
        return material->standard && !material->is_transparent();
    };
    return options.show == DebugView::color && options.samples == 1 && options.passes == LightingMode::single &&
           !options.force_float_target && !options.time_draws &&
           std::ranges::all_of(scene.materials, is_opaque_standard);
}

/// Half floats are precise enough for 8-bit output, unless many passes accumulate in them or the exposure makes their
/// range limits visible: intensities in lux exceed 65,504.
bool fits_half_floats(const FrameOptions& options, float exposure) {
    return options.show == DebugView::color && options.passes == LightingMode::single && exposure >= 1.0F / 64 &&
           exposure <= 64;
}

/// With a float depth buffer, reversed Z makes the relative precision of perspective depth nearly constant (Reed,
/// "Depth Precision Visualized", 2015). Orthographic depth is linear, and forward Z is more precise near the camera.
bool should_reverse_z(const GpuScene& scene, const View& view) {
    return !view.is_orthographic() && std::ranges::none_of(scene.materials, [](const auto& material) {
        return material->depth_convention == DepthConvention::forward_only;
    });
}

/// A projection matrix that overflows would silently render nothing.
void validate_projection(const View& view, const Camera& camera) {
    const vec4 sums = view.get_clip_from_world() * vec4(1);
    if (view.near >= view.far || !std::isfinite(sums.x + sums.y + sums.z + sums.w)) {
        camera.location.fail(std::format(
            "the camera's projection is degenerate: fov, ortho, aspect or near is out of range (near={}, far={})",
            view.near, view.far));
    }
}

/// The meshes' screen-space bounds plus a margin. Returns nullopt if anything may be drawn outside the meshes' bounds.
std::optional<VkRect2D> compute_screen_bounds(const PreparedScene& scene, const View& view) {
    const auto has_user_vertex_shader = [](const auto& material) { return material->has_user_vertex_shader; };
    if (scene.gpu_scene->environment || !scene.layers.empty() ||
        std::ranges::any_of(scene.gpu_scene->materials, has_user_vertex_shader))
        return std::nullopt;
    Aabb mesh_bounds;
    for (const GpuInstance& instance : scene.gpu_scene->instances) mesh_bounds.extend(instance.bounds, mat4(1));
    if (mesh_bounds.empty()) return std::nullopt;
    Aabb pixel_bounds;
    for (int corner = 0; corner < 8; ++corner) {
        const vec3 point = glm::mix(mesh_bounds.min, mesh_bounds.max, glm::bvec3(corner & 1, corner & 2, corner & 4));
        const vec4 clip = view.get_clip_from_world() * vec4(point - view.origin, 1);
        if (!std::isfinite(clip.x + clip.y) || clip.z <= 0 || clip.w <= 0) return std::nullopt;
        pixel_bounds.extend({(vec2(clip.x, -clip.y) / clip.w + 1.0F) / 2.0F * vec2(view.size), 0});
    }
    constexpr float margin_pixels = 3;
    const glm::ivec2 min_corner = glm::clamp(vec2(pixel_bounds.min) - margin_pixels, vec2(0), vec2(view.size - 1));
    const glm::uvec2 size =
        glm::ivec2(glm::clamp(vec2(pixel_bounds.max) + margin_pixels, vec2(min_corner + 1), vec2(view.size))) -
        min_corner;
    return VkRect2D{{min_corner.x, min_corner.y}, {size.x, size.y}};
}

/// The offset of sample `i` of `count` from the pixel center, in pixels: stratified in x, golden-ratio sequence in y.
vec2 get_jitter_offset(int i, int count) {
    const float centered_index = i - (count - 1) / 2.0F;
    return {centered_index / count, glm::fract(0.5F + centered_index * 0.618034F) - 0.5F};
}

/// Restricts the frustum to `scissor`, plus one pixel for jittered samples.
void restrict_frustum(View& view, const VkRect2D& scissor) {
    const vec2 corner(scissor.offset.x - 1, scissor.offset.y - 1);
    const vec2 min_corner = corner / vec2(view.size) * 2.0F - 1.0F;
    const vec2 max_corner =
        (corner + vec2(scissor.extent.width + 2, scissor.extent.height + 2)) / vec2(view.size) * 2.0F - 1.0F;
    view.set_frustum({min_corner.x, -max_corner.y}, {max_corner.x, -min_corner.y});
}

Defines make_scene_defines(const LightData& lights, const GpuScene& scene, const FrameOptions& options) {
    constexpr std::array names{"SHOW_UV", "SHOW_NORMAL", "DEPTH_PASS", "SHOW_STEPS"};
    if (!is_lit(options.show)) return {{names[static_cast<int>(options.show) - static_cast<int>(DebugView::uv)], "1"}};
    Defines defines = lights.get_defines(options.passes);
    if (scene.environment) defines.emplace("ENVIRONMENT", "1");
    return defines;
}

}  // namespace

vec4 get_clear_color(const PreparedScene& scene, DebugView show) {
    return {show == DebugView::color ? scene.lighting.background : vec3(0), 0};
}

FrameRecorder::FrameRecorder(ResourceCache& resources)
    : device_(resources.get_device()),
      nearest_sampler_(resources.get_sampler(nearest_clamp_sampler)),
      linear_sampler_(resources.get_sampler(linear_clamp_sampler)),
      black_cube_(resources.get_solid_texture({0, 0, 0, 255}, TextureType::cube)),
      override_material_(create_standard_material(resources, std::make_shared<ResolvedMaterial>("the bare mesh"))),
      sky_program_(device_, make_builtin_source("passes/sky.vert", ShaderStage::vertex),
                   make_builtin_source("passes/sky.frag", ShaderStage::fragment), {}),
      resolve_program_(device_, "finish.frag"),
      shadow_maps_(resources) {}

gpu::Texture FrameRecorder::get_render_target(const std::string& name, const FrameOptions& options, VkFormat format,
                                              int sample_count, bool is_reversed_z) {
    const gpu::TextureOptions requested{.name = name,
                                        .width = options.width,
                                        .height = options.height,
                                        .format = format,
                                        .sample_count = sample_count,
                                        .is_render_target = true,
                                        .is_reversed_z = is_reversed_z};
    const auto get_reuse_key = [](const gpu::TextureOptions& candidate) {
        return std::tie(candidate.width, candidate.height, candidate.format, candidate.sample_count,
                        candidate.is_reversed_z);
    };
    gpu::Texture& texture = targets_[name];
    if (texture && get_reuse_key(texture.get_options()) == get_reuse_key(requested)) return texture;
    texture = {};
    return texture = gpu::Texture(device_, requested);
}

void FrameRecorder::attach_depth_buffer(const std::string& name, const FrameContext& frame, int sample_count,
                                        PassSetup& setup) {
    const bool is_reversed_z = should_reverse_z(frame.scene, setup.view);
    setup.targets.depth = get_render_target(name, frame.options, VK_FORMAT_D32_SFLOAT, sample_count, is_reversed_z);
    setup.targets.clear_depth = setup.targets.depth.get_far_depth();
}

void FrameRecorder::draw_scene(FrameContext& frame, const PreparedScene& scene, PassSetup setup) {
    std::vector<int> visible;
    for (std::size_t i = 0; i < frame.scene.instances.size(); ++i) {
        const GpuInstance& instance = frame.scene.instances[i];
        if (setup.view.intersects_frustum(instance.bounds) ||
            instance.select_material(frame.camera_position).has_user_vertex_shader)
            visible.push_back(static_cast<int>(i));
    }
    ScenePass pass(frame, std::move(setup));
    pass.draw_instances(visible, [&] {
        for (const std::shared_ptr<Layer>& layer : scene.layers) layer->draw(pass);
        if (frame.scene.environment && frame.options.show == DebugView::color) pass.draw_sky(sky_program_);
    });
    pass.end();
}

void FrameRecorder::resolve(FrameContext& frame, const gpu::Texture& source, const gpu::PassOptions& targets,
                            Defines defines, const ReliefFinish& constants, BlendMode blend) {
    defines["SAMPLES"] = std::to_string(source.get_options().sample_count);
    RenderState state = fullscreen_state;
    state.blend = blend;
    const gpu::Pipeline& pipeline = resolve_program_.get_pipeline(make_pipeline_target(targets, defines), state);
    gpu::CommandList& commands = frame.commands;
    device_.set_debug_label(commands.get_handle(), "finish");
    const int start = commands.write_timestamp();
    commands.begin_pass(targets);
    commands.set_viewport({{}, {source.get_extent().width, source.get_extent().height}}, *targets.render_area);
    commands.bind(pipeline, {{"source", source, nearest_sampler_}});
    commands.push_constants(constants);
    commands.draw(3);
    commands.end_pass();
    const Timing time{start, commands.write_timestamp()};
    device_.set_debug_label(commands.get_handle(), nullptr);
    frame.record.passes.push_back({"finish", targets, {{"screen", "", pipeline, defines, state, 1, 1, time}}, time});
}

void FrameRecorder::prepare_lighting(FrameContext& frame, const PreparedScene& scene, const View& view) {
    Aabb layer_bounds;
    for (const std::shared_ptr<Layer>& layer : scene.layers) layer_bounds.extend(layer->get_bounds(), mat4(1));
    const std::vector<Light> no_lights;
    const std::vector<Light>& lights = is_lit(frame.options.show) ? scene.lighting.lights : no_lights;
    const ShadowPlan plan = plan_shadows(lights, frame.scene, layer_bounds, view);
    lights_.update(frame.commands, lights, plan, view.origin);
    lights_.write_view_uniforms(frame.view);
    lights_.bind(frame.bindings, nearest_sampler_);

    frame.view.time = frame.options.time;
    frame.view.ambient = scene.lighting.ambient;
    frame.view.horizon = scene.lighting.horizon;
    frame.view.exposure = scene.lighting.exposure;
    frame.view.environment_intensity = scene.lighting.environment_intensity;
    const Environment* environment = frame.scene.environment.get();
    frame.bindings["sky"] = {{}, environment ? environment->sky->texture : black_cube_, linear_sampler_};
    frame.bindings["relief_specular_light"] = {{}, environment ? environment->specular : black_cube_, linear_sampler_};
    frame.bindings["relief_diffuse_light"] = {{}, environment ? environment->diffuse : black_cube_, linear_sampler_};
    shadow_maps_.draw(frame, scene, plan);
}

void FrameRecorder::draw_probe_pixel(FrameContext& frame, const PreparedScene& scene, PassSetup setup) {
    setup.targets.color = get_render_target("probed color", frame.options, float_format);
    attach_depth_buffer("probed depth", frame, 1, setup);
    draw_scene(frame, scene, std::move(setup));
}

void FrameRecorder::draw_image(FrameContext& frame, const PreparedScene& scene, PassSetup setup) {
    const FrameOptions& options = frame.options;
    const bool is_color = options.show == DebugView::color;
    const int total_sample_count = is_lit(options.show) ? options.samples : 1;
    const int sample_count = total_sample_count == msaa_sample_count ? msaa_sample_count : 1;
    const int accumulation_count = total_sample_count / sample_count;
    Frame& record = frame.record;
    record.output = get_render_target("output", options, is_color ? VK_FORMAT_R8G8B8A8_UNORM : float_format);
    attach_depth_buffer("depth", frame, sample_count, setup);
    record.depth = setup.targets.depth;
    if (can_write_output_directly(frame.scene, options)) {
        const vec3 clear = relief_srgb_from_linear(relief_tone_map(scene.lighting.background * frame.view.exposure));
        setup.targets.color = record.output;
        setup.targets.clear_color = {clear.r, clear.g, clear.b, 1};
        setup.defines.emplace("DIRECT_OUTPUT", "1");
        draw_scene(frame, scene, std::move(setup));
        return;
    }

    const VkFormat format =
        fits_half_floats(options, frame.view.exposure) ? VK_FORMAT_R16G16B16A16_SFLOAT : float_format;
    if (options.show != DebugView::depth)
        record.color = setup.targets.color = get_render_target("color", options, format, sample_count);
    const mat4 projection = setup.view.clip_from_view;
    const mat4 raster_projection = setup.view.get_projection(record.depth.get_options().is_reversed_z);
    const ReliefFinish constants{{raster_projection[2][2], raster_projection[3][2]},
                                 frame.view.exposure,
                                 1.0F / accumulation_count,
                                 record.depth.get_far_depth()};
    Defines resolve_defines;
    if (is_color) resolve_defines.emplace("TONE_CURVE", "1");
    if (options.show == DebugView::depth)
        resolve_defines.emplace(setup.view.is_orthographic() ? "ORTHOGRAPHIC" : "PERSPECTIVE", "1");
    const Defines encoding_defines = is_color ? Defines{{"SRGB", "1"}} : Defines{};
    const gpu::PassOptions output_pass{.color = record.output, .render_area = setup.scissor};
    if (accumulation_count == 1) {
        draw_scene(frame, scene, std::move(setup));
        resolve_defines.insert(encoding_defines.begin(), encoding_defines.end());
        resolve(frame, record.color ? record.color : record.depth, output_pass, resolve_defines, constants);
        return;
    }
    gpu::PassOptions accumulation_pass{.color = get_render_target("accumulation", options, float_format),
                                       .clear_color = {{0, 0, 0, 0}},
                                       .render_area = setup.scissor};
    for (int accumulation_index = 0; accumulation_index < accumulation_count; ++accumulation_index) {
        const vec2 jitter = 2.0F * get_jitter_offset(accumulation_index, accumulation_count) / vec2(setup.view.size);
        setup.view.clip_from_view = glm::translate(mat4(1), vec3(jitter, 0)) * projection;
        draw_scene(frame, scene, setup);
        resolve(frame, record.color, accumulation_pass, resolve_defines, constants, BlendMode::add);
        accumulation_pass.clear_color.reset();
    }
    resolve(frame, accumulation_pass.color, output_pass, encoding_defines, {.weight = 1});
}

Frame FrameRecorder::record(gpu::CommandList& commands, const PreparedScene& scene, const FrameOptions& options,
                            PixelProbe* probe) {
    Frame record{.time = {commands.write_timestamp()}};
    Camera camera = scene.camera;
    for (const std::shared_ptr<Layer>& layer : scene.layers) layer->update(commands, scene, camera, options);
    View view(camera, {options.width, options.height});
    validate_projection(view, camera);
    FrameContext frame{commands, *scene.gpu_scene, lights_, options, camera.position, {}, {}, record};
    prepare_lighting(frame, scene, view);

    if (options.allow_cropping && probe == nullptr) record.render_area = compute_screen_bounds(scene, view);
    const VkRect2D full_rect{{},
                             {static_cast<std::uint32_t>(options.width), static_cast<std::uint32_t>(options.height)}};
    const VkRect2D area = probe != nullptr ? probe->get_pixel_rect() : record.render_area.value_or(full_rect);
    restrict_frustum(view, area);
    const vec4 background = get_clear_color(scene, options.show);
    const PassType type = get_pass_type(options.show);
    PassSetup setup{.name = "scene",
                    .type = type,
                    .view = view,
                    .targets = {.clear_color = {{background.r, background.g, background.b, 0}}, .render_area = area},
                    .scissor = area,
                    .defines = make_scene_defines(lights_, frame.scene, options),
                    .override_material = type == PassType::debug ? &override_material_ : nullptr,
                    .probe = probe};
    probe != nullptr ? draw_probe_pixel(frame, scene, std::move(setup)) : draw_image(frame, scene, std::move(setup));
    record.time.end_timestamp = commands.write_timestamp();
    shadow_maps_.commit_cache_keys();
    return record;
}

}  // namespace relief::render

#include "render/pass.hpp"

#include <algorithm>

#include <glm/matrix.hpp>

#include "base/parallel.hpp"
#include "render/probe.hpp"

namespace relief::render {
namespace {

using PassType = PassSetup::PassType;

template <typename Block>
gpu::Buffer upload_uniform_block(gpu::CommandList& commands, const Block& block) {
    return commands.allocate_transient(std::as_bytes(std::span(&block, 1)));
}

mat4 make_origin_relative(vec3 origin, mat4 world_from_object) {
    world_from_object[3] -= vec4(origin, 0);
    return world_from_object;
}

ReliefView apply_view_uniforms(ReliefView block, const View& view, bool is_reversed_z) {
    block.clip_from_view = view.get_projection(is_reversed_z);
    block.clip_from_world = block.clip_from_view * view.view_from_world;
    block.near_depth = is_reversed_z ? 1 : 0;
    block.view_from_world = view.view_from_world;
    block.world_from_clip = glm::inverse(block.clip_from_world);
    block.camera_position = glm::inverse(view.view_from_world)[3];
    block.eye = view.is_orthographic() ? vec4(-view.get_forward(), 0) : vec4(block.camera_position, 1);
    block.size = view.size;
    block.near_plane = view.near;
    block.far_plane = view.far;
    block.origin = view.origin;
    return block;
}

vec4 compute_uv_bounds(const DrawCall& draw) {
    const std::optional<ReliefMaterial>& standard = draw.material.standard;
    if (!standard) return {draw.mesh.uv_min, draw.mesh.uv_max};
    if (standard->tile_size.x != 0) return {-1e6F, -1e6F, 1e6F, 1e6F};
    mat4 transform(glm::mat2(vec2(standard->uv_from_mesh), vec2(standard->uv_from_mesh.z, standard->uv_from_mesh.w)));
    transform[3] = {standard->uv_offset, 0, 1};
    Aabb bounds;
    bounds.extend({{draw.mesh.uv_min, 0}, {draw.mesh.uv_max, 0}}, transform);
    return {vec2(bounds.min), vec2(bounds.max)};
}

}  // namespace

/// A material pass, with its state and target adjusted for this ScenePass.
struct ScenePass::DrawStep : MaterialPass {
    const PipelineTarget* target = nullptr;
};

struct ScenePass::DrawItem {
    const GpuMaterial* material;
    const GpuMesh* mesh;
    bool is_mirrored;
    float distance;
    int instance;

    [[nodiscard]] auto get_batch_key() const { return std::tie(material, mesh, is_mirrored); }
};

ScenePass::ScenePass(FrameContext& frame, PassSetup setup)
    : frame_(frame),
      setup_(std::move(setup)),
      standard_target_(make_pipeline_target(setup_.targets, setup_.defines)),
      user_target_(make_pipeline_target(setup_.targets)),
      raster_view_(upload_view_uniforms(user_target_.is_reversed_z)),
      forward_view_(user_target_.is_reversed_z ? upload_view_uniforms(false) : raster_view_),
      record_{setup_.name, setup_.targets} {
    if (setup_.probe != nullptr) {
        for (PipelineTarget* target : {&standard_target_, &user_target_}) target->defines.emplace("RELIEF_DEBUG", "1");
    }
    if (standard_target_.is_reversed_z) standard_target_.defines.emplace("REVERSED_Z", "1");
    get_commands().get_device().set_debug_label(get_commands().get_handle(), setup_.name.c_str());
    record_.time.start_timestamp = get_commands().write_timestamp();
    begin();
}

ScenePass::ViewUniforms ScenePass::upload_view_uniforms(bool is_reversed_z) const {
    ReliefView block = apply_view_uniforms(frame_.view, setup_.view, is_reversed_z);
    block.max_sample_offset = user_target_.sample_count > 1 ? 0.375F : 0;
    return {block, upload_uniform_block(frame_.commands, block)};
}

void ScenePass::begin() {
    get_commands().begin_pass(setup_.targets);
    const glm::uvec2 size = get_view().size;
    get_commands().set_viewport({{}, {size.x, size.y}}, setup_.scissor);
    setup_.targets.clear_color.reset();
    setup_.targets.clear_depth.reset();
}

void ScenePass::end() {
    get_commands().end_pass();
    record_.time.end_timestamp = get_commands().write_timestamp();
    get_commands().get_device().set_debug_label(get_commands().get_handle(), nullptr);
    frame_.record.passes.push_back(std::move(record_));
}

const GpuMaterial* ScenePass::apply_material_override(const GpuMaterial* material) const {
    return material->standard || setup_.override_material == nullptr ? material : setup_.override_material;
}

std::vector<ScenePass::DrawStep> ScenePass::get_draw_steps(const GpuMaterial& material) const {
    std::vector<DrawStep> steps;
    steps.reserve(material.passes.size() + 1);
    for (const MaterialPass& pass : material.passes)
        steps.push_back({pass, material.standard ? &standard_target_ : &user_target_});
    if (setup_.type == PassType::lighting) {
        if (!material.standard || frame_.options.passes == LightingMode::single) return steps;
        DrawStep& per_light_step = steps.emplace_back(steps[0]);
        per_light_step.per_light = true;
        per_light_step.state.blend = BlendMode::add;
        per_light_step.state.depth_write = false;
        return steps;
    }
    steps.resize(1);
    steps[0].per_light = false;
    if (material.standard) steps[0].state = {.cull = steps[0].state.cull};
    if (is_shadow_pass()) steps[0].state.cull = material.shadow_cull;
    return steps;
}

/// Relative to View::origin.
Aabb ScenePass::compute_bounds(const DrawCall& draw) const {
    Aabb bounds;
    for (const mat4& transform : draw.world_from_object)
        bounds.extend(draw.mesh.bounds, make_origin_relative(get_view().origin, transform));
    return bounds;
}

void ScenePass::draw(const DrawCall& draw) {
    if (draw.world_from_object.empty() || draw.mesh.indices.size() == 0) return;
    const gpu::Buffer instances =
        get_commands().allocate_transient(draw.world_from_object.size() * sizeof(ReliefInstance));
    std::ranges::transform(
        draw.world_from_object, instances.as_span<ReliefInstance>().begin(),
        [&](const mat4& transform) { return ReliefInstance{make_origin_relative(get_view().origin, transform)}; });
    get_commands().set_mesh(draw.mesh.streams, draw.mesh.indices, draw.mesh.index_size);
    for (const DrawStep& step : get_draw_steps(draw.material)) {
        if (!step.per_light) {
            draw_step(draw, step, instances, nullptr);
            continue;
        }
        // A relief hit may lie far outside the mesh's bounds.
        const Aabb lit_bounds = draw.material.is_traced ? Aabb{vec3(-1e30F), vec3(1e30F)} : compute_bounds(draw);
        for (const int light_index : frame_.lights.find_lights_in_range(lit_bounds))
            draw_step(draw, step, instances, &frame_.lights.get_light_data()[light_index]);
    }
}

void ScenePass::draw_step(const DrawCall& draw, const DrawStep& step, const gpu::Buffer& instances,
                          const ReliefLight* light) {
    const gpu::Pipeline& pipeline = step.program->get_pipeline(*step.target, step.state);
    std::vector<gpu::Binding> bindings;
    bindings.reserve(pipeline.get_slots().size());
    for (const ShaderResource& slot : pipeline.get_slots()) {
        bindings.push_back(slot.name == "ReliefInstances" ? gpu::Binding({}, instances)
                                                          : resolve_binding(slot, draw, light));
    }
    get_commands().bind_slots(pipeline, bindings);
    if (glm::determinant(glm::mat3(draw.world_from_object[0])) < 0) get_commands().set_mirrored(true);
    const auto index_count = static_cast<std::uint32_t>(draw.mesh.indices.size() / draw.mesh.index_size);
    const auto instance_count = static_cast<std::uint32_t>(draw.world_from_object.size());
    DrawRecord record{draw.mesh.name, draw.material.source->name, pipeline, {}, step.state, index_count / 3,
                      instance_count};
    if (frame_.options.time_draws || setup_.probe != nullptr) record.defines = step.program->get_defines(*step.target);
    for (const gpu::Binding& binding : bindings) {
        if (frame_.options.time_draws && binding.texture) record.textures.push_back(binding.texture);
    }
    record_draw(std::move(record), draw.instance, [&] { get_commands().draw_indexed(index_count, instance_count); });
}

void ScenePass::record_draw(DrawRecord record, int instance, const std::function<void()>& command) {
    if (frame_.options.time_draws) record.time.start_timestamp = get_commands().write_timestamp();
    command();
    if (frame_.options.time_draws && get_commands().get_device().get_info().is_software) {
        // Lavapipe defers shading until the pass ends, so the timestamps would otherwise exclude it.
        get_commands().end_pass();
        begin();
    }
    if (frame_.options.time_draws) record.time.end_timestamp = get_commands().write_timestamp();
    if (setup_.probe != nullptr) {
        get_commands().end_pass();
        setup_.probe->capture_after_draw(get_commands(), setup_.targets, record, instance);
        begin();
    }
    record_.draws.push_back(std::move(record));
}

gpu::Binding ScenePass::resolve_binding(const ShaderResource& slot, const DrawCall& draw, const ReliefLight* light) {
    const GpuMaterial& material = draw.material;
    if (const auto draw_binding = std::ranges::find(draw.bindings, slot.name, &gpu::Binding::name);
        draw_binding != draw.bindings.end())
        return *draw_binding;
    if (const auto found = material.bindings.find(slot.name); found != material.bindings.end()) return found->second;
    const ViewUniforms& view = material.depth_convention == DepthConvention::any ? raster_view_ : forward_view_;
    if (slot.name == "ReliefViewBlock") return {{}, view.buffer};
    if (slot.name == "ReliefRasterViewBlock") return {{}, raster_view_.buffer};
    if (slot.name == "ReliefMaterialBlock" && material.standard)
        return {{}, upload_uniform_block(get_commands(), *material.standard)};
    if (slot.name == "ReliefNearestLights") return {{}, upload_nearest_lights(draw)};
    if (slot.name == "ReliefDebugLog") return {{}, setup_.probe->create_debug_log(get_commands().get_device())};
    if (slot.name == "ReliefDrawBlock") {
        const ReliefDraw block{
            light != nullptr ? *light : null_light, compute_uv_bounds(draw), {}, light != nullptr ? 1 : 0};
        return {{}, upload_uniform_block(get_commands(), block)};
    }
    if (slot.kind == ResourceKind::uniform_block) {
        const auto get_lights = [&](std::size_t max_count) {
            if (light != nullptr) return std::vector{*light};
            std::vector<ReliefLight> nearest;
            for (const int light_index : frame_.lights.find_nearest_lights(compute_bounds(draw), max_count))
                nearest.push_back(frame_.lights.get_light_data()[light_index]);
            return nearest;
        };
        const gpu::Buffer block = get_commands().allocate_transient((slot.size + 15) / 16 * 16);
        write_uniform_block(
            slot, material.uniforms,
            {view.block, make_origin_relative(get_view().origin, draw.world_from_object[0]), get_lights},
            block.get_mapped_bytes());
        return {{}, block};
    }
    // In HLSL, each texture of the shader library has a separate sampler with this suffix.
    constexpr std::string_view sampler_suffix = "_sampler";
    std::string_view name = slot.name;
    if (name.ends_with(sampler_suffix)) name.remove_suffix(sampler_suffix.size());
    const auto found =
        frame_.bindings.find(slot.texture_type == TextureType::cube && !name.starts_with("relief_") ? "sky" : name);
    return found != frame_.bindings.end() ? found->second : gpu::Binding();
}

gpu::Buffer ScenePass::upload_nearest_lights(const DrawCall& draw) {
    gpu::Buffer buffer = get_commands().allocate_transient(draw.world_from_object.size() * sizeof(glm::ivec4));
    for (std::size_t i = 0; i < draw.world_from_object.size(); ++i) {
        glm::ivec4 light_indices(-1);
        const Aabb bounds = compute_bounds({draw.mesh, draw.material, draw.world_from_object.subspan(i, 1)});
        std::ranges::copy(frame_.lights.find_nearest_lights(bounds, 4), &light_indices.x);
        buffer.as_span<glm::ivec4>()[i] = light_indices;
    }
    return buffer;
}

void ScenePass::draw_sky(Program& sky) {
    constexpr RenderState sky_state{.cull = CullMode::none, .depth_write = false};
    PipelineTarget target = make_pipeline_target(setup_.targets);
    if (setup_.defines.contains("DIRECT_OUTPUT")) target.defines.emplace("DIRECT_OUTPUT", "1");
    const gpu::Pipeline& pipeline = sky.get_pipeline(target, sky_state);
    const gpu::Binding& cube = frame_.bindings.at("sky");
    get_commands().bind(pipeline, {{"ReliefViewBlock", raster_view_.buffer}, {"sky", cube.texture, cube.sampler}});
    record_draw({"sky", "environment", pipeline, {}, sky_state, 1, 1, {}, {cube.texture}}, -1,
                [&] { get_commands().draw(3); });
}

/// Compiles in parallel, since a scene's first frame may need dozens of pipelines.
void ScenePass::create_pipelines(std::span<const DrawItem> items) const {
    std::map<Program*, std::vector<DrawStep>> programs;
    std::set<const GpuMaterial*> visited;
    for (const DrawItem& item : items) {
        if (!visited.insert(item.material).second) continue;
        for (const DrawStep& step : get_draw_steps(*item.material)) {
            if (!step.program->has_pipeline(*step.target, step.state)) programs[step.program.get()].push_back(step);
        }
    }
    parallel_each(static_cast<int>(programs.size()), [&](int i) {
        for (const DrawStep& step : std::next(programs.begin(), i)->second)
            step.program->get_pipeline(*step.target, step.state);
    });
}

void ScenePass::draw_items(std::span<const DrawItem> items) {
    std::vector<mat4> transforms;
    for (auto first = items.begin(); first != items.end(); first += std::ssize(transforms)) {
        const GpuMaterial& material = *first->material;
        // A transparent entity must complete all its passes before the next one blends over it.
        const bool is_unbatched =
            !material.is_instanced || setup_.probe != nullptr ||
            (material.is_transparent() && (get_draw_steps(material).size() > 1 || material.passes[0].per_light));
        transforms.clear();
        for (auto item = first; item != items.end() && item->get_batch_key() == first->get_batch_key(); ++item) {
            transforms.push_back(frame_.scene.instances[item->instance].world_from_object);
            if (is_unbatched) break;
        }
        draw({*first->mesh, material, transforms, {}, first->instance});
    }
}

void ScenePass::draw_instances(std::span<const int> instances, const std::function<void()>& after_opaque) {
    std::vector<DrawItem> items;
    items.reserve(instances.size());
    const vec3 forward = get_view().get_forward();
    for (const int index : instances) {
        const GpuInstance& instance = frame_.scene.instances[index];
        items.push_back({apply_material_override(&instance.select_material(frame_.camera_position)), instance.mesh,
                         instance.is_mirrored, glm::dot(instance.bounds.center() - get_view().origin, forward), index});
    }
    create_pipelines(items);
    std::ranges::sort(items, {}, [](const DrawItem& item) { return std::pair(item.distance, item.instance); });
    const std::span<DrawItem> transparent = std::ranges::stable_partition(items, [&](const DrawItem& item) {
        return setup_.type != PassType::lighting || !item.material->is_transparent();
    });
    const std::span<DrawItem> opaque(items.data(), items.size() - transparent.size());

    // Batches are ordered by their nearest entity.
    std::map<std::tuple<const GpuMaterial*, const GpuMesh*, bool>, std::size_t> batch_indices;
    std::vector<std::vector<DrawItem>> batches;
    for (const DrawItem& item : opaque) {
        const auto [batch_index, is_new] = batch_indices.try_emplace(item.get_batch_key(), batches.size());
        (is_new ? batches.emplace_back() : batches[batch_index->second]).push_back(item);
    }
    for (const std::vector<DrawItem>& batch : batches) draw_items(batch);
    after_opaque();
    std::ranges::stable_sort(transparent, std::greater(), &DrawItem::distance);
    draw_items(transparent);
}

}  // namespace relief::render

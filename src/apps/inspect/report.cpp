#include "apps/inspect/report.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "apps/inspect/texel_reader.hpp"
#include "base/text.hpp"
#include "render/view.hpp"

namespace relief::inspect {
namespace {

DrawReport make_draw_report(const render::DrawRecord& draw) {
    const RenderState& state = draw.state;
    std::vector<std::string> defines;
    for (const auto& [name, value] : draw.defines)
        defines.push_back(value == "1" ? name : std::format("{}={}", name, value));
    std::vector<std::string> resource_names;
    for (const ShaderResource& slot : draw.pipeline.get_slots()) {
        if (!std::ranges::contains(resource_names, slot.name)) resource_names.push_back(slot.name);
    }
    return {draw.name,
            draw.material,
            draw.time.milliseconds,
            draw.triangle_count,
            draw.instance_count,
            {{"shader", draw.pipeline.get_name()},
             {"cull", make_enum_value(state.cull)},
             {"front_face", make_enum_value(state.front_face)},
             {"depth_test", make_enum_value(state.depth_test)},
             {"depth_write", state.depth_write},
             {"blend", make_enum_value(state.blend)},
             {"wireframe", state.wireframe},
             {"defines", join(defines, " ")},
             {"reads", join(resource_names, " ")}}};
}

PropertyList get_target_properties(const gpu::PassOptions& targets) {
    PropertyList properties;
    const auto add_attachment = [&](const char* attachment, const gpu::Texture& texture) {
        if (texture)
            properties.push_back(
                {attachment, texture.get_options().name + ": " + describe_texture(texture.get_options())});
    };
    add_attachment("color", targets.color);
    add_attachment("depth", targets.depth);
    if (targets.layer > 0) properties.push_back({"layer", make_number_value(targets.layer)});
    if (const auto& clear = targets.clear_color)
        properties.push_back({"clear_color", std::vector(clear->begin(), clear->end())});
    if (targets.clear_depth)
        properties.push_back({"clear_depth", make_number_value(targets.depth.to_forward_depth(*targets.clear_depth))});
    return properties;
}

/// Returns the material that `event` drew with: the instance's own or its far LOD. Null if there is no instance.
const render::PreparedMaterial* find_material(const render::PixelEvent& event, const LoadedScene& loaded,
                                              const render::PreparedScene& scene) {
    if (event.instance < 0) return nullptr;
    const ResolvedMaterial* source = loaded.instances[event.instance].material.get();
    if (source->far && source->far->name == event.draw.material) source = source->far.get();
    const auto found =
        std::ranges::find(scene.materials, source, [](const auto& candidate) { return candidate->source.get(); });
    return found != scene.materials.end() ? found->get() : nullptr;
}

PropertyList get_output_properties(const render::PixelEvent& event, const render::PreparedScene& scene, glm::ivec2 size,
                                   glm::ivec2 pixel) {
    PropertyList properties{{"color", make_number_value(event.color.r, event.color.g, event.color.b, event.color.a)},
                            {"depth", make_number_value(event.depth)}};
    // A render layer may use near and far planes other than the camera's, so its depth cannot be unprojected.
    if (event.depth >= 1 || !scene.layers.empty()) return properties;
    const render::View view(scene.camera, size);
    const glm::dvec2 clip = ((glm::dvec2(pixel) + 0.5) / glm::dvec2(view.size) * 2.0 - 1.0) * glm::dvec2(1, -1);
    // Interpolating between the planes avoids the rounding of the float projection matrix.
    const double distance = view.is_orthographic() ? std::lerp(view.near, view.far, event.depth)
                                                   : 1 / std::lerp(1.0 / view.near, 1.0 / view.far, event.depth);
    const glm::dvec2 scale(view.clip_from_view[0][0], view.clip_from_view[1][1]);
    const glm::dvec4 view_position(clip / scale * (view.is_orthographic() ? 1 : distance), -distance, 1);
    const glm::vec3 world =
        glm::dvec3(glm::inverse(glm::dmat4(view.view_from_world)) * view_position) + glm::dvec3(view.origin);
    properties.push_back({"distance", make_number_value(distance)});
    properties.push_back({"position", make_number_value(world.x, world.y, world.z)});
    return properties;
}

}  // namespace

FrameReport make_frame_report(const render::Frame& frame, const render::PreparedScene& scene) {
    FrameReport report{frame.time.milliseconds};
    const auto add_texture = [&](const gpu::Texture& texture, const std::string& name, bool is_target) {
        if (!texture || std::ranges::contains(report.textures, texture, &TextureReport::texture)) return;
        if (texture == frame.depth) report.depth_buffer_index = static_cast<int>(report.textures.size());
        report.textures.push_back({name, texture, is_target});
    };
    for (const auto& material : scene.materials) {
        const std::string owner = std::filesystem::path(material->source->name).filename().string();
        for (const auto& [name, texture] : material->maps) {
            add_texture(texture, scene.materials.size() > 1 ? std::format("{} map of {}", name, owner) : name + " map",
                        false);
        }
    }
    for (const render::PassRecord& pass : frame.passes) {
        PassReport& entry =
            report.passes.emplace_back(pass.name, pass.time.milliseconds, get_target_properties(pass.targets));
        for (const render::DrawRecord& draw : pass.draws) entry.draws.push_back(make_draw_report(draw));
        for (const gpu::Texture& target : {pass.targets.color, pass.targets.depth}) {
            if (target) add_texture(target, target.get_options().name, true);
        }
    }
    for (const render::PassRecord& pass : frame.passes) {
        for (const render::DrawRecord& draw : pass.draws) {
            for (const gpu::Texture& texture : draw.textures) add_texture(texture, texture.get_options().name, false);
        }
    }
    return report;
}

PixelReport make_pixel_report(render::Renderer& renderer, const LoadedScene& loaded, const render::PreparedScene& scene,
                              const render::FrameOptions& options, glm::ivec2 pixel) {
    PixelReport report{pixel};
    for (const render::PixelEvent& event : renderer.probe(scene, options, pixel)) {
        PixelDraw& entry = report.draws.emplace_back(
            make_draw_report(event.draw), get_output_properties(event, scene, {options.width, options.height}, pixel));
        for (const render::DebugValue& value : event.debug) {
            entry.debug.push_back({std::format("line {}", value.line),
                                   std::vector(&value.value.x, &value.value.x + value.component_count)});
        }
        const render::PreparedMaterial* material = find_material(event, loaded, scene);
        if (material == nullptr) continue;
        const Entity& entity = loaded.entities[loaded.instances[event.instance].entity];
        if (!entity.name.empty()) entry.output.push_back({"entity", entity.name});
        for (const render::Parameter& parameter : material->parameters) {
            entry.parameters.push_back({parameter.name, parameter.value.value});
        }
        if (event.ray) entry.ray = plot_ray(*event.ray, *material);
    }
    return report;
}

MemoryReport::MemoryReport(const gpu::Device& device) : objects(device.get_live_objects()) {
    std::ranges::stable_sort(objects, std::greater(), &gpu::LiveObject::byte_count);
    for (const gpu::LiveObject& object : objects) bytes += object.byte_count;
}

}  // namespace relief::inspect

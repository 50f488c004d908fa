#include "render/shadow_maps.hpp"

#include <format>
#include <utility>

#include "base/archive.hpp"

namespace relief::render {
namespace {

gpu::Texture create_depth_array(const gpu::Device& device, const std::string& name, int size, int layer_count) {
    return {device, {name, size, size, VK_FORMAT_D32_SFLOAT, 1, layer_count, TextureType::texture_2d_array, 1, true}};
}

gpu::SamplerOptions make_comparison_sampler_options() {
    gpu::SamplerOptions options = linear_clamp_sampler;
    options.mip_filter = VK_SAMPLER_MIPMAP_MODE_NEAREST;
    options.compare_op = VK_COMPARE_OP_LESS_OR_EQUAL;
    return options;
}

std::string make_cache_key(const ShadowMap& map, const FrameContext& frame) {
    std::vector<char> uses_far_material;
    for (const int caster : map.casters) {
        const GpuMaterial& material = frame.scene.instances[caster].select_material(frame.camera_position);
        if (!material.standard) return {};  // a user shader may depend on the time or the lights
        uses_far_material.push_back(static_cast<char>(&material == frame.scene.instances[caster].far_material));
    }
    return serialize(map.view.origin, map.view.get_clip_from_world(), map.casters, uses_far_material);
}

}  // namespace

ShadowMaps::ShadowMaps(ResourceCache& resources)
    : nearest_sampler_(resources.get_sampler(nearest_clamp_sampler)),
      comparison_sampler_(resources.get_sampler(make_comparison_sampler_options())),
      placeholder_(create_depth_array(resources.get_device(), "shadow map placeholder", 1, 1)) {}

void ShadowMaps::bind(FrameContext& frame, const gpu::Texture& maps) const {
    frame.bindings["relief_shadow_maps"] = {{}, maps, comparison_sampler_};
    frame.bindings["relief_shadow_depths"] = {{}, maps, nearest_sampler_};
}

void ShadowMaps::draw(FrameContext& frame, const PreparedScene& scene, const ShadowPlan& plan) {
    const int map_count = static_cast<int>(plan.maps.size());
    const int layer_count = plan.has_non_relief_copies ? 2 * map_count : map_count;
    frame.view.has_relief_casters = plan.has_relief ? 1 : 0;
    frame.view.non_relief_layer_offset = plan.has_non_relief_copies ? map_count : plan.has_relief ? -1 : 0;
    // A user shader that samples shadow maps also runs in the shadow pass, so bind a placeholder meanwhile.
    if (!placeholder_.is_initialized()) {
        frame.commands.begin_pass({.depth = placeholder_, .clear_depth = 1});
        frame.commands.end_pass();
    }
    bind(frame, placeholder_);
    std::vector<std::string> cached_keys = std::exchange(cached_keys_, {});
    pending_keys_.assign(layer_count, {});
    if (!maps_ || maps_.get_options().width != plan.resolution || maps_.get_options().layer_count != layer_count)
        maps_ = {};
    if (map_count == 0) return;
    if (!maps_.is_initialized() || scene_.lock() != scene.gpu_scene || frame.options.time_draws) cached_keys.clear();
    if (!maps_) maps_ = create_depth_array(frame.commands.get_device(), "shadow maps", plan.resolution, layer_count);
    cached_keys.resize(layer_count);
    scene_ = scene.gpu_scene;

    const auto size = static_cast<std::uint32_t>(plan.resolution);
    for (int layer = 0; layer < layer_count; ++layer) {
        ShadowMap map = plan.maps[layer % map_count];
        const bool is_non_relief_copy = layer >= map_count;
        std::erase_if(map.casters, [&](int i) {
            return is_non_relief_copy && frame.scene.instances[i].select_material(frame.camera_position).is_traced;
        });
        if (is_non_relief_copy || scene.layers.empty()) pending_keys_[layer] = make_cache_key(map, frame);
        if (!pending_keys_[layer].empty() && pending_keys_[layer] == cached_keys[layer]) continue;
        ScenePass pass(frame, {.name = std::format("shadow map {}{}", layer % map_count,
                                                   is_non_relief_copy ? ", without relief" : ""),
                               .type = PassSetup::PassType::shadow,
                               .view = map.view,
                               .targets = {.depth = maps_, .layer = layer, .clear_depth = 1},
                               .scissor = {{}, {size, size}},
                               .defines = {{"DEPTH_PASS", "1"}, {"SHADOW_PASS", "1"}}});
        pass.draw_instances(map.casters, [&] {
            if (is_non_relief_copy) return;
            for (const std::shared_ptr<Layer>& scene_layer : scene.layers) scene_layer->draw(pass);
        });
        pass.end();
    }
    bind(frame, maps_);
}

}  // namespace relief::render

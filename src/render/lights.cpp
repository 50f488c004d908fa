#include "render/lights.hpp"

#include <algorithm>
#include <cstring>
#include <format>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

namespace relief::render {
namespace {

/// One texture row per light: maxImageDimension2D is at least this on desktop GPUs.
constexpr std::size_t max_light_count = 16384;

ReliefLight pack_light(const Light& light, glm::ivec2 shadow_maps, vec3 origin) {
    ReliefLight packed_light{
        .position = {-light.direction, 0},
        .color = {light.color * light.intensity, 0},
        .attenuation = {1, 0, 0, 0},
        .spot = {0, 0, 0, 1},
        .shadow = {light.shadows, std::tan(glm::radians(light.softness)), shadow_maps.x, shadow_maps.y}};
    if (light.type == LightType::directional) return packed_light;
    packed_light.position = {light.position - origin, 1};
    packed_light.attenuation = {light.attenuation, 0};
    if (light.range) packed_light.color.w = 1 / std::clamp(*light.range, 1e-20F, 1e18F);
    if (light.type == LightType::spot) {
        const float outer = std::cos(glm::radians(light.outer_angle));
        packed_light.spot =
            vec4(light.direction, -outer) / std::max(std::cos(glm::radians(light.inner_angle)) - outer, 1e-4F);
    }
    return packed_light;
}

}  // namespace

const gpu::Texture& DataTexture::update(gpu::CommandList& commands, std::span<const std::byte> contents) {
    const std::size_t row_size = gpu::get_texel_size(options_.format) * options_.width;
    std::vector<std::byte> padded(contents.begin(), contents.end());
    padded.resize(std::max<std::size_t>((contents.size() + row_size - 1) / row_size, 1) * row_size);
    // The texture is uninitialized again if the commands that uploaded it were discarded.
    if (padded == contents_ && texture_.is_initialized()) return texture_;
    options_.height = static_cast<int>(padded.size() / row_size);
    texture_ = gpu::Texture(commands.get_device(), options_);
    commands.upload(texture_, padded);
    contents_ = std::move(padded);
    return texture_;
}

void LightData::update(gpu::CommandList& commands, const std::vector<Light>& lights, const ShadowPlan& shadows,
                       vec3 origin) {
    if (lights.size() > max_light_count)
        lights[max_light_count].location.fail(
            std::format("light count {} exceeds the maximum of {}", lights.size(), max_light_count));
    light_data_.clear();
    for (std::size_t i = 0; i < lights.size(); ++i)
        light_data_.push_back(pack_light(lights[i], shadows.light_map_ranges[i], origin));
    auto finite_range_lights = std::ranges::stable_partition(
        light_data_, [](const ReliefLight& packed_light) { return packed_light.color.w == 0; });
    std::vector<vec4> spheres;
    if (light_data_.size() > RELIEF_MAX_INLINE_LIGHTS) {
        for (const ReliefLight& packed_light : finite_range_lights)
            spheres.emplace_back(vec3(packed_light.position), 1 / packed_light.color.w);
    }
    const int unclustered_count = static_cast<int>(light_data_.size() - spheres.size());
    if (spheres != spheres_ || unclustered_count != unclustered_count_ ||
        !cluster_texture_.get_texture().is_initialized()) {
        clusters_ = cluster_lights(spheres, unclustered_count);
        cluster_texture_.update(commands, gpu::as_bytes(clusters_.entries));
        spheres_ = std::move(spheres);
        unclustered_count_ = unclustered_count;
    }
    light_texture_.update(commands, gpu::as_bytes(light_data_));
    std::vector<ReliefShadowMap> views(shadows.maps.size());
    std::ranges::transform(shadows.maps, views.begin(), pack_shadow_map, &ShadowMap::view);
    shadow_view_texture_.update(commands, gpu::as_bytes(views));
}

void LightData::write_view_uniforms(ReliefView& view) const {
    view.cluster_origin = clusters_.origin;
    view.clusters_per_meter = clusters_.cells_per_meter;
    view.cluster_counts = clusters_.cell_counts;
    view.unclustered_lights = unclustered_count_;
    view.light_count = static_cast<int>(light_data_.size());
    std::copy_n(light_data_.begin(), std::min(view.light_count, RELIEF_MAX_INLINE_LIGHTS), view.inline_lights);
}

void LightData::bind(Bindings& bindings, const gpu::Sampler& sampler) const {
    bindings["relief_lights"] = {{}, light_texture_.get_texture(), sampler};
    bindings["relief_clusters"] = {{}, cluster_texture_.get_texture(), sampler};
    bindings["relief_shadow_views"] = {{}, shadow_view_texture_.get_texture(), sampler};
}

Defines LightData::get_defines(LightingMode passes) const {
    Defines defines;
    const auto define_if = [&](const char* name, bool expected_any, bool (*predicate)(const ReliefLight&)) {
        if (std::ranges::any_of(light_data_, predicate) == expected_any) defines.emplace(name, "1");
    };
    define_if("RELIEF_NO_FALLOFF", false,
              [](const ReliefLight& light) { return light.color.w > 0 || light.attenuation != vec4(1, 0, 0, 0); });
    define_if("RELIEF_NO_SPOTS", false, [](const ReliefLight& light) { return vec3(light.spot) != vec3(0); });
    define_if("SHADOWS", true, [](const ReliefLight& light) { return light.shadow.x > 0; });
    define_if("SHADOW_MAPS", true, [](const ReliefLight& light) { return light.shadow.w > light.shadow.z; });
    define_if("RELIEF_NO_SOFT_SHADOWS", false,
              [](const ReliefLight& light) { return light.shadow.x * light.shadow.y > 0; });
    if (passes == LightingMode::multi) {
        defines.emplace("PER_LIGHT_PASS", "1");
    } else if (light_data_.size() <= RELIEF_MAX_INLINE_LIGHTS) {
        defines["INLINE_LIGHT_COUNT"] = std::to_string(light_data_.size());
    } else if (spheres_.empty()) {
        defines.emplace("RELIEF_NO_CLUSTERS", "1");
    }
    return defines;
}

std::vector<int> LightData::find_lights_in_range(const Aabb& bounds) const {
    std::vector<int> found;
    for (int i = 0; i < std::ssize(light_data_); ++i) {
        if (compute_distance(bounds, light_data_[i].position) * light_data_[i].color.w < 1) found.push_back(i);
    }
    return found;
}

std::vector<int> LightData::find_nearest_lights(const Aabb& bounds, std::size_t max_count) const {
    std::vector<int> found = find_lights_in_range(bounds);
    const auto end = found.begin() + static_cast<int>(std::min(max_count, found.size()));
    std::ranges::partial_sort(found, end, {}, [&](int i) {
        return std::pair(glm::distance(bounds.center(), vec3(light_data_[i].position)) * light_data_[i].position.w, i);
    });
    found.erase(end, found.end());
    return found;
}

}  // namespace relief::render

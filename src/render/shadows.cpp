#include "render/shadows.hpp"

#include <algorithm>
#include <format>

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

namespace relief::render {
namespace {

/// The fraction of a map's width that its contents occupy. The margin is for filtering and for clamped lookups.
constexpr float usable_fraction = 0.9F;
constexpr int max_cascade_count = 4;
constexpr float cascade_ratio = 4;
constexpr float max_single_map_spot_angle = 60;
/// maxImageArrayLayers is at least this on desktop GPUs.
constexpr std::size_t max_shadow_map_count = 2048;

Aabb transform_bounds(const Aabb& bounds, const mat4& transform) {
    Aabb result;
    result.extend(bounds, transform);
    return result;
}

mat4 make_view_matrix(vec3 position, vec3 direction) {
    const vec3 up = std::abs(direction.y) < 0.99F ? vec3(0, 1, 0) : vec3(0, 0, -1);
    return glm::translate(glm::lookAt(vec3(0), direction, up), -position);
}

/// A planar mesh with no geometry behind it shadows nothing, and tracing its relief could cost as much as the frame.
bool has_nothing_behind(const GpuInstance& instance, const Light& light, const Aabb& scene_bounds) {
    const Aabb& local_bounds = instance.mesh->bounds;
    for (int axis = 0; axis < 3; ++axis) {
        if (local_bounds.min[axis] != local_bounds.max[axis]) continue;
        const mat4& transform = instance.world_from_object;
        vec3 normal = glm::normalize(glm::cross(vec3(transform[(axis + 1) % 3]), vec3(transform[(axis + 2) % 3])));
        const vec3 point = transform * vec4(local_bounds.center(), 1);
        if (glm::dot(normal, light.type == LightType::directional ? -light.direction : light.position - point) < 0)
            normal = -normal;
        return project_bounds(scene_bounds, {normal, -glm::dot(normal, point)}).x >=
               -1e-6F * glm::distance(scene_bounds.min, scene_bounds.max);
    }
    return false;
}

class ShadowPlanner {
public:
    ShadowPlanner(const GpuScene& scene, const Aabb& layer_bounds, const View& camera)
        : scene_(scene), layer_bounds_(layer_bounds), camera_(camera), scene_bounds_(scene.bounds) {
        scene_bounds_.extend(layer_bounds, mat4(1));
    }

    void add_light(const Light& light, ShadowPlan& plan) {
        casters_.clear();
        caster_bounds_ = layer_bounds_;
        for (std::size_t i = 0; i < scene_.instances.size(); ++i) {
            const GpuInstance& instance = scene_.instances[i];
            const bool is_in_range = light.type == LightType::directional || !light.range ||
                                     compute_distance(instance.bounds, light.position) < *light.range;
            const GpuMaterial& material = instance.select_material(camera_.get_position());
            if (!material.casts_shadows || !is_in_range) continue;
            if (!material.has_user_vertex_shader && has_nothing_behind(instance, light, scene_bounds_)) continue;
            casters_.push_back(static_cast<int>(i));
            caster_bounds_.extend(instance.bounds.min);
            caster_bounds_.extend(instance.bounds.max);
            (material.is_traced ? plan.has_relief : plan.has_non_relief) = true;
        }
        if (caster_bounds_.empty()) return;
        for (View& view :
             light.type == LightType::directional ? make_cascade_views(light) : make_point_or_spot_views(light)) {
            view.origin = camera_.origin;
            view.set_frustum();
            ShadowMap& map = plan.maps.emplace_back(view);
            std::ranges::copy_if(casters_, std::back_inserter(map.casters),
                                 [&](int i) { return view.intersects_frustum(scene_.instances[i].bounds); });
        }
    }

private:
    /// The bounds of the camera frustum from the near plane to `depth`, transformed by `target_from_world`.
    [[nodiscard]] Aabb compute_frustum_bounds(const mat4& target_from_world, float depth) const {
        const mat4 target_from_view = target_from_world * glm::inverse(camera_.view_from_world);
        const vec2 half_extent(1 / camera_.clip_from_view[0][0], 1 / camera_.clip_from_view[1][1]);
        Aabb bounds;
        for (const float z : {camera_.near, depth}) {
            const vec2 corner = camera_.is_orthographic() ? half_extent : half_extent * z;
            bounds.extend({{-corner, -z}, {corner, -z}}, target_from_view);
        }
        return bounds;
    }

    /// Each cascade contains the previous one, so a point outside all of them is outside the casters or the view.
    [[nodiscard]] std::vector<View> make_cascade_views(const Light& light) const {
        const mat4 relative_from_world = glm::translate(mat4(1), -camera_.origin);
        const Aabb view_space_bounds = transform_bounds(scene_bounds_, camera_.view_from_world * relative_from_world);
        const float farthest = std::clamp(-view_space_bounds.min.z, camera_.near, camera_.far);
        const float nearest = std::max(compute_distance(scene_bounds_, camera_.get_position()), camera_.near);
        const mat4 light_rotation = make_view_matrix(vec3(0), light.direction);
        const Aabb casters = transform_bounds(caster_bounds_, light_rotation * relative_from_world);
        const Aabb light_space_bounds = transform_bounds(scene_bounds_, light_rotation * relative_from_world);
        // Relief lies below its polygons, and therefore outside the bounds.
        const float depth_margin = 0.1F * glm::distance(light_space_bounds.min, light_space_bounds.max);

        std::vector<View> views;
        float last_width = std::numeric_limits<float>::max();
        for (int i = 0; i < max_cascade_count; ++i) {
            const float split_distance = farthest / std::pow(cascade_ratio, static_cast<float>(i));
            if (i > 0 && split_distance <= 1.5F * nearest) break;
            const Aabb slice = compute_frustum_bounds(light_rotation, split_distance);
            const vec2 min_corner = glm::max(slice.min, casters.min);
            const vec2 max_corner = glm::min(slice.max, casters.max);
            const float required_width =
                std::max(max_corner.x - min_corner.x, max_corner.y - min_corner.y) / usable_fraction;
            if (min_corner.x >= max_corner.x || min_corner.y >= max_corner.y || required_width > last_width / 2)
                continue;
            // Quantize the width and the center, so that shadows do not shimmer as the camera moves.
            const float width = std::exp2(std::ceil(4 * std::log2(required_width)) / 4);
            const vec2 center = glm::round((min_corner + max_corner) / 2.0F / (width / 128)) * (width / 128);
            View& view = *views.emplace(views.begin());
            view.view_from_world =
                glm::translate(mat4(1), -vec3(center, casters.max.z + depth_margin)) * light_rotation;
            view.far = casters.max.z - light_space_bounds.min.z + 2 * depth_margin;
            view.clip_from_view = glm::orthoRH_ZO(-width / 2, width / 2, -width / 2, width / 2, 0.0F, view.far);
            last_width = width;
        }
        return views;
    }

    [[nodiscard]] std::vector<View> make_point_or_spot_views(const Light& light) const {
        const vec3 farthest = glm::max(scene_bounds_.max - light.position, light.position - scene_bounds_.min);
        View view;
        view.far = std::min(1.2F * glm::length(farthest), light.range.value_or(std::numeric_limits<float>::max()));
        view.near = std::clamp(compute_distance(caster_bounds_, light.position) / 2, 1e-4F * view.far, view.far / 2);
        const bool is_single_map = light.type == LightType::spot && light.outer_angle <= max_single_map_spot_angle;
        const float slope = is_single_map ? std::tan(glm::radians(std::max(light.outer_angle, 1.0F))) : 1;
        view.clip_from_view = glm::perspectiveRH_ZO(2 * std::atan(slope / usable_fraction), 1.0F, view.near, view.far);
        std::vector<View> views(is_single_map ? 1 : 6, view);
        for (std::size_t face = 0; face < views.size(); ++face) {
            const vec3 direction = is_single_map ? light.direction : glm::mat3(face % 2 == 0 ? 1 : -1)[face / 2];
            views[face].view_from_world = make_view_matrix(light.position - camera_.origin, direction);
        }
        return views;
    }

    const GpuScene& scene_;
    const Aabb& layer_bounds_;
    const View& camera_;
    Aabb scene_bounds_;
    std::vector<int> casters_;
    Aabb caster_bounds_;
};

}  // namespace

ShadowPlan plan_shadows(const std::vector<Light>& lights, const GpuScene& scene, const Aabb& layer_bounds,
                        const View& camera) {
    ShadowPlan plan{.has_relief = !layer_bounds.empty()};
    ShadowPlanner planner(scene, layer_bounds, camera);
    const bool has_traced_material =
        std::ranges::any_of(scene.materials, [](const auto& material) { return material->is_traced; });
    std::size_t count = 0;
    for (const Light& light : lights) {
        const std::size_t first = plan.maps.size();
        if (light.shadows) planner.add_light(light, plan);
        plan.light_map_ranges.emplace_back(first, plan.maps.size());
        plan.has_non_relief_copies = plan.has_non_relief && plan.has_relief && has_traced_material;
        count = plan.maps.size() * (plan.has_non_relief_copies ? 2 : 1);
        if (count > max_shadow_map_count) {
            light.location.fail(std::format(
                "shadow map count {} exceeds the maximum of {} at this light; enable shadows on fewer lights", count,
                max_shadow_map_count));
        }
    }
    // Use 2048 texels only if the image has enough pixels to resolve them. All maps share one texel budget.
    const auto get_texel_count = [&] { return count * plan.resolution * plan.resolution; };
    constexpr std::size_t max_texel_count = 32 << 20;
    plan.resolution = 2048;
    if (get_texel_count() > std::size_t{20} * camera.size.x * camera.size.y) plan.resolution = 1024;
    while (plan.resolution > 128 && get_texel_count() > max_texel_count) plan.resolution /= 2;
    for (ShadowMap& map : plan.maps) map.view.size = glm::ivec2(plan.resolution);
    return plan;
}

ReliefShadowMap pack_shadow_map(const View& view) {
    const float texel_size = 2 / (view.clip_from_view[0][0] * view.size.x);
    return {view.get_clip_from_world(), view.is_orthographic()
                                            ? vec4(texel_size, view.near, view.far - view.near, 0)
                                            : vec4(texel_size, view.near, 0, view.near / view.far - 1)};
}

}  // namespace relief::render

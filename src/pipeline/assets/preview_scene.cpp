#include "pipeline/assets/preview_scene.hpp"

#include <algorithm>
#include <cmath>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "relief/image.hpp"

namespace relief {
namespace {

constexpr glm::vec3 background_color{0.045F, 0.048F, 0.055F};

std::array<glm::vec3, 8> get_corners(const Aabb& bounds) {
    std::array<glm::vec3, 8> corners{};
    for (int i = 0; i < 8; ++i) {
        corners[i] = glm::mix(bounds.min, bounds.max, glm::bvec3((i & 1) != 0, (i & 2) != 0, (i & 4) != 0));
    }
    return corners;
}

/// Looks at the center of `bounds` from `direction`. The box spans `fill_fraction` of the image's width or height.
Camera make_camera_from_direction(const Aabb& bounds, glm::vec3 direction, float aspect, float fill_fraction) {
    Camera camera{.position = direction, .fov = 35};
    const glm::mat3 view_from_world(camera.view_from_world());
    const float slope = std::tan(glm::radians(camera.fov / 2)) * fill_fraction;
    const float size = std::max(glm::distance(bounds.min, bounds.max), 1e-6F);
    float distance = 0.6F * size;
    for (const glm::vec3 corner : get_corners(bounds)) {
        const glm::vec3 view_position = view_from_world * (corner - bounds.center());
        distance =
            std::max(distance,
                     view_position.z + std::max(std::abs(view_position.x) / aspect, std::abs(view_position.y)) / slope);
    }
    camera.look_at = bounds.center();
    camera.position = camera.look_at + distance * glm::normalize(direction);
    camera.near = 0.02F * size;
    camera.far = distance + 4 * size;
    return camera;
}

Light make_directional_light(glm::vec3 to_light, glm::vec3 color, float intensity) {
    return {
        .type = LightType::directional, .direction = -glm::normalize(to_light), .color = color, .intensity = intensity};
}

/// Estimates the material's albedo from the last mip level of its color map, which is the map's mean.
float estimate_albedo(const ResolvedMaterial& material) {
    const auto color = material.maps.find("color");
    if (color == material.maps.end()) return 1;
    const Texture& map = *color->second.texture;
    if (map.format != TexelFormat::rgba8_srgb) return 0.3F;
    const auto* texel = reinterpret_cast<const std::uint8_t*>(map.levels.back().data());
    return linear_from_srgb(*std::max_element(texel, texel + 3) / 255.0F);
}

}  // namespace

Aabb compute_bounds(const std::vector<Instance>& instances) {
    Aabb bounds;
    for (const Instance& instance : instances) bounds.extend(instance.mesh->bounds, instance.world_from_object);
    return bounds.empty() ? Aabb{glm::vec3(-0.5F), glm::vec3(0.5F)} : bounds;
}

Camera make_framing_camera(const Aabb& bounds, float aspect) {
    return make_camera_from_direction(bounds, {0.35F, 0.3F, 1}, aspect, 0.92F);
}

void fit_far_plane(Camera& camera, const Aabb& bounds) {
    if (std::isfinite(camera.far)) return;
    camera.far = std::max(Camera().far, 2 * camera.near);
    for (const glm::vec3 corner : get_corners(bounds)) {
        camera.far = std::max(camera.far, 1.1F * glm::distance(corner, camera.position));
    }
}

Lighting make_studio_lighting() {
    return {.ambient = glm::vec3(0.35F),
            .horizon = 0.6F,
            .background = background_color,
            .lights = {make_directional_light({-0.4F, 0.7F, 0.8F}, glm::vec3(1), 0.8F),
                       make_directional_light({1, 0.1F, 0.4F}, glm::vec3(1), 0.2F)}};
}

void setup_material_preview(LoadedScene& scene, float aspect) {
    Instance& tile = scene.instances[0];
    Transform& transform = scene.entities[0].transform;
    transform.rotation = {-90, 0, 0};
    if (!tile.material->maps.empty()) {
        const auto& maps = tile.material->maps;
        const Texture& map = *(maps.contains("cone") ? maps.find("cone") : maps.begin())->second.texture;
        const glm::vec2 extent = glm::vec2(map.width, map.height) / static_cast<float>(std::max(map.width, map.height));
        // Relief depth is defined in object space, on the square quad, so Z scales by the geometric mean of X and Y.
        transform.scale = {extent, std::sqrt(extent.x * extent.y)};
    }
    tile.world_from_object = transform.world_from_object();
    scene.camera = make_camera_from_direction(compute_bounds(scene.instances), {0.2F, 0.68F, 1}, aspect, 1.3F);
    // Perspective enlarges the near edge, so move the tile's center above the image's center.
    scene.camera.position.z += 0.06F * transform.scale.y;
    scene.camera.look_at.z += 0.06F * transform.scale.y;

    // Scale the lights so that a bright material, or one without a color map, is not overexposed.
    const float gain = std::pow(0.2F / std::max(estimate_albedo(*tile.material), 0.15F), 0.65F);
    Light key_light = make_directional_light({-1, 0.62F, -0.2F}, {1, 0.95F, 0.88F}, 2.6F * gain);
    key_light.shadows = true;
    key_light.softness = 2;
    scene.lighting = {.ambient = glm::vec3(0.26F, 0.28F, 0.32F) * gain,
                      .background = background_color,
                      .lights = {key_light, make_directional_light({0.6F, 0.8F, 0.7F}, glm::vec3(1), 0.25F * gain)}};
}

}  // namespace relief

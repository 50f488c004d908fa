#include "city/format/camera_path.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include <glm/glm.hpp>

#include "city/format/shared.hpp"

namespace relief::city {
namespace {

constexpr float two_pi = 2 * std::numbers::pi_v<float>;
constexpr float eye_height = 1.7F;

float get_bounding_radius(const Aabb& bounds) {
    return glm::distance(bounds.min, bounds.max) / 2;
}

/// `azimuth` is in radians from the south, and `pitch_degrees` is measured below the horizon.
Camera make_orbit_camera(glm::vec3 target, float distance, float azimuth, float pitch_degrees, const Aabb& bounds) {
    const float pitch_radians = glm::radians(pitch_degrees);
    const glm::vec3 direction_to_camera(std::sin(azimuth) * std::cos(pitch_radians), std::sin(pitch_radians),
                                        std::cos(azimuth) * std::cos(pitch_radians));
    return {.position = target + direction_to_camera * distance,
            .look_at = target,
            .near = std::min(0.3F, get_bounding_radius(bounds) / 100),
            .far = std::max(12 * get_bounding_radius(bounds), 4 * distance)};
}

glm::vec3 get_base_center(const Aabb& bounds) {
    return {bounds.center().x, bounds.min.y, bounds.center().z};
}

/// Returns the index of the leaf with the most geometry in its 5 × 5 neighborhood, weighted by √height.
int find_densest_leaf(const CityFile& city) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, float> densities;
    for (const Node& node : city.get_table().nodes) {
        const float weight = static_cast<float>(node.get_chunk(LodRepresentation::detail).gpu_bytes) *
                             std::sqrt(node.max_y - node.min_y);
        for (std::uint32_t i = 0; i < 25; ++i)
            densities[{node.x + i % 5 - 2, node.z + i / 5 - 2}] += i == 12 ? 2 * weight : weight;
    }
    const auto get_score = [&](const Node& node) { return node.level == 0 ? densities[{node.x, node.z}] : -1; };
    return static_cast<int>(std::ranges::max_element(city.get_table().nodes, {}, get_score) -
                            city.get_table().nodes.begin());
}

}  // namespace

Camera make_overview_camera(const Aabb& bounds) {
    // A large city fills the frame; a few buildings get a margin.
    const float radius = get_bounding_radius(bounds);
    return make_orbit_camera(bounds.center(), radius * glm::mix(2.8F, 1.2F, glm::smoothstep(200.0F, 1500.0F, radius)),
                             0.3F, 35, bounds);
}

CameraPaths::CameraPaths(const CityFile& city)
    : bounds_(city.get_layout().bounds), leaf_size_(city.get_layout().leaf_size) {
    const int densest_leaf = find_densest_leaf(city);
    // A model has no ground map in which to find a street, so its path runs just above the roofs.
    const Aabb leaf = city.get_layout().get_node_bounds(city.get_node(densest_leaf));
    street_start_ = {leaf.min.x, leaf.max.y + leaf_size_ / 16, leaf.max.z};
    street_end_ = {leaf.max.x, leaf.max.y, leaf.min.z};
    if (city.get_layout().has_ground != 0) find_street(city, densest_leaf);
}

void CameraPaths::find_street(const CityFile& city, int leaf) {
    const std::vector<std::uint8_t> ground = city.read_node(leaf, LodRepresentation::detail).ground_map;
    const auto is_road = [&](glm::vec2 position) {
        const glm::ivec2 texel = glm::round(position);
        if (std::min(texel.x, texel.y) < 0 || std::max(texel.x, texel.y) >= ground_map_size) return false;
        const float wall_distance =
            city_decode_distance(static_cast<float>(ground[texel.y * ground_map_size + texel.x]) / 255);
        return wall_distance > CITY_CURB_DISTANCE + 0.5F && wall_distance < CITY_GRASS_DISTANCE - 5;
    };
    const glm::vec3 leaf_origin = city.get_layout().get_node_bounds(city.get_node(leaf)).min;
    const auto to_world = [&](glm::vec2 position) {
        return leaf_origin + glm::vec3(position.x, 0, position.y) * (leaf_size_ / block_map_size) +
               glm::vec3(0, eye_height, 0);
    };
    float max_length = 1;
    for (int i = 0; i < ground_map_size * ground_map_size; ++i) {
        const glm::vec2 start = glm::ivec2(i % ground_map_size, i / ground_map_size);
        for (int direction_index = 0; direction_index < 64 && is_road(start); ++direction_index) {
            const float angle = two_pi / 64 * static_cast<float>(direction_index);
            const glm::vec2 step(std::cos(angle), std::sin(angle));
            if (!is_road(start + step * (max_length + 0.5F))) continue;
            float length = 0;
            while (is_road(start + step * (length + 0.5F))) length += 0.5F;
            if (length <= max_length) continue;
            max_length = length;
            street_start_ = to_world(start);
            street_end_ = to_world(start + step * length);
        }
    }
}

Camera CameraPaths::get_camera(CameraPathType path, float seconds) const {
    const float fraction = glm::fract(seconds / path_duration_seconds);
    const float radius = get_bounding_radius(bounds_);
    const glm::vec3 street = street_end_ - street_start_;
    switch (path) {
    case CameraPathType::street: {
        Camera camera = make_orbit_camera(street_end_, 0, 0, 0, bounds_);
        camera.position = street_start_ + street * (0.75F * fraction);
        camera.look_at =
            camera.position + street + glm::vec3(0, bounds_.min.y == 0 ? 0.15F * glm::length(street) : 0, 0);
        camera.fov = 55;
        return camera;
    }
    case CameraPathType::oblique:
        return make_orbit_camera(get_base_center(bounds_), std::min(10 * leaf_size_, 2 * radius), two_pi * fraction, 20,
                                 bounds_);
    case CameraPathType::aerial:
        return make_orbit_camera(get_base_center(bounds_), 1.2F * radius, 0.3F * std::sin(two_pi * fraction), 60,
                                 bounds_);
    case CameraPathType::descent:
        break;
    }
    const float distance = 1.2F * radius * std::pow(leaf_size_ / 50 / radius, fraction);
    const glm::vec3 target =
        glm::mix(street_start_ + street / 8.0F, get_base_center(bounds_), distance / (1.2F * radius));
    return make_orbit_camera(target, distance, std::atan2(-street.x, -street.z) * fraction,
                             glm::mix(60.0F, 5.0F, fraction * fraction * fraction * fraction), bounds_);
}

}  // namespace relief::city

#include "apps/demo/stone_layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace relief {
namespace {

using glm::vec2;
using glm::vec3;

/// Returns the offset from `from` to the nearest periodic copy of `to`.
vec2 get_periodic_offset(vec2 from, vec2 to) {
    return to - from - glm::round(to - from);
}

vec2 make_direction(float turns) {
    constexpr float turn = 6.2831853F;
    return {std::cos(turn * turns), std::sin(turn * turns)};
}

Cobble make_cobble(Random& random, vec2 center, float radius) {
    constexpr std::array palette{vec3(0.30, 0.27, 0.23), vec3(0.40, 0.32, 0.22), vec3(0.19, 0.20, 0.21),
                                 vec3(0.34, 0.25, 0.18), vec3(0.43, 0.39, 0.32), vec3(0.25, 0.23, 0.21)};
    const auto pick_color = [&] { return palette.at(static_cast<int>(random.uniform(0, 5.99F))); };
    Cobble cobble{.center = center, .radius = radius, .color = pick_color()};
    cobble.color = glm::mix(cobble.color, pick_color(), 0.25F);
    cobble.color *= random.uniform(0.85F, 1.2F);
    cobble.noise_offset = {random.uniform(1, 2), random.uniform(1, 2)};
    cobble.flakiness = random.uniform(0.3F, 1);
    return cobble;
}

/// Dart throwing with decreasing radii: keeps the discs that do not overlap earlier ones.
std::vector<Cobble> scatter_stones(Random& random) {
    constexpr int attempt_count = 3000;
    std::vector<Cobble> stones;
    for (int i = 0; i < attempt_count; ++i) {
        const float radius = 0.036F + 0.058F / (1 + i / 60.0F);
        const vec2 center{random.uniform(0, 1), random.uniform(0, 1)};
        const auto overlaps = [&](const Cobble& other) {
            return glm::length(get_periodic_offset(center, other.center)) < 0.86F * (radius + other.radius);
        };
        if (std::ranges::none_of(stones, overlaps)) stones.push_back(make_cobble(random, center, radius));
    }
    return stones;
}

/// Expands the disc to its cell of the power diagram, inset by the joint width.
void fit_outline(Cobble& stone, const std::vector<Cobble>& stones, Random& random) {
    stone.bounding_radius = 1.3F * stone.radius + 0.045F;
    for (const Cobble& other : stones) {
        if (&other == &stone) continue;
        const vec2 offset = get_periodic_offset(stone.center, other.center);
        const float distance = glm::length(offset);
        const float border = (distance + (stone.radius * stone.radius - other.radius * other.radius) / distance) / 2;
        if (border < stone.bounding_radius)
            stone.outline.push_back({-offset / distance, border - random.uniform(0, 0.004F)});
    }
    for (int i = 0; i < 6; ++i)
        stone.outline.push_back({make_direction(i / 6.0F + stone.noise_offset.x), 0.86F * stone.bounding_radius});
}

/// Adds a tilted top face and bevel facets around it.
void add_facets(Cobble& stone, Random& random) {
    const float top = random.uniform(0.018F, 0.032F) + 0.16F * stone.radius;
    const vec2 tilt = random.sample_direction();
    stone.facets.push_back({tilt * random.uniform(0.02F, 0.08F), top});
    constexpr int count = 7;
    for (int i = 0; i < count; ++i) {
        const float slope = random.uniform(0.15F, 0.6F);
        const float start = stone.radius * (0.95F * slope + random.uniform(0.05F, 0.4F));
        stone.facets.push_back({slope * make_direction((i + random.uniform(0, 0.8F)) / count), top + slope * start});
    }
}

Cobble make_pebble(Random& random) {
    const vec2 center{random.uniform(0, 1), random.uniform(0, 1)};
    Cobble pebble = make_cobble(random, center, 0.003F + 0.008F * std::pow(random.uniform(0, 1), 4.0F));
    pebble.bounding_radius = 1.5F * pebble.radius;
    for (int i = 0; i < 5; ++i) {
        pebble.outline.push_back(
            {make_direction(i / 5.0F + pebble.noise_offset.x), pebble.radius * random.uniform(0.7F, 1.2F)});
    }
    pebble.facets.push_back({0.2F * random.sample_direction(), 0.005F + pebble.radius});
    pebble.flakiness = 0;
    return pebble;
}

}  // namespace

vec2 Random::sample_direction() {
    return make_direction(uniform(0, 1));
}

std::vector<Cobble> generate_cobbles() {
    Random random(7);
    std::vector<Cobble> cobbles = scatter_stones(random);
    for (Cobble& stone : cobbles) {
        fit_outline(stone, cobbles, random);
        add_facets(stone, random);
    }
    constexpr int pebble_count = 2500;  // most are hidden by the stones
    for (int i = 0; i < pebble_count; ++i) cobbles.push_back(make_pebble(random));
    return cobbles;
}

}  // namespace relief

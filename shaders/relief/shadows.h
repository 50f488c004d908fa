// Shadow mapping with PCF, or with PCSS for a penumbra that grows with the distance from the blocker (Fernando,
// "Percentage-Closer Soft Shadows", 2005).
#ifndef RELIEF_SHADOWS_H
#define RELIEF_SHADOWS_H

#include "relief/lights.h"

#define RELIEF_BLOCKER_SEARCH_TAPS 12
#define RELIEF_PENUMBRA_TAPS 24
#define RELIEF_MAX_PENUMBRA 40.0  // radius in texels; above it, individual taps become visible

RELIEF_DATA_TEXTURE(relief_shadow_views);
RELIEF_SHADOW_ARRAY(relief_shadow_maps);
RELIEF_ARRAY(relief_shadow_depths);  // the same maps, without a comparison sampler

ReliefShadowMap relief_load_shadow_view(int index) {
    ReliefShadowMap map;
    map.clip_from_world =
        RELIEF_FROM_COLUMNS(RELIEF_FETCH(relief_shadow_views, 0, index), RELIEF_FETCH(relief_shadow_views, 1, index),
                            RELIEF_FETCH(relief_shadow_views, 2, index), RELIEF_FETCH(relief_shadow_views, 3, index));
    map.projection_params = RELIEF_FETCH(relief_shadow_views, 4, index);
    return map;
}

// A filter disc around a shaded point, in a shadow map's clip space. It lies in the receiver's plane, so that plane
// does not shadow itself at any radius.
struct ReliefShadowDisc {
    vec4 center;
    vec4 x;  // x and y each span one meter perpendicular to the light direction
    vec4 y;
    float layer;
};

// The shadow map uv (xy) and depth (z) of the point at `offset_meters` on the disc.
vec3 relief_project_tap(ReliefShadowDisc disc, vec2 offset_meters) {
    vec4 clip = disc.center + disc.x * offset_meters.x + disc.y * offset_meters.y;
    return clip.xyz / max(clip.w, 1e-10) * vec3(0.5, -0.5, 1.0) + vec3(0.5, 0.5, 0.0);
}

// Tap i of `count` on Vogel's spiral, which covers the unit disc uniformly. The golden angle is pi (3 - sqrt 5).
vec2 relief_sample_vogel_disc(int i, int count) {
    float angle = 2.39996323 * float(i);
    return vec2(cos(angle), sin(angle)) * sqrt((float(i) + 0.5) / float(count));
}

float relief_filter_pcf(ReliefShadowDisc disc, float radius, int taps) {
    float visibility = 0.0;
    for (int i = 0; i < taps; ++i) {
        vec3 tap = relief_project_tap(disc, relief_sample_vogel_disc(i, taps) * radius);
        visibility += RELIEF_SAMPLE_COMPARE(relief_shadow_maps, vec3(tap.xy, disc.layer), min(tap.z, 1.0));
    }
    return visibility / float(taps);
}

float relief_linearize_shadow_depth(ReliefShadowMap map, float depth) {
    return (map.projection_params.y + map.projection_params.z * depth) / (1.0 + map.projection_params.w * depth);
}

// PCSS blocker search: the mean distance from the disc to the blockers within `radius`.
float relief_find_blocker_distance(ReliefShadowMap map, ReliefShadowDisc disc, float radius) {
    vec2 sum = vec2(0.0, 1e-6);
    for (int i = -1; i < RELIEF_BLOCKER_SEARCH_TAPS; ++i) {
        vec3 tap = relief_project_tap(
            disc, i < 0 ? vec2(0.0, 0.0) : relief_sample_vogel_disc(i, RELIEF_BLOCKER_SEARCH_TAPS) * radius);
        float blocker_depth = RELIEF_TEXTURE_LOD(relief_shadow_depths, vec3(tap.xy, disc.layer), 0.0).x;
        float blocker_distance =
            relief_linearize_shadow_depth(map, min(tap.z, 1.0)) - relief_linearize_shadow_depth(map, blocker_depth);
        sum += blocker_distance > 0.0 ? vec2(blocker_distance, 1.0) : vec2(0.0, 0.0);
    }
    return sum.x / sum.y;
}

// The first of the light's maps that contains `position` with an 8% margin: a cube face, or the finest cascade.
int relief_find_shadow_map(ReliefLight light, vec3 position) {
    int index = int(light.shadow.z);
    for (; index < int(light.shadow.w) - 1; ++index) {
        vec4 clip = mul(relief_load_shadow_view(index).clip_from_world, vec4(position, 1.0));
        if (max(abs(clip.x), abs(clip.y)) < 0.92 * clip.w) break;
    }
    return index;
}

float relief_sample_shadow_maps(ReliefLight light, vec3 position, vec3 normal, float first_layer) {
    if (light.shadow.w <= light.shadow.z) return 1.0;
    int index = relief_find_shadow_map(light, position);
    ReliefShadowMap map = relief_load_shadow_view(index);
    float texel_size = map.projection_params.x * abs(mul(map.clip_from_world, vec4(position, 1.0)).w);

    vec3 to_light = normalize(light.position.xyz - position * light.position.w);
    float n_dot_l = dot(normal, to_light);
    vec3 x = normalize(cross(to_light, abs(to_light.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    vec3 y = cross(to_light, x);
    vec3 plane_projection = to_light / max(n_dot_l, 0.1);
    // Normal-offset bias: over the 1.5 texels that bilinear PCF reads, the receiver rises by 1.5 sin(theta) texels.
    vec3 biased_position =
        position + (normal * (1.5 * sqrt(saturate(1.0 - n_dot_l * n_dot_l))) + to_light) * texel_size;

    ReliefShadowDisc disc;
    disc.center = mul(map.clip_from_world, vec4(biased_position, 1.0));
    disc.x = mul(map.clip_from_world, vec4(x - plane_projection * dot(normal, x), 0.0));
    disc.y = mul(map.clip_from_world, vec4(y - plane_projection * dot(normal, y), 0.0));
    disc.layer = first_layer + float(index);

    float radius = texel_size;
    int taps = 4;
#ifndef RELIEF_NO_SOFT_SHADOWS
    if (light.shadow.y > 0.0) {
        float receiver_distance = relief_linearize_shadow_depth(map, relief_project_tap(disc, vec2(0.0, 0.0)).z) -
                                  relief_linearize_shadow_depth(map, 0.0);
        float search_radius = clamp(light.shadow.y * receiver_distance, texel_size, RELIEF_MAX_PENUMBRA * texel_size);
        radius =
            clamp(light.shadow.y * relief_find_blocker_distance(map, disc, search_radius), texel_size, search_radius);
        taps = radius > 1.5 * texel_size ? RELIEF_PENUMBRA_TAPS : taps;
    }
#endif
    return relief_filter_pcf(disc, radius, taps);
}

// The visibility of the light from `position`, from 0 to 1. `normal` is the mesh's unit normal.
float relief_cast_shadow(ReliefLight light, vec3 position, vec3 normal) {
    return relief_sample_shadow_maps(light, position, normal, 0.0);
}

// The same for a relief hit at `offset` from its fragment. Self-shadows are traced, at a finer resolution than a shadow
// map has, so the map with relief casters is sampled where the ray to the light exits the polygon. Meshes without
// relief may penetrate the relief, so their map is sampled at the hit itself.
float relief_cast_shadow_on_relief(ReliefLight light, vec3 hit, vec3 offset, vec3 normal) {
    vec3 to_light = light.position.xyz - hit * light.position.w;
    float exit_t = max(-dot(offset, normal), 0.0) / max(dot(to_light, normal), 0.05 * length(to_light));
    vec3 on_polygon = hit + to_light * (light.position.w > 0.0 ? min(exit_t, 0.9) : exit_t);
    float visibility = 1.0;
    int last_set = relief_view.non_relief_layer_offset >= 0 ? 1 : 0;
    for (int map_set = 1 - relief_view.has_relief_casters; map_set <= last_set; ++map_set) {
        float first_layer = float(map_set * relief_view.non_relief_layer_offset);
        visibility =
            min(visibility, relief_sample_shadow_maps(light, map_set == 0 ? on_polygon : hit, normal, first_layer));
    }
    return visibility;
}

#endif

// The scene's lights.
//
//     ReliefLightList lights = relief_lights_at(position);
//     for (int i = 0; i < lights.count; ++i) {
//         ReliefIncoming incoming = relief_incoming(relief_light_in(lights, i), position);
//         sum += incoming.color * saturate(dot(normal, incoming.direction));
//     }
#ifndef RELIEF_LIGHTS_H
#define RELIEF_LIGHTS_H

#include "relief/view.h"

// The standard effect defines RELIEF_NO_FALLOFF, RELIEF_NO_SPOTS and RELIEF_NO_CLUSTERS if the scene needs none.

// Data textures, not buffers: when pixels read different rows, software drivers fetch from textures much faster.
RELIEF_DATA_TEXTURE(relief_lights);
RELIEF_INTEGER_DATA_TEXTURE(relief_clusters);  // the start offset of each cluster's light list, then the lists

// `index` is from 0 to relief_view.light_count - 1. Lights without a range come first.
ReliefLight relief_load_light(int index) {
    ReliefLight light;
    light.position = RELIEF_FETCH(relief_lights, 0, index);
    light.color = RELIEF_FETCH(relief_lights, 1, index);
    light.attenuation = RELIEF_FETCH(relief_lights, 2, index);
    light.spot = RELIEF_FETCH(relief_lights, 3, index);
    light.shadow = RELIEF_FETCH(relief_lights, 4, index);
    return light;
}

int relief_load_cluster_entry(int index) {
    return RELIEF_FETCH(relief_clusters, index & ((1 << RELIEF_CLUSTER_ROW_BITS) - 1), index >> RELIEF_CLUSTER_ROW_BITS)
        .x;
}

struct ReliefLightList {
    int count;
    int start;
};

// A conservative list of the lights that affect the world-space `position`.
ReliefLightList relief_lights_at(vec3 position) {
    ReliefLightList list;
    list.count = relief_view.unclustered_lights;
    list.start = 0;
#ifndef RELIEF_NO_CLUSTERS
    ivec3 counts = relief_view.cluster_counts;
    ivec3 cell = ivec3(floor((position - relief_view.cluster_origin) * relief_view.clusters_per_meter)) & (counts - 1);
    int cluster = cell.x + counts.x * (cell.y + counts.y * cell.z);
    list.start = relief_load_cluster_entry(cluster);
    list.count += relief_load_cluster_entry(cluster + 1) - list.start;
#endif
    return list;
}

ReliefLight relief_light_in(ReliefLightList list, int i) {
#ifndef RELIEF_NO_CLUSTERS
    int list_index = i - relief_view.unclustered_lights;
    int light_index = relief_load_cluster_entry(list.start + max(list_index, 0));
    i = list_index >= 0 ? light_index : i;
#endif
    return relief_load_light(i);
}

#ifdef RELIEF_HLSL
StructuredBuffer<ivec4> ReliefNearestLights;
#define relief_nearest_lights ReliefNearestLights
#else
readonly buffer ReliefNearestLights {
    ivec4 relief_nearest_lights[];
};
#endif

// Light i, from 0 to 3, of those that affect `instance`: directional lights first, then by distance. If there are
// fewer, returns a black light.
ReliefLight relief_nearest_light(int instance, int i) {
    int index = relief_nearest_lights[instance][i];
    ReliefLight light = relief_load_light(max(index, 0));
    if (index < 0) light.color = vec4(0.0, 0.0, 0.0, 0.0);
    return light;
}

struct ReliefIncoming {
    vec3 direction;  // to the light, of unit length
    float distance;  // 1e6 for a directional light
    vec3 color;      // includes intensity, attenuation, range and spot factor, but not shadows
};

ReliefIncoming relief_incoming(ReliefLight light, vec3 position) {
    vec3 to_light = light.position.xyz - position * light.position.w;
    float distance_squared = max(dot(to_light, to_light), 1e-20);
    float inv_distance = inversesqrt(distance_squared);
    float distance = distance_squared * inv_distance;
    ReliefIncoming incoming;
    incoming.direction = to_light * inv_distance;
    incoming.distance = light.position.w > 0.0 ? distance : 1e6;

    float attenuation = 1.0;
#ifndef RELIEF_NO_FALLOFF
    // The light fades over the last tenth of its range, and is exact before that.
    float fade = saturate(10.0 - 10.0 * distance * light.color.w);
    float divisor = light.attenuation.x + distance * (light.attenuation.y + distance * light.attenuation.z);
    attenuation = fade * fade * (3.0 - 2.0 * fade) / max(divisor, 1e-10);
#endif
#ifndef RELIEF_NO_SPOTS
    float spot_factor = saturate(light.spot.w - dot(light.spot.xyz, incoming.direction));
    attenuation *= spot_factor * spot_factor;
#endif
    incoming.color = light.color.rgb * attenuation;
    return incoming;
}

#endif

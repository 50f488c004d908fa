// Edge modes: a ray's behavior at the border of the map's uv rectangle. The tracers ignore the rectangle and follow the
// sampler's wrap mode, so their result is used only up to the border.
#ifndef RELIEF_SURFACE_EDGES_H
#define RELIEF_SURFACE_EDGES_H

#include "relief/trace.h"

#define RELIEF_INFINITY 1e30f

// Slab test: the t at which origin + direction * t enters (x) and exits (y) the interval [slab_min, slab_max].
vec2 relief_intersect_slab(float origin, float direction, float slab_min, float slab_max) {
    float inv_direction = 1.0f / (abs(direction) > 1e-12f ? direction : 1e-12f);
    float t0 = (slab_min - origin) * inv_direction;
    float t1 = (slab_max - origin) * inv_direction;
    return vec2(min(t0, t1), max(t0, t1));
}

// The t at which a ray exits the rectangle on an axis whose edge mode is `edge`; RELIEF_INFINITY if there is none.
float relief_get_edge_exit_t(ReliefMap map, int edge, vec2 origin, vec2 direction_uv) {
    float t = RELIEF_INFINITY;
    if (map.edge_u == edge) t = relief_intersect_slab(origin.x, direction_uv.x, map.uv_min.x, map.uv_max.x).y;
    if (map.edge_v == edge) t = min(t, relief_intersect_slab(origin.y, direction_uv.y, map.uv_min.y, map.uv_max.y).y);
    return t;
}

// The rectangle inset by half a texel of `level` (minimum in xy, maximum in zw). Outside it, filtering would blend in
// the adjacent tile of an atlas.
vec4 relief_get_inset_bounds(ReliefMap map, float level) {
    vec2 inset = min(0.5f / relief_get_level_size(map.size, level), 0.5f * (map.uv_max - map.uv_min));
    return vec4(map.uv_min + inset, map.uv_max - inset);
}

// Clamps uv to the inset rectangle, on the axes that do not wrap.
vec2 relief_clamp_uv(ReliefMap map, vec2 uv, float level) {
    vec4 bounds = relief_get_inset_bounds(map, level);
    if (map.edge_u != RELIEF_WRAP) uv.x = min(max(uv.x, bounds.x), bounds.z);
    if (map.edge_v != RELIEF_WRAP) uv.y = min(max(uv.y, bounds.y), bounds.w);
    return uv;
}

// Mip filtering reads further than one texel. Clamps uv so that the pixel's whole footprint avoids the borders shared
// with another tile of an atlas. At the texture's own borders, the sampler's address mode does that.
vec2 relief_clamp_footprint(ReliefMap map, vec2 uv, vec2 uv_dx, vec2 uv_dy) {
    vec2 texel_dx = uv_dx * map.size;
    vec2 texel_dy = uv_dy * map.size;
    float mip_texel_size = max(min(length(texel_dx), length(texel_dy)), max(length(texel_dx), length(texel_dy)) / 8.0f);
    vec2 margin = min((0.5f * (abs(texel_dx) + abs(texel_dy)) + 1.5f * mip_texel_size) / map.size,
                      0.5f * (map.uv_max - map.uv_min));
    vec2 uv_min = map.uv_min + margin * step(vec2(1e-5f, 1e-5f), map.uv_min - floor(map.uv_min));
    vec2 uv_max = map.uv_max - margin * step(vec2(1e-5f, 1e-5f), map.uv_max - floor(map.uv_max));
    if (map.edge_u != RELIEF_WRAP) uv.x = min(max(uv.x, uv_min.x), uv_max.x);
    if (map.edge_v != RELIEF_WRAP) uv.y = min(max(uv.y, uv_min.y), uv_max.y);
    return uv;
}

// One axis of a clamped ray from t onward: (origin, direction, the t at which these next change).
vec3 relief_get_clamped_segment(float origin, float direction, float slab_min, float slab_max, float t) {
    vec2 slab_t = relief_intersect_slab(origin, direction, slab_min, slab_max);
    if (t >= slab_t.x && t < slab_t.y) return vec3(origin, direction, slab_t.y);
    return vec3(min(max(origin + direction * t, slab_min), slab_max), 0.0f, t < slab_t.x ? slab_t.x : RELIEF_INFINITY);
}

// Beyond a clamped edge the surface is its extruded border, so there the ray is equivalent to one that slides along the
// border. Each axis starts and stops moving once, which gives at most five straight segments.
ReliefHit relief_trace_with_edges(ReliefMap map, vec2 origin, vec2 direction_uv, float level) {
    // The integer part of a wrapped coordinate only costs precision.
    if (map.edge_u == RELIEF_WRAP) origin.x -= floor(origin.x);
    if (map.edge_v == RELIEF_WRAP) origin.y -= floor(origin.y);
    bool is_straight = map.method <= RELIEF_OFFSET || (map.edge_u != RELIEF_CLAMP && map.edge_v != RELIEF_CLAMP);
    if (is_straight) return relief_trace(map, relief_make_ray(origin, direction_uv, 0.0f, map.size, level));

    vec4 bounds = relief_get_inset_bounds(map, level);
    ReliefHit hit = relief_make_hit(0.0f, 0);
    for (int segment = 0; segment < 5; ++segment) {
        vec3 u = vec3(origin.x, direction_uv.x, RELIEF_INFINITY);
        vec3 v = vec3(origin.y, direction_uv.y, RELIEF_INFINITY);
        if (map.edge_u == RELIEF_CLAMP)
            u = relief_get_clamped_segment(origin.x, direction_uv.x, bounds.x, bounds.z, hit.t);
        if (map.edge_v == RELIEF_CLAMP)
            v = relief_get_clamped_segment(origin.y, direction_uv.y, bounds.y, bounds.w, hit.t);
        ReliefHit segment_hit =
            relief_trace(map, relief_make_ray(vec2(u.x, v.x), vec2(u.y, v.y), hit.t, map.size, level));
        float segment_end = min(u.z, v.z);
        hit = relief_make_hit(min(segment_hit.t, segment_end), hit.fetch_count + segment_hit.fetch_count);
        if (segment_hit.t <= segment_end) break;
    }
    return hit;
}

#endif

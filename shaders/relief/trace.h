// First intersection of a ray with a height field, by any tracing method. trace_ray.h lists the macros to define first.
#ifndef RELIEF_TRACE_H
#define RELIEF_TRACE_H

#include "relief/trace_baselines.h"
#include "relief/trace_cone.h"

#define RELIEF_FLAT 0
#define RELIEF_NORMAL_MAPPING 1
#define RELIEF_OFFSET 2
#define RELIEF_BINARY 3
#define RELIEF_LINEAR 4
#define RELIEF_CONE_STEP 5
#define RELIEF_RELAXED 6
#define RELIEF_CONE 7

#define RELIEF_WRAP 0
#define RELIEF_CLAMP 1
#define RELIEF_CLIP 2

// A cone map and its tracing parameters. If `method`, `edge_u` and `edge_v` are compile-time constants, the code for
// the other cases is eliminated.
struct ReliefMap {
    vec2 size;          // of level 0, in texels
    float level_count;  // number of mip levels
    float depth;        // distance from the polygon to height 0, as a fraction of the texture's longer side
    int method;

    int edge_u;  // RELIEF_WRAP, RELIEF_CLAMP or RELIEF_CLIP, at the border of the rectangle from uv_min to uv_max
    int edge_v;
    vec2 uv_min;
    vec2 uv_max;

    float offset_bias;  // RELIEF_OFFSET: the uv shift is height * depth + offset_bias
    int layers;         // RELIEF_LINEAR: number of steps
    int bisections;     // RELIEF_LINEAR and RELIEF_RELAXED: number of refinement steps
};

ReliefMap relief_map(vec2 size, float level_count, float depth, int method) {
    ReliefMap map;
    map.size = size;
    map.level_count = level_count;
    map.depth = max(depth, 1e-6f);  // keeps the texture-space basis invertible
    map.method = method;
    map.edge_u = RELIEF_WRAP;
    map.edge_v = RELIEF_WRAP;
    map.uv_min = vec2(0.0f, 0.0f);
    map.uv_max = vec2(1.0f, 1.0f);
    map.offset_bias = -map.depth;
    map.layers = 32;
    map.bisections = 5;
    return map;
}

ReliefHit relief_trace(ReliefMap map, ReliefRay ray) {
    if (map.method == RELIEF_CONE) return relief_trace_cone(ray);
    if (map.method == RELIEF_RELAXED) return relief_trace_relaxed(ray, map.bisections);
    if (map.method == RELIEF_CONE_STEP) return relief_trace_cone_step(ray);
    if (map.method == RELIEF_LINEAR) return relief_trace_linear(ray, map.layers, map.bisections);
    if (map.method == RELIEF_BINARY) return relief_trace_binary(ray);
    if (map.method == RELIEF_OFFSET) {
        return relief_trace_offset(ray, -map.offset_bias / map.depth,
                                   map.depth / length(vec2(map.depth, ray.horizontal_length)));
    }
    return relief_make_hit(0.0f, 0);
}

#endif

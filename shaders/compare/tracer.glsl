// The tracer alone, on mip level 0. METHOD selects it; LAYERS and BISECTIONS optionally override its step counts.
layout(binding = 0) uniform sampler2D cone_map;

#define RELIEF_SAMPLE(uv, level) textureLod(cone_map, uv, level).rg
#define RELIEF_CELL(uv, level) textureGather(cone_map, uv, 0)
#include "relief/trace.h"

layout(push_constant) uniform Constants {
    vec2 map_size;
    ivec2 frame_size;
    vec2 pixel_size;  // in uv
    vec2 ray_extent;  // length of direction_uv for a ray along u (x) and for a ray along v (y)
    float depth;
    int ray_count;
} constants;

ReliefHit trace(vec2 origin, vec2 direction_uv) {
    ReliefMap map = relief_map(constants.map_size, 1.0, constants.depth, METHOD);
#ifdef LAYERS
    map.layers = LAYERS;
#endif
#ifdef BISECTIONS
    map.bisections = BISECTIONS;
#endif
    return relief_trace(map, relief_make_ray(origin, direction_uv, 0.0, map.size, 0.0));
}

// The timed frame covers the whole map. Its rays all make the same angle with the normal, and their azimuths diverge
// as under a perspective camera.
float trace_pixel(vec2 pixel_center) {
    vec2 uv = pixel_center * constants.pixel_size;
    return trace(uv, normalize(vec2(uv.x - 0.2, -0.8)) * constants.ray_extent).t;
}

// GLSL version of bench/cones/ring_search.cpp, with one invocation per texel.
#include "bake/cone_rule.h"

layout(local_size_x = 16, local_size_y = 16) in;

layout(push_constant) uniform PushConstants {
    ivec2 size;
};
readonly buffer Heights {
    int heights[];
};
writeonly buffer Ratios {
    float ratios[];
};

ivec2 apex;
int apex_height;
float ratio;

// Both components of `size` must be powers of two.
int get_height(ivec2 offset) {
    ivec2 texel = (apex + offset) & (size - 1);
    return heights[texel.y * size.x + texel.x];
}

void visit_texel(ivec2 o) {
    int height = get_height(o);
    float radius = ratio * float(height - apex_height);
    float distance_squared = float(o.x * o.x + o.y * o.y);
    if (distance_squared >= radius * abs(radius)) return;
    int quadrants = get_limiting_quadrants(
        get_height(o + ivec2(-1, -1)), get_height(o + ivec2(0, -1)), get_height(o + ivec2(1, -1)),
        get_height(o + ivec2(-1, 0)), height, get_height(o + ivec2(1, 0)),
        get_height(o + ivec2(-1, 1)), get_height(o + ivec2(0, 1)), get_height(o + ivec2(1, 1)));
    if ((quadrants & get_overlapped_quadrants(o.x, o.y, o.x, o.y)) != 0) {
        ratio = sqrt(distance_squared) / float(height - apex_height);
    }
}

void main() {
    apex = ivec2(gl_GlobalInvocationID.xy);
    apex_height = get_height(ivec2(0));
    float max_ratio = float(max(size.x, size.y)) / 65535.0;
    ratio = max_ratio;
    for (int ring = 1; float(ring) < ratio * float(65535 - apex_height); ++ring) {
        for (int i = -ring; i < ring; ++i) {
            visit_texel(ivec2(i, -ring));
            visit_texel(ivec2(ring, i));
            visit_texel(ivec2(-i, ring));
            visit_texel(ivec2(-ring, -i));
        }
    }
    ratios[apex.y * size.x + apex.x] = ratio / max_ratio;
}

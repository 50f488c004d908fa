// Shared by the cone search shaders. The algorithm is that of src/heightfield, described in docs/cones.md.
#extension GL_EXT_control_flow_attributes : require

#include "cone_job.h"
#include "cone_rule.h"

layout(push_constant) uniform Job {
    ConeJob job;
};

// Packs a texel's height, its near-search code and the mask of quadrants in which it limits cones.
uint pack_texel(int height, int code, int limit_mask) {
    return uint(height) << 16 | uint(code) << 8 | uint(limit_mask);
}
int unpack_height(uint texel) {
    return int(texel >> 16);
}
int unpack_code(uint texel) {
    return int(texel >> 8 & 255u);
}
bool is_limiting(uint texel, int quadrants) {
    return (texel & uint(quadrants)) != 0u;
}

// A child's flat and tilted upper bounds, per quadrant. See ConeNode.
struct Bound {
    vec4 flat_top;
    vec4 tilted_top;
    vec2 slope;
};
const float empty_bound = -1e9;

ivec2 get_map_size() {
    return ivec2(job.width, job.height);
}

int wrap_index(int i, int size, int wraps) {
    if (uint(i) < uint(size)) return i;
    return wraps != 0 ? (i + 16 * size) % size : clamp(i, 0, size - 1);
}

// Returns the buffer index of `position`, wrapped or clamped. Each coordinate must be at least -16.
int get_texel_index(ivec2 position) {
    return wrap_index(position.y, job.height, job.wraps_y) * job.width + wrap_index(position.x, job.width, job.wraps_x);
}

int get_node_shift(int level) {
    return 4 + 2 * level;
}

ivec2 get_grid_size(int level) {
    return ((get_map_size() - 1) >> get_node_shift(level)) + 1;
}

int get_first_bound(int level, ivec2 node) {
    return job.first_bound[level] + 16 * (node.y * get_grid_size(level).x + node.x);
}

ivec2 get_child_offset(int child) {
    return ivec2(child & 3, child >> 2);
}

// Returns the largest code, at most `code`, whose cone excludes the limiting texel at `offset`.
int narrow_code(int code, int height_delta, ivec2 offset) {
    if (!cone_contains(code, job.radius_scale, height_delta, offset.x, offset.y)) return code;
    // The factor keeps this estimate at or above the exact result despite any device's sqrt error.
    code = min(code - 1, int(1.0001 * sqrt(length(vec2(offset)) / (job.radius_scale * float(height_delta)))));
    return cone_contains(code, job.radius_scale, height_delta, offset.x, offset.y) ? code - 1 : code;
}

// Builds one pyramid level. Each invocation bounds one child, from its 4 × 4 texels or its own children.
#include "cone_common.glsl"

layout(local_size_x = 16, local_size_y = 4) in;

readonly buffer Texels {
    uint texels[];
};
buffer Bounds {
    Bound bounds[];
};

Bound load_child_bound(ivec2 child, int index) {
    if (job.level > 0) return bounds[get_first_bound(job.level - 1, child) + index];
    ivec2 position = 4 * child + get_child_offset(index);
    uint texel = all(lessThan(position, get_map_size())) ? texels[position.y * job.width + position.x] : 0u;
    vec4 top = mix(vec4(empty_bound), vec4(unpack_height(texel)), notEqual(uvec4(texel) & uvec4(1, 2, 4, 8), uvec4(0)));
    // Scaled so that the mean over the 16 texels is the least-squares slope.
    return Bound(top, top, (vec2(get_child_offset(index)) - 1.5) * (0.8 * float(unpack_height(texel))));
}

void main() {
    ivec2 child = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(child >> 2, get_grid_size(job.level)))) return;
    Bound bound = Bound(vec4(empty_bound), vec4(empty_bound), vec2(0));
    if (all(lessThan(child, get_grid_size(job.level - 1)))) {
        float child_size = float(1 << 2 * job.level);
        float half_extent = 0.5 * (child_size - 1.0);
        for (int i = 0; i < 16; ++i) bound.slope += load_child_bound(child, i).slope / 16.0;
        for (int i = 0; i < 16; ++i) {
            Bound child_bound = load_child_bound(child, i);
            vec4 from_tilted =
                child_bound.tilted_top + half_extent * dot(abs(child_bound.slope - bound.slope), vec2(1));
            vec4 from_flat = child_bound.flat_top + half_extent * dot(abs(bound.slope), vec2(1));
            float plane_offset = dot(bound.slope, vec2(get_child_offset(i)) - 1.5) * child_size;
            bound.flat_top = max(bound.flat_top, child_bound.flat_top);
            bound.tilted_top = max(bound.tilted_top, min(from_tilted, from_flat) - plane_offset);
        }
    }
    bounds[get_first_bound(job.level, child >> 2) + (child.y & 3) * 4 + (child.x & 3)] = bound;
}

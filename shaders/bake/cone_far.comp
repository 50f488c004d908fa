// Branch and bound, depth first and nearest first. Each subgroup traverses as one packet, with one cone per lane.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_vote : require
#include "cone_common.glsl"

const int group_size = 8;
// select_child() needs every lane active. Vulkan guarantees full subgroups only along x, so the workgroup is 1D.
layout(local_size_x = group_size * group_size) in;

readonly buffer Texels {
    uint texels[];
};
readonly buffer Bounds {
    Bound bounds[];
};
writeonly buffer Codes {
    int codes[];
};

shared int near_codes[group_size + 4][group_size + 4];
shared int min_codes[group_size + 2][group_size + 2];

ivec2 apex;
int height;
int code;
float slope;  // of the cone's side, slightly underestimated

// The bounding box of the packet's apexes, and a cone that is below all of its cones beyond the near radius.
ivec2 packet_min, packet_max;
float packet_height, packet_slope;

const float min_far_distance = float(cone_near_radius);

void update_cones() {
    slope = 0.9999 / (job.radius_scale * float(code * code));
    packet_slope = subgroupMin(slope);
    packet_height = subgroupMin(float(height) + slope * min_far_distance);
}

// Morphological closing (3 × 3 minimum, then maximum) of the near-search codes. See find_cones().
int compute_initial_code(ivec2 corner, ivec2 local) {
    for (int i = int(gl_LocalInvocationIndex); i < (group_size + 4) * (group_size + 4); i += group_size * group_size) {
        ivec2 position = ivec2(i % (group_size + 4), i / (group_size + 4));
        near_codes[position.y][position.x] = unpack_code(texels[get_texel_index(corner - 2 + position)]);
    }
    barrier();
    for (int i = int(gl_LocalInvocationIndex); i < (group_size + 2) * (group_size + 2); i += group_size * group_size) {
        ivec2 position = ivec2(i % (group_size + 2), i / (group_size + 2));
        int min_code = max_cone_code;
        [[unroll]] for (int k = 0; k < 9; ++k) {
            min_code = min(min_code, near_codes[position.y + k / 3][position.x + k % 3]);
        }
        min_codes[position.y][position.x] = min_code;
    }
    barrier();
    int max_code = 0;
    [[unroll]] for (int k = 0; k < 9; ++k) max_code = max(max_code, min_codes[local.y + k / 3][local.x + k % 3]);
    return max_code;
}

// Returns the maximum of `tops` over the quadrants that a square overlaps, relative to a box of apexes.
float get_max_top(vec4 tops, ivec2 corner, int size, ivec2 box_min, ivec2 box_max) {
    ivec2 min_offset = corner - box_max;
    ivec2 max_offset = corner + size - 1 - box_min;
    int mask = get_overlapped_quadrants(min_offset.x, min_offset.y, max_offset.x, max_offset.y);
    ivec4 quadrants = ivec4(mask) & ivec4(1, 2, 4, 8);
    tops = mix(vec4(empty_bound), tops, notEqual(quadrants, ivec4(0)));
    return max(max(tops.x, tops.y), max(tops.z, tops.w));
}

float get_box_distance(ivec2 corner, ivec2 size, ivec2 box_min, ivec2 box_max) {
    return max(length(vec2(max(max(corner - box_max, box_min - (corner + size - 1)), 0))), min_far_distance);
}

// See Packet::may_intersect().
bool may_intersect(Bound bound, ivec2 corner, int size) {
    float height_delta = get_max_top(bound.flat_top, corner, size, apex, apex) - float(height);
    float half_extent = 0.5 * float(size - 1);
    vec2 offset = vec2(corner - apex) + half_extent;
    vec2 tangent = slope * normalize(offset);
    float top = get_max_top(bound.tilted_top, corner, size, apex, apex) + tilted_bound_margin;
    return height_delta > slope * get_box_distance(corner, ivec2(size), apex, apex) &&
           top + half_extent * dot(abs(bound.slope - tangent), vec2(1)) > float(height) + dot(tangent, offset);
}

// Tests the children that are not in `visited` against the packet's cone, one per lane. Returns the steepest
// intersecting child, or -1.
int select_child(int first_bound, ivec2 corner, int child_size, uint visited) {
    uint best = 0u;
    for (int child = int(gl_SubgroupInvocationID); child < 16; child += int(gl_SubgroupSize)) {
        ivec2 position = corner + get_child_offset(child) * child_size;
        float top = get_max_top(bounds[first_bound + child].flat_top, position, child_size, packet_min, packet_max);
        float height_delta = top - packet_height;
        float distance = get_box_distance(position, ivec2(child_size), packet_min, packet_max);
        if ((visited >> child & 1u) == 0u && height_delta > packet_slope * (distance - min_far_distance)) {
            float priority = (height_delta + packet_slope * min_far_distance) / distance;
            best = max(best, floatBitsToUint(priority) & ~15u | uint(child));
        }
    }
    best = subgroupMax(best);
    return best == 0u ? -1 : int(best & 15u);
}

void test_block(ivec2 block, ivec2 corner) {
    int previous_code = code;
    [[unroll]] for (int i = 0; i < 16; ++i) {
        // Past the border, this retests a border texel at its own position.
        ivec2 position = min(4 * block + get_child_offset(i), get_map_size() - 1);
        uint texel = texels[position.y * job.width + position.x];
        ivec2 offset = corner + position - 4 * block - apex;
        if (is_limiting(texel, get_overlapped_quadrants(offset.x, offset.y, offset.x, offset.y))) {
            code = narrow_code(code, unpack_height(texel) - height, offset);
        }
    }
    if (subgroupAny(code != previous_code)) update_cones();
}

// Returns false if the device terminated the loop early, as software drivers do after thousands of iterations.
bool search_copy(ivec2 copy) {
    int level = job.level;
    ivec2 node = ivec2(0);
    // Stack of visited-child masks: 16 bits per node, from the current node up to the root.
    uvec3 visited = uvec3(0);
    while (level <= job.level) {
        int child_size = 1 << get_node_shift(level - 1);
        int first_bound = get_first_bound(level, node);
        int child = select_child(first_bound, copy + node * 4 * child_size, child_size, visited.x);
        if (child < 0) {
            visited = visited >> 16 | uvec3(visited.yz, 0) << 16;
            node >>= 2;
            ++level;
            continue;
        }
        visited.x |= 1u << child;
        ivec2 cell = 4 * node + get_child_offset(child);
        ivec2 corner = copy + cell * child_size;
        if (!subgroupAny(may_intersect(bounds[first_bound + child], corner, child_size))) continue;
        if (level == 0) {
            test_block(cell, corner);
            continue;
        }
        visited = visited << 16 | uvec3(0, visited.xy) >> 16;
        node = cell;
        --level;
    }
    return level > job.level;
}

void main() {
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * group_size + ivec2(0, job.first_row);
    ivec2 texel = corner + ivec2(gl_LocalInvocationIndex % group_size, gl_LocalInvocationIndex / group_size);
    // Lanes past the border duplicate the last texel, so that the whole subgroup stays active.
    apex = min(texel, get_map_size() - 1);
    height = unpack_height(texels[get_texel_index(apex)]);
    code = compute_initial_code(corner, apex - corner);
    packet_min = subgroupMin(apex);
    packet_max = subgroupMax(apex);
    update_cones();
    bool finished = true;
    int copy_index = 0;
    for (; copy_index < 9; ++copy_index) {
        ivec2 copy_offset = (ivec2(copy_index % 3, copy_index / 3) + 1) % 3 - 1;
        if (copy_offset.x != 0 && job.wraps_x == 0 || copy_offset.y != 0 && job.wraps_y == 0) continue;
        ivec2 copy = copy_offset * get_map_size();
        if (subgroupAny(float(65535 - height) > slope * get_box_distance(copy, get_map_size(), apex, apex))) {
            finished = search_copy(copy) && finished;
        }
    }
    // 0 is never a valid code, so it signals early termination to the host.
    if (apex == texel) codes[get_texel_index(apex)] = finished && copy_index == 9 ? code : 0;
}

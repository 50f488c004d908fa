// Computes each texel's limiting quadrants, and searches all texels within cone_near_radius exhaustively.
#include "cone_common.glsl"

const int group_size = 16;
layout(local_size_x = group_size, local_size_y = group_size) in;

readonly buffer Heights {
    uint height_pairs[];
};
writeonly buffer Texels {
    uint texels[];
};

const int radius = cone_near_radius;
const int window_size = group_size + 2 * radius;
// This row stride puts the two rows of a 32-lane subgroup in different shared memory banks.
const int row_stride = 48;

shared int heights[(window_size + 2) * row_stride];
// Heights for quadrants 0 and 1, and for 2 and 3, packed as 16-bit pairs; 0 where the texel does not limit.
shared uint below[window_size * row_stride];
shared uint above[window_size * row_stride];

int load_height(int center, int x, int y) {
    return heights[center + (y + 1) * row_stride + x + 1];
}

int compute_limit_mask(int center) {
    if (job.relaxed == 0) return all_quadrants;
    return get_limiting_quadrants(
        load_height(center, -1, -1), load_height(center, 0, -1), load_height(center, 1, -1),
        load_height(center, -1, 0), load_height(center, 0, 0), load_height(center, 1, 0),
        load_height(center, -1, 1), load_height(center, 0, 1), load_height(center, 1, 1));
}

uint pack_masked_heights(uint height, int limit_mask) {
    return height * uint((limit_mask & 1) | (limit_mask & 2) << 15);
}

// Returns the maximum limiting height at the four offsets (±x, ±y).
uint get_max_height(int apex, int x, int y) {
    uint right = max(below[apex + y * row_stride + x] << 16, above[apex - y * row_stride + x] << 16);
    return max(right, max(below[apex + y * row_stride - x], above[apex - y * row_stride - x])) >> 16;
}

void main() {
    ivec2 corner = ivec2(gl_WorkGroupID.xy) * group_size + ivec2(0, job.first_row);
    const int padded_size = window_size + 2;
    for (int i = int(gl_LocalInvocationIndex); i < padded_size * padded_size; i += group_size * group_size) {
        ivec2 position = ivec2(i % padded_size, i / padded_size);
        int index = get_texel_index(corner - radius - 1 + position);
        heights[position.y * row_stride + position.x] =
            int(bitfieldExtract(height_pairs[index >> 1], 16 * (index & 1), 16));
    }
    barrier();
    for (int i = int(gl_LocalInvocationIndex); i < window_size * window_size; i += group_size * group_size) {
        int center = i / window_size * row_stride + i % window_size;
        int limit_mask = compute_limit_mask(center);
        below[center] = pack_masked_heights(load_height(center, 0, 0), limit_mask);
        above[center] = pack_masked_heights(load_height(center, 0, 0), limit_mask >> 2);
    }
    barrier();

    ivec2 local = ivec2(gl_LocalInvocationID.xy);
    if (any(greaterThanEqual(corner + local, get_map_size()))) return;
    int apex = (local.y + radius) * row_stride + local.x + radius;
    int height = load_height(apex, 0, 0);
    int code = max_cone_code;
    [[unroll]] for (int x = 1; x <= radius; ++x) {
        [[unroll]] for (int y = 0; y <= radius; ++y) {
            if (y > x || x * x + y * y > radius * radius) continue;
            int max_height = int(max(get_max_height(apex, x, y), get_max_height(apex, y, x)));
            code = narrow_code(code, max_height - height, ivec2(x, y));
        }
    }
    texels[get_texel_index(corner + local)] = pack_texel(height, code, compute_limit_mask(apex));
}

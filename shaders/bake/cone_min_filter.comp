// Applies a 3 × 3 minimum filter to the codes, and packs four into each word.
#include "cone_common.glsl"

layout(local_size_x = 64) in;

readonly buffer Codes {
    int codes[];
};
writeonly buffer Result {
    uint result[];  // rows are padded to whole words
};

void main() {
    ivec2 first = ivec2(4 * gl_GlobalInvocationID.x, gl_GlobalInvocationID.y + job.first_row);
    if (first.x >= job.width) return;
    int columns[6];
    [[unroll]] for (int i = 0; i < 6; ++i) {
        ivec2 position = first + ivec2(i - 1, 0);
        columns[i] = min(min(codes[get_texel_index(position - ivec2(0, 1))], codes[get_texel_index(position)]),
                         codes[get_texel_index(position + ivec2(0, 1))]);
    }
    uint word = 0u;
    [[unroll]] for (int i = 0; i < 4; ++i) word |= uint(min(min(columns[i], columns[i + 1]), columns[i + 2])) << 8 * i;
    result[first.y * ((job.width + 3) / 4) + first.x / 4] = word;
}

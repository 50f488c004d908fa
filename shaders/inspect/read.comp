// Copies a strided rectangle of texels into a buffer.
#include "inspect/texel.glsl"

layout(push_constant) uniform Region {
    ivec2 first;
    ivec2 count;
    int stride;
    int level;
    int index;
};
layout(std430) writeonly buffer Values { vec4 values[]; };

void main() {
    ivec2 coord = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(coord, count))) return;
    values[coord.y * count.x + coord.x] = fetch_texel(first + coord * stride, level, index);
}

// A simplified mesh, with three 32-bit words per vertex: see PlainVertex.
#include "city/node.glsl"

layout(location = RELIEF_POSITION) in uvec3 in_position;
layout(location = RELIEF_POSITION) out vec3 world_position;
layout(location = RELIEF_TEXCOORD + 1) out vec3 roof_color;
layout(location = RELIEF_TEXCOORD + 2) out vec3 wall_color;
invariant gl_Position;

void main() {
    Node node = get_instance_node();
    uvec3 words = in_position;
    world_position = node.origin + node.scale * vec3(words.x & 0xffffu, words.x >> 16, words.y & 0xffffu);
    roof_color = vec3(uvec3(words.y >> 16, words.y >> 24, words.z) & 255u) / 255.0;
    wall_color = vec3(uvec3(words.z >> 8, words.z >> 16, words.z >> 24) & 255u) / 255.0;
    gl_Position = relief_clip_from_world(world_position);
    PASS_LEVEL(node);
}

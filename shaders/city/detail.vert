// A leaf's full-resolution mesh: see DetailVertex.
#include "city/node.glsl"

layout(location = RELIEF_POSITION) in uvec4 in_position;  // w: the layer, plus 256 if has_stories
layout(location = RELIEF_NORMAL) in vec3 in_normal;
layout(location = RELIEF_COLOR) in vec3 in_color;
layout(location = RELIEF_TEXCOORD) in vec2 in_uv;

layout(location = RELIEF_POSITION) out vec3 world_position;
layout(location = RELIEF_NORMAL) out vec3 world_normal;
layout(location = RELIEF_TEXCOORD) out vec2 vertex_uv;
layout(location = RELIEF_TEXCOORD + 1) out vec3 tint;
layout(location = RELIEF_TEXCOORD + 2) flat out int layer_and_flags;
#ifdef CITY_RELIEF
layout(location = RELIEF_TEXCOORD + 3) out vec3 relative_position;  // camera-relative, for precision
#endif
invariant gl_Position;

void main() {
    Node node = get_instance_node();
    vec3 offset = node.scale * vec3(in_position.xyz);
    world_position = node.origin + offset;
    world_normal = in_normal;
    vertex_uv = in_uv;
    tint = in_color * in_color;
    layer_and_flags = int(in_position.w);
#ifdef CITY_RELIEF
    relative_position = node.origin - relief_view.camera_position + offset;
#endif
    gl_Position = relief_clip_from_world(world_position);
    PASS_LEVEL(node);
}

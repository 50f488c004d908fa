// The bounding box in which a block map is ray cast. In node space, a prism is 1 wide and heights are 8-bit values.
#include "city/node.glsl"

layout(location = RELIEF_TEXCOORD + 1) flat out vec4 origin_and_min_height;
layout(location = RELIEF_TEXCOORD + 2) flat out vec4 scale_and_tile;
invariant gl_Position;

void main() {
    Node node = get_instance_node();
    vec3 corner = vec3(ivec3(gl_VertexIndex) >> ivec3(0, 1, 2) & 1);
    float min_height = -abs(node.parameter);
    vec3 local_position = mix(vec3(0.0, min_height, 0.0), vec3(CITY_BLOCK_SIZE, 255.0, CITY_BLOCK_SIZE), corner);
    vec3 position = node.origin + node.scale * local_position;
    // One ray serves all samples of a pixel, so the box is dilated to fully cover each pixel whose center it contains.
    position += (2.0 * corner - 1.0) * 0.75 * get_pixel_size(position);
    // A box that intersects the near plane would lose its front faces, so it is drawn as a full-screen quad.
    gl_Position = node.parameter < 0.0 ? vec4(2.0 * corner.xy - 1.0, relief_view.near_depth, 1.0)
                                       : relief_clip_from_world(position);
    origin_and_min_height = vec4(node.origin, min_height);
    scale_and_tile = vec4(1.0 / node.scale.xy, get_atlas_slot(node) * vec2(CITY_BLOCK_SIZE, CITY_BLOCK_ROWS));
    PASS_LEVEL(node);
}

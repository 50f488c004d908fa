// A ground tile, which spans [0, 1] in node space.
#include "city/node.glsl"

layout(location = RELIEF_POSITION) out vec3 world_position;
layout(location = RELIEF_TEXCOORD) out vec2 vertex_uv;
layout(location = RELIEF_TEXCOORD + 1) flat out vec2 tile;
#ifdef CITY_HAZE
layout(location = RELIEF_TEXCOORD + 2) out vec2 outward;
#endif
invariant gl_Position;

void main() {
    Node node = get_instance_node();
    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 2);
    vec3 position = node.origin + node.scale * vec3(corner.x, 0.0, corner.y);
    // Dilates by one pixel, at most `parameter` meters, because an adjacent block map's coverage ends at pixel centers.
    float view_elevation_sine = max(abs(normalize(relief_to_eye(position)).y), 1e-3);
    float margin = min(get_pixel_size(position) / view_elevation_sine, node.parameter);
    vertex_uv = corner + (2.0 * corner - 1.0) * margin / node.scale.xz;
    world_position = node.origin + node.scale * vec3(vertex_uv.x, 0.0, vertex_uv.y);
    tile = get_atlas_slot(node) * CITY_GROUND_SIZE;
#ifdef CITY_HAZE
    // One of the tiles around the root: node.tile is -1 minus its row-major index in a 3 x 3 grid.
    vec2 grid_cell = vec2(int(-1.0 - node.tile) % 3, int(-1.0 - node.tile) / 3);
    outward = mix(vec2(equal(grid_cell, vec2(0.0))), vec2(equal(grid_cell, vec2(2.0))), corner);
#endif
    gl_Position = relief_clip_from_world(world_position);
    PASS_LEVEL(node);
}

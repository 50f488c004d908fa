// For vertex shaders: the per-instance node data.
#include "city/shared.h"
#include "relief/semantics.h"
#include "relief/transforms.h"

// A node's transform is only a scale and a translation, so the bottom row of its matrix carries the other fields.
struct Node {
    vec3 origin;
    vec3 scale;
    float tile;  // atlas slot of its map: column + 1024 * row; negative if it has none
    float level;  // level of detail; 0 for the full-resolution meshes
    float parameter;  // its meaning depends on the shader
};

Node get_instance_node() {
    mat4 m = relief_world_from_object(gl_InstanceIndex);
    return Node(m[3].xyz, vec3(m[0].x, m[1].y, m[2].z), m[0].w, m[1].w, m[2].w);
}

vec2 get_atlas_slot(Node node) {
    float row = floor(node.tile / 1024.0);
    return vec2(node.tile - 1024.0 * row, row);
}

// Returns the world-space width of a pixel at `position`.
float get_pixel_size(vec3 position) {
    float view_distance = relief_view.eye.w > 0.0 ? distance(position, relief_view.camera_position) : 1.0;
    return 2.0 * view_distance / (relief_view.clip_from_view[1][1] * relief_view.size.y);
}

#ifdef SHOW_LEVELS
layout(location = RELIEF_COLOR1) flat out float node_level;
#define PASS_LEVEL(node) node_level = node.level
#else
#define PASS_LEVEL(node)
#endif

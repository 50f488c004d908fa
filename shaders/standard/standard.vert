#define VARYING out
#include "standard/options.glsl"
#include "relief/transforms.h"

layout(location = RELIEF_POSITION) in vec3 in_position;
layout(location = RELIEF_NORMAL) in vec3 in_normal;
layout(location = RELIEF_TANGENT) in vec4 in_tangent;
layout(location = RELIEF_COLOR) in vec4 in_color;
layout(location = RELIEF_TEXCOORD) in vec2 in_uv;
layout(location = RELIEF_TEXCOORD + 1) in vec2 in_second_uv;
layout(location = RELIEF_TEXCOORD + 2) in vec3 in_dp_du;
layout(location = RELIEF_TEXCOORD + 3) in vec3 in_dp_dv;
invariant gl_Position;

#ifndef WORLD_TILES
// The material's uv transform also rotates and scales the tangent frame and the relief frame.
void transform_uv(mat4 world_from_object) {
    mat2 uv_from_mesh = mat2(material.uv_from_mesh);
    vertex_uv = uv_from_mesh * in_uv + material.uv_offset;
#ifdef TANGENTS
    mat2 tangent_transform = mat2(material.tangent_transform);
    vec3 tangent = mat2x3(in_tangent.xyz, cross(in_tangent.xyz, in_normal) * in_tangent.w) * tangent_transform[0];
    world_tangent =
        relief_world_tangent(world_from_object, vec4(tangent, in_tangent.w * sign(determinant(tangent_transform))));
#endif
#ifdef CONE_MAP
    mat2x3 dp_duv = mat2x3(in_dp_du, in_dp_dv) * inverse(uv_from_mesh);
    ReliefFrame frame = relief_frame(get_relief_map(), dp_duv[0], dp_duv[1], in_normal);
    frame_u = relief_world_direction(world_from_object, frame.u);
    frame_v = relief_world_direction(world_from_object, frame.v);
    frame_up = relief_world_direction(world_from_object, frame.up);
#endif
}
#endif

void main() {
    mat4 world_from_object = relief_world_from_object(gl_InstanceIndex);
    world_position = relief_world_position(world_from_object, in_position);
    world_normal = relief_world_normal(world_from_object, in_normal);
    gl_Position = relief_clip_from_world(world_position);
#ifdef VERTEX_COLOR
    vertex_color = in_color;
#endif
#ifdef SECOND_UV
    vertex_second_uv = in_second_uv;
#endif
#ifdef WORLD_TILES
    entity_x = normalize(world_from_object[0].xyz);
    entity_y = normalize(world_from_object[1].xyz);
#else
    transform_uv(world_from_object);
#endif
}

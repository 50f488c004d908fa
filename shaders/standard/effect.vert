// The default vertex shader of a user effect's pass. All outputs are in world space.
#include "relief/semantics.h"
#include "relief/tangent_frame.h"
#include "relief/transforms.h"

layout(location = RELIEF_POSITION) in vec3 in_position;
layout(location = RELIEF_NORMAL) in vec3 in_normal;
layout(location = RELIEF_TANGENT) in vec4 in_tangent;
layout(location = RELIEF_COLOR) in vec4 in_color;
layout(location = RELIEF_TEXCOORD) in vec2 in_uv;
layout(location = RELIEF_TEXCOORD + 1) in vec2 in_uv1;
layout(location = RELIEF_TEXCOORD + 2) in vec3 in_dp_du;
layout(location = RELIEF_TEXCOORD + 3) in vec3 in_dp_dv;

layout(location = RELIEF_POSITION) out vec4 out_position;
layout(location = RELIEF_NORMAL) out vec4 out_normal;
layout(location = RELIEF_TANGENT) out vec4 out_tangent;
layout(location = RELIEF_BINORMAL) out vec4 out_binormal;
layout(location = RELIEF_COLOR) out vec4 out_color;
layout(location = RELIEF_TEXCOORD) out vec4 out_uv;
layout(location = RELIEF_TEXCOORD + 1) out vec4 out_uv1;
layout(location = RELIEF_TEXCOORD + 2) out vec4 out_dp_du;
layout(location = RELIEF_TEXCOORD + 3) out vec4 out_dp_dv;
invariant gl_Position;

// Unlike the effect's relief_view, this block always has the depth buffer's convention.
RELIEF_BLOCK(ReliefRasterViewBlock, ReliefView, raster_view);

void main() {
    mat4 world_from_object = relief_world_from_object(gl_InstanceIndex);
    out_position = vec4(relief_world_position(world_from_object, in_position), 1.0);
    out_normal = vec4(relief_world_normal(world_from_object, in_normal), 0.0);
    out_tangent = relief_world_tangent(world_from_object, in_tangent);
    out_binormal = vec4(relief_tangent_frame(out_normal.xyz, out_tangent).binormal, 0.0);
    out_color = in_color;
    out_uv = vec4(in_uv, 0.0, 1.0);
    out_uv1 = vec4(in_uv1, 0.0, 1.0);
    out_dp_du = vec4(relief_world_direction(world_from_object, in_dp_du), 0.0);
    out_dp_dv = vec4(relief_world_direction(world_from_object, in_dp_dv), 0.0);
    gl_Position = raster_view.clip_from_world * vec4(out_position.xyz, 1.0);
}

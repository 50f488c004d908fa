// Test harness for the glsl export, used as its README describes, and for Godot's shader include, which is plain GLSL.
#include "relief/semantics.h"

#ifdef ENGINE_glsl
#include "relief.glsl"
#else
uniform sampler2D cone_map;
#define RELIEF_SAMPLE(uv, level) textureLod(cone_map, uv, level).rg
#include "relief.gdshaderinc"
#define relief_material(depth, p, n, view, uv) \
    relief_trace_fragment(textureSize(cone_map, 0), DEPTH, EDGE_U, EDGE_V, p, n, view, uv)
#define relief_read(source, spot) textureGrad(source, spot.surface.uv, spot.surface.uv_dx, spot.surface.uv_dy)
#endif

uniform sampler2D color_map;
uniform sampler2D normal_map;
uniform sampler2D emission_map;
uniform mat4 View;
uniform mat4 Projection;
uniform vec3 to_light;
uniform float mirror;

layout(location = RELIEF_POSITION) in vec3 world_position;
layout(location = RELIEF_NORMAL) in vec3 world_normal;
layout(location = RELIEF_TEXCOORD) in vec2 mesh_uv;
layout(location = 0) out vec4 out_color;

void main() {
    vec3 position = (View * vec4(world_position, 1)).xyz;
    vec3 view = Projection[3][3] == 1 ? vec3(0, 0, -1) : position;
    vec2 uv = (mesh_uv - 0.5) * vec2(mirror, 1) + 0.5;
    ReliefSpot spot = relief_material(RELIEF_DEPTH, position, mat3(View) * world_normal, view, uv);

    vec3 light = mat3(View) * to_light;
    float lit = max(dot(relief_spot_normal(spot, relief_read(normal_map, spot).rgb), light), 0);
    lit *= relief_spot_shadow(spot, light, 0.05);
    out_color = relief_read(color_map, spot) * lit + relief_read(emission_map, spot);
    vec4 clip = Projection * vec4(position + spot.surface.offset, 1);
    gl_FragDepth = clip.z / clip.w;
}

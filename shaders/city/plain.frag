#include "city/shade.glsl"

layout(location = RELIEF_POSITION) in vec3 world_position;
layout(location = RELIEF_TEXCOORD + 1) in vec3 roof_color;
layout(location = RELIEF_TEXCOORD + 2) in vec3 wall_color;

void main() {
    vec3 normal = cross(dFdy(world_position), dFdx(world_position));
    normal *= inversesqrt(max(dot(normal, normal), 1e-30));
    vec3 sqrt_color = saturate(abs(normal.y) < 0.5 ? wall_color : roof_color);
    shade_city_fragment(world_position, normal, normal, vec2(0.0), tint_by_level(sqrt_color * sqrt_color), vec3(0.0));
}

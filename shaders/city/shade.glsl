// For fragment shaders: shades a city fragment with the standard effect's lighting.
#define CUSTOM_INPUTS
#include "city/shared.h"
#include "standard/output.glsl"

#ifdef SHOW_LEVELS
layout(location = RELIEF_COLOR1) flat in float node_level;
#endif

// Colors by level of detail, for --levels.
vec3 tint_by_level(vec3 color) {
#ifdef SHOW_LEVELS
    vec3 hue = saturate(abs(fract(0.16 * (node_level - 1.0) + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0);
    color = node_level == 0.0 ? color : (0.2 + 1.8 * hue) * color.g;
#endif
    return color;
}

// `geometric_normal` is used for shadow map lookups, and `normal` for lighting.
void shade_city_fragment(vec3 position, vec3 geometric_normal, vec3 normal, vec2 uv, vec3 color, vec3 reflected_light) {
    ShadingPoint point;
    point.position = position;
    point.tangents.normal = geometric_normal;
    point.uv = uv;
    Surface surface;
    surface.color = color;
    surface.alpha = 1.0;
    surface.normal = normal;
    surface.emission = reflected_light;
    surface.occlusion = 1.0;
    write_output(point, surface);
}

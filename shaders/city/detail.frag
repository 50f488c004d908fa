// A textured mesh. If CITY_RELIEF is defined, facades are relief mapped; it is the pixel size, in meters, at which the
// relief has faded out.
#include "relief/semantics.h"

uniform sampler2DArray city_colors;
layout(location = RELIEF_POSITION) in vec3 world_position;
layout(location = RELIEF_NORMAL) in vec3 world_normal;
layout(location = RELIEF_TEXCOORD) in vec2 vertex_uv;
layout(location = RELIEF_TEXCOORD + 1) in vec3 tint;
layout(location = RELIEF_TEXCOORD + 2) flat in int layer_and_flags;
#define LAYER float(layer_and_flags & 255)

#ifdef CITY_RELIEF
layout(location = RELIEF_TEXCOORD + 3) in vec3 relative_position;
uniform sampler2DArray city_cones;
uniform sampler2D city_depths;
#define RELIEF_SAMPLE(uv, level) textureLod(city_cones, vec3(uv, LAYER), level).rg
#define RELIEF_CELL(uv, level) textureGather(city_cones, vec3(uv, LAYER), 0)
#include "relief/surface.h"

ReliefMap map;
ReliefFrame frame;
ReliefSurface hit;
#define CUSTOM_SHADOW(to_light, softness) relief_shadow(map, frame, hit, to_light, softness)
#endif

#include "city/shade.glsl"

void main() {
    vec3 geometric_normal = normalize(world_normal) * (gl_FrontFacing ? 1.0 : -1.0);
    vec2 uv = vec2(vertex_uv.x, layer_and_flags > 255 ? city_wrap_story_v(vertex_uv.y) : vertex_uv.y);
    vec2 uv_dx = dFdx(vertex_uv);
    vec2 uv_dy = dFdy(vertex_uv);
    vec3 normal = geometric_normal;
    vec3 reflected_light = vec3(0.0);
#ifdef CITY_RELIEF
    float pixel_size = 2.0 * mix(1.0, length(relative_position), relief_view.eye.w) /
                       (relief_view.clip_from_view[1][1] * relief_view.size.y);
    float relief_weight = 1.0 - smoothstep(0.5 * CITY_RELIEF, CITY_RELIEF, pixel_size);
    vec3 view = relief_view.eye.w > 0.0 ? normalize(relative_position) : -relief_view.eye.xyz;
    float depth = texelFetch(city_depths, ivec2(min(layer_and_flags & 255, textureSize(city_depths, 0).x - 1), 0), 0).x;
    map = relief_map(vec2(textureSize(city_cones, 0)), float(textureQueryLevels(city_cones)),
                     depth * relief_weight, RELIEF_CONE);
    frame = relief_frame_from_derivatives(map, dFdx(relative_position), dFdy(relative_position), uv_dx, uv_dy,
                                          geometric_normal);
    hit = relief_surface(map, frame, uv, uv_dx, uv_dy, view);
    // v > 0 is below the ground, and would wrap to the tile's cornice.
    uv = vec2(hit.uv.x, layer_and_flags > 255 ? min(hit.uv.y, -0.003) : hit.uv.y);
    normal = normalize(mix(geometric_normal, relief_compute_normal(map, frame, hit), relief_weight));
#endif
    vec4 texel = textureGrad(city_colors, vec3(uv, LAYER), uv_dx, uv_dy);
#if defined(CITY_RELIEF) && defined(ENVIRONMENT)
    float fresnel = 0.08 + 0.5 * relief_fresnel_weight(saturate(-dot(view, geometric_normal)));
    reflected_light =
        relief_reflected_light(reflect(view, geometric_normal), 0.0) * (fresnel * texel.a * relief_weight);
#endif
    shade_city_fragment(world_position, geometric_normal, normal, uv, texel.rgb * saturate(tint), reflected_light);
}

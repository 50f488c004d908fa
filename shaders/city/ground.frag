// Sidewalk, road and grass, selected by the distance to the nearest wall. CITY_RELIEF adds close-range surface detail.
// CITY_HAZE blends the ground around the city into the horizon.
#include "city/shade.glsl"

uniform sampler2D ground_maps;
layout(location = RELIEF_POSITION) in vec3 world_position;
layout(location = RELIEF_TEXCOORD) in vec2 vertex_uv;
layout(location = RELIEF_TEXCOORD + 1) flat in vec2 tile;
#ifdef CITY_HAZE
layout(location = RELIEF_TEXCOORD + 2) in vec2 outward;
#endif

#ifdef CITY_RELIEF
// Returns a value in [-1, 1] per integer cell. The period is 1024 cells, as the view's origin moves in 1024 m steps.
float hash_cell(vec2 cell) {
    uvec2 wrapped = uvec2(ivec2(floor(cell)) & 1023);
    uint bits = wrapped.x * 0x9e3779b1u + wrapped.y * 0x85ebca77u;
    return float(int((bits ^ bits >> 15) * 0x2c1b3c6du >> 8)) / 8388608.0 - 1.0;
}

float sample_value_noise(vec2 cell) {
    vec2 t = smoothstep(0.0, 1.0, fract(cell));
    return mix(mix(hash_cell(cell), hash_cell(cell + vec2(1, 0)), t.x),
               mix(hash_cell(cell + vec2(0, 1)), hash_cell(cell + 1.0), t.x), t.y);
}

// Returns the coverage of the interval |x| < width / 2, box-filtered over `filter_width`.
float get_band_coverage(float x, float width, float filter_width) {
    return saturate((0.5 * width - abs(x)) / filter_width + 0.5) * min(width / filter_width, 1.0);
}

vec3 add_surface_detail(vec3 color, float wall_distance, float filter_width) {
    vec2 position = world_position.xz;
    float pixel_size = length(fwidth(position));
    vec2 joint_distance = abs(fract(position * 2.0 + 0.5) - 0.5) / 2.0;
    float slabs = 0.07 * hash_cell(position * 2.0) -
                  0.4 * get_band_coverage(min(joint_distance.x, joint_distance.y), 0.015, pixel_size);
    float grit = 0.12 * sample_value_noise(position * 32.0) * saturate(1.5 - pixel_size * 32.0) +
                 0.09 * sample_value_noise(position);
    float variation = wall_distance < CITY_CURB_DISTANCE ? slabs + 0.5 * grit
                                                         : (wall_distance < CITY_GRASS_DISTANCE ? grit : 2.0 * grit);
    color *= 1.0 + variation * saturate(1.0 - pixel_size);
    vec3 marked = mix(color, vec3(0.42, 0.41, 0.39),
                      get_band_coverage(wall_distance - CITY_CURB_DISTANCE + 0.08, 0.18, filter_width));
    marked *= 1.0 - 0.6 * get_band_coverage(wall_distance - CITY_CURB_DISTANCE - 0.06, 0.1, filter_width);
    marked = mix(marked, vec3(0.5, 0.36, 0.06),
                 get_band_coverage(wall_distance - CITY_CURB_DISTANCE - 0.4, 0.08, filter_width));
    float width = 2.0 * distance(world_position, relief_view.camera_position) /
                  (relief_view.clip_from_view[1][1] * relief_view.size.y);
    return mix(marked, color, smoothstep(0.5 * CITY_RELIEF, CITY_RELIEF, width));
}
#endif

float sample_ground_map() {
#ifdef CITY_HAZE
    return 1.0;
#else
    vec2 position = tile + clamp(vertex_uv, 0.0, 0.99999) * (CITY_GROUND_SIZE - 1.0);
    vec2 size = vec2(textureSize(ground_maps, 0));
#ifdef CITY_RELIEF
    // Hardware bilinear weights are too imprecise for the edge of a curb.
    vec4 corners = textureGather(ground_maps, (floor(position) + 1.0) / size);
    vec2 rows = mix(corners.wx, corners.zy, fract(position.x));
    return mix(rows.x, rows.y, fract(position.y));
#else
    return tile.y < 0.0 ? 1.0 : textureLod(ground_maps, (position + 0.5) / size, 0.0).x;
#endif
#endif
}

void main() {
    float wall_distance = city_decode_distance(sample_ground_map());
    float filter_width = clamp(fwidth(wall_distance), 1e-3, 8.0);
    vec3 color = city_ground_color(wall_distance, filter_width);
#ifdef CITY_RELIEF
    color = add_surface_detail(color, wall_distance, filter_width);
#endif
    vec3 haze = vec3(0.0);
#if defined(CITY_HAZE) && defined(ENVIRONMENT)
    float haze_opacity = smoothstep(0.0, 1.0, sqrt(saturate(1.3 * length(outward) - 0.02)));
    vec2 view_xz = -relief_to_eye(world_position).xz;
    haze = relief_reflected_light(vec3(view_xz.x, -1e-3, view_xz.y), 0.0) * haze_opacity;
    color *= 1.0 - haze_opacity;
#endif
    const vec3 up = vec3(0.0, 1.0, 0.0);
    shade_city_fragment(world_position, up, up, vertex_uv, tint_by_level(color), haze);
}

// Ray casts a block map by 2D grid traversal (Amanatides and Woo, 1987). Empty space above each prism's neighborhood
// height bound is skipped.

// A pixel may cover both tops and walls, and each is lit with its own normal.
vec3 top_color, top_normal, wall_color, wall_normal;
#define CUSTOM_BRDF(l) top_color * saturate(dot(top_normal, l)) + wall_color * saturate(dot(wall_normal, l))
#include "city/shade.glsl"

uniform usampler2D block_maps;
layout(location = RELIEF_TEXCOORD + 1) flat in vec4 origin_and_min_height;
layout(location = RELIEF_TEXCOORD + 2) flat in vec4 scale_and_tile;

#include "standard/depth_output.glsl"

// The ray parameter t is the view-space depth.
struct Ray {
    vec3 origin;
    vec3 direction;
};

Ray make_pixel_ray() {
    mat4 projection = relief_view.clip_from_view;
    vec2 clip = (gl_FragCoord.xy / relief_view.size * 2.0 - 1.0) * vec2(1.0, -1.0);
    vec2 view_xy = (clip + projection[2].xy - projection[3].xy) / vec2(projection[0].x, projection[1].y);
    mat3 view_from_world = mat3(relief_view.view_from_world);
    float perspective = relief_view.eye.w;
    return Ray(relief_view.camera_position + vec3(view_xy * (1.0 - perspective), 0.0) * view_from_world,
               vec3(view_xy * perspective, -1.0) * view_from_world);
}

uint fetch_block_word(ivec2 texel) {
    return texelFetch(block_maps, ivec2(scale_and_tile.zw) + texel, 0).x;
}

vec3 unpack_color(uint word, uvec3 bits) {
    uvec3 max_value = (uvec3(1u) << bits) - 1u;
    vec3 sqrt_color = vec3(uvec3(word) >> uvec3(0u, bits.r, bits.r + bits.g) & max_value) / vec3(max_value);
    return sqrt_color * sqrt_color;
}

vec2 unpack_snorm4x2(uint word) {
    return vec2(word & 15u, word >> 4 & 15u) / 7.0 - 1.0;
}

// The prisms' contribution to one pixel.
struct BeamHit {
    float t;  // of the central ray's hit; negative on a miss
    vec3 top_color_sum;  // coverage-weighted sum
    float top_coverage;
    float wall_coverage;
    vec2 prism;  // the one with the largest wall coverage, or else the central ray's hit
};

// `start` and `direction` are in node space. The pixel is modeled as a vertical beam of parallel rays, within
// `half_height` of the central ray. Prisms occlude the beam from the bottom up, so one value tracks the occlusion:
// `occluded`, which rises from -1 to 1. This box-filters exactly along the axis where roofs and walls are thinnest.
BeamHit trace_beam(vec3 start, vec3 direction, float t_max, float half_height) {
    vec3 inverse_direction = 1.0 / direction;
    vec2 exit_corner = step(0.0, direction.xz);
    vec2 biased_start = start.xz + (2.0 * exit_corner - 1.0) * 1e-3;
    vec2 t_skip = abs(inverse_direction.xz) * float(CITY_HEIGHT_BOUND_RADIUS);
    float inverse_half_height = 1.0 / half_height;
    BeamHit beam = BeamHit(-1.0, vec3(0.0), 0.0, 0.0, vec2(0.0));
    float occluded = -1.0;
    float max_wall_coverage = 0.0;
    float t = 0.0;
    for (int i = 0; i < 2 * CITY_BLOCK_SIZE && t < t_max && occluded < 1.0; ++i) {
        vec2 prism = clamp(floor(biased_start + direction.xz * t), 0.0, CITY_BLOCK_SIZE - 1.0);
        uint word = fetch_block_word(ivec2(prism));
        vec2 t_planes = (prism + exit_corner - start.xz) * inverse_direction.xz;
        float t_exit = min(min(t_planes.x, t_planes.y), t_max);
        float relative_height = (word & 255u) == 0u ? -1e9 : float(int(word & 255u)) - start.y;
        float after_wall = clamp((relative_height - direction.y * t) * inverse_half_height, occluded, 1.0);
        float after_top = clamp((relative_height - direction.y * t_exit) * inverse_half_height, after_wall, 1.0);
        // Rays that enter the box below the top of its first prism were usually occluded in the previous node.
        float wall_coverage = i > 0 || after_wall >= 1.0 ? after_wall - occluded : 0.0;
        bool is_central = occluded < 0.0 && after_top >= 0.0;
        beam.t = is_central ? (after_wall >= 0.0 ? t : relative_height * inverse_direction.y) : beam.t;
        float top_coverage = after_top - after_wall + 1e-4 * float(is_central);
        beam.top_color_sum += unpack_color(word >> 12, uvec3(7, 7, 6)) * top_coverage;
        beam.top_coverage += top_coverage;
        beam.wall_coverage += wall_coverage;
        beam.prism = wall_coverage > max_wall_coverage || (is_central && max_wall_coverage == 0.0) ? prism : beam.prism;
        max_wall_coverage = max(max_wall_coverage, wall_coverage);
        occluded = after_top;

        float relative_bound = city_decode_height_bound(float(int(word >> 8 & 15u))) + half_height - start.y;
        float t_bound = direction.y < 0.0 ? relative_bound * inverse_direction.y
                                          : (direction.y * t > relative_bound ? t_max : 0.0);
        t = max(t_exit, min(t_bound, min(t_planes.x + t_skip.x, t_planes.y + t_skip.y)));
    }
    return beam;
}

void main() {
    Ray ray = make_pixel_ray();
    vec3 scale = scale_and_tile.xyx;
    vec3 direction = ray.direction * scale;
    direction += vec3(lessThan(abs(direction), vec3(1e-12))) * 2e-12;
    vec3 start = (ray.origin - origin_and_min_height.xyz) * scale;
    mat4 projection = relief_view.clip_from_view;
#ifdef DEPTH_PASS
    const float half_height = 1e-3;
#else
    // Half the pixel size at the box's front face, measured vertically in node space.
    float half_pixel = mix(1.0, 1.0 / gl_FragCoord.w, relief_view.eye.w) / (projection[1].y * relief_view.size.y);
    float half_height = max(half_pixel * scale.y / max(length(ray.direction.xz), 0.05), 1e-3);
#endif
    vec3 t_to_min = (vec3(0.0, origin_and_min_height.w - half_height, 0.0) - start) / direction;
    vec3 t_to_max = (vec3(CITY_BLOCK_SIZE, 255.0 + half_height, CITY_BLOCK_SIZE) - start) / direction;
    vec3 t_near = min(t_to_min, t_to_max);
    vec3 t_far = max(t_to_min, t_to_max);
    float t_enter = max(max(t_near.x, t_near.y), max(t_near.z, relief_view.near_plane));
    float t_max = min(min(t_far.x, t_far.y), min(t_far.z, relief_view.far_plane));

    // Relative to the entry point, floats have enough precision for the bias of 0.001 prism widths.
    start += direction * t_enter;
    BeamHit beam = trace_beam(start, direction, t_max - t_enter, half_height);
    if (beam.t < 0.0 || start.y + direction.y * beam.t < origin_and_min_height.w) discard;
    float depth = t_enter + beam.t;
    float ndc_depth = (projection[3].z - projection[2].z * depth) / (projection[3].w - projection[2].w * depth);
    write_hit_depth(ndc_depth, 0.0);

    ivec2 wall_cell = ivec2(beam.prism) >> 1;
    uint word = fetch_block_word(
        ivec2(wall_cell.x + (wall_cell.y & 1) * (CITY_BLOCK_SIZE / 2), CITY_BLOCK_SIZE + (wall_cell.y >> 1)));
    float wall_fraction =
        (word >> 16 & 255u) == CITY_NO_WALLS ? 0.0 : beam.wall_coverage / (beam.wall_coverage + beam.top_coverage);
    top_color = tint_by_level(beam.top_color_sum) * ((1.0 - wall_fraction) / beam.top_coverage);
    wall_color = tint_by_level(unpack_color(word, uvec3(5, 6, 5))) * wall_fraction;
    vec2 normal_xz = unpack_snorm4x2(word >> 24);
    top_normal = normalize(vec3(normal_xz.x, sqrt(saturate(1.0 - dot(normal_xz, normal_xz))), normal_xz.y));
    // Weighting each wall by its projected area, dot(n, v), gives a mean normal parallel to mean(n n^T) v.
    vec2 moments = unpack_snorm4x2(word >> 16) * 0.97;
    vec2 mean_normal = mat2(1.0 + moments.x, moments.y, moments.y, 1.0 - moments.x) * -ray.direction.xz;
    wall_normal = vec3(mean_normal.x, 0.0, mean_normal.y) * inversesqrt(max(dot(mean_normal, mean_normal), 1e-20));

    vec3 normal = normalize(mix(top_normal, wall_normal, wall_fraction) + vec3(0.0, 1e-6, 0.0));
    shade_city_fragment(ray.origin + ray.direction * depth, normal, normal, beam.prism / float(CITY_BLOCK_SIZE),
                        top_color + wall_color, vec3(0.0));
}

// Relief mapping in a fragment shader: builds the texture-space ray, traces it, and derives the shading inputs.
//
//     ReliefMap map = relief_map(size, levels, depth, RELIEF_CONE);
//     ReliefFrame frame = relief_frame(map, dp_du, dp_dv, normal);
//     ReliefSurface surface = relief_surface(map, frame, uv, dFdx(uv), dFdy(uv), position - eye);
//     vec4 color = textureGrad(color_map, surface.uv, surface.uv_dx, surface.uv_dy);
//
// trace_ray.h lists the macros to define before including this. All vectors are in the same space as the frame.
#ifndef RELIEF_SURFACE_H
#define RELIEF_SURFACE_H

#include "relief/surface_edges.h"
#include "relief/surface_frame.h"
#include "relief/trace_horizon.h"

// cos(88.85 degrees). More grazing rays are traced at this angle: at 90 degrees they would never hit, and with
// interpolated normals some would even ascend.
#define RELIEF_MIN_COSINE 0.02f

// Each mip level of the cone map is a different surface. To avoid popping, the next finer level is also traced over
// this first fraction of a level, and blended out.
#define RELIEF_LEVEL_OVERLAP 0.3f

struct ReliefSurface {
    vec2 uv;  // of the hit; sample all other maps here, with uv_dx and uv_dy as gradients
    vec2 uv_dx;
    vec2 uv_dy;
    vec3 offset;   // from the fragment to the hit, always along the view
    bool covered;  // false if the ray exited through a RELIEF_CLIP edge: discard the fragment
    float height;
    int fetch_count;

    float fade;         // 1 for full relief, down to 0 for normal mapping alone
    float level;        // fractional mip level of the cone map
    vec2 direction_uv;  // change in uv per unit of t
    vec3 direction;     // change in `offset` per unit of t
};

// The mip level whose texels match the minor axis of the pixel footprint, as in 16:1 anisotropic filtering. The major
// axis would flatten the relief at grazing angles, where it is most visible.
float relief_select_level(ReliefMap map, vec2 uv_dx, vec2 uv_dy) {
    vec2 texel_dx = uv_dx * map.size;
    vec2 texel_dy = uv_dy * map.size;
    float major_axis = max(max(length(texel_dx), length(texel_dy)), 1e-6f);
    float minor_axis = max(abs(texel_dx.x * texel_dy.y - texel_dx.y * texel_dy.x) / major_axis, major_axis / 16.0f);
    return clamp(log2(minor_axis), 0.0f, map.level_count - 1.0f);
}

// The blend weight of level floor(level) - 1.
float relief_get_finer_weight(float level) {
    return level < 1.0f ? 0.0f : max(1.0f - (level - floor(level)) / RELIEF_LEVEL_OVERLAP, 0.0f);
}

// 1 while the relief's depth projects to at least one pixel, falling to 0 at a quarter of a pixel.
float relief_compute_fade(ReliefFrame frame, vec2 uv_dx, vec2 uv_dy, vec3 unit_view) {
    float pixel_size = max(length(cross(relief_from_uv_space(frame, uv_dx), unit_view)),
                           length(cross(relief_from_uv_space(frame, uv_dy), unit_view)));
    return smoothstep(0.25f, 1.0f, length(frame.up) / max(pixel_size, 1e-20f));
}

// The bilinear surface at uv: (dh/du, dh/dv, h).
vec3 relief_sample_patch(ReliefMap map, vec2 uv, float level) {
    vec2 size = relief_get_level_size(map.size, level);
    vec2 position = uv * size - 0.5f;
    vec4 patch_sample = relief_evaluate_patch(relief_gather_heights((floor(position) + 1.0f) / size, size, level),
                                              position - floor(position));
    return vec3(patch_sample.x * size.x, patch_sample.y * size.y, patch_sample.z);
}

// Ray differential transfer (Igehy, "Tracing Ray Differentials", 1999): the uv offset from the hit at which the
// adjacent pixel's ray, `uv_step` away on the polygon, meets the hit's tangent plane. Screen-space derivatives of the
// hit's uv would blur a seam along every silhouette. The denominator tends to 0 for an edge-on plane, so it is clamped
// to 1/4.
vec2 relief_transfer_differential(vec2 uv_step, vec2 direction_uv, vec2 slope) {
    return uv_step - direction_uv * (dot(slope, uv_step) / max(1.0f + dot(slope, direction_uv), 0.25f));
}

// `view` is the ray direction, of any length: position - eye, or an orthographic camera's forward vector.
ReliefSurface relief_surface(ReliefMap map, ReliefFrame frame, vec2 uv, vec2 uv_dx, vec2 uv_dy, vec3 view) {
    vec3 unit_view = view / max(length(view), 1e-20f);
    vec3 texture_direction = relief_to_texture_space(frame, unit_view);
    float descent_rate = max(-texture_direction.z, RELIEF_MIN_COSINE / max(length(frame.up), 1e-20f));

    ReliefSurface surface;
    surface.level = relief_select_level(map, uv_dx, uv_dy);
    surface.fade = map.method > RELIEF_NORMAL_MAPPING ? 1.0f : 0.0f;
    if (map.method > RELIEF_OFFSET) surface.fade = relief_compute_fade(frame, uv_dx, uv_dy, unit_view);
    surface.direction_uv = vec2(texture_direction.x, texture_direction.y) * (surface.fade / descent_rate);
    surface.direction = unit_view * (surface.fade / descent_rate);

    float level = floor(surface.level);
    ReliefHit hit = relief_make_hit(0.0f, 0);
    if (map.method == RELIEF_OFFSET) hit = relief_trace_with_edges(map, uv, surface.direction_uv, level);
    float weight = surface.fade > 0.0f ? 1.0f : 0.0f;
    for (int finer = 0; map.method > RELIEF_OFFSET && finer < 2 && weight > 0.0f; ++finer) {
        ReliefHit level_hit = relief_trace_with_edges(map, uv, surface.direction_uv, level - float(finer));
        hit = relief_make_hit(mix(hit.t, level_hit.t, weight), hit.fetch_count + level_hit.fetch_count);
        weight = relief_get_finer_weight(surface.level);
    }
    surface.uv = relief_clamp_uv(map, uv + surface.direction_uv * hit.t, 0.0f);
    surface.offset = surface.direction * max(hit.t, 0.0f);
    surface.covered = hit.t <= max(relief_get_edge_exit_t(map, RELIEF_CLIP, uv, surface.direction_uv), 0.0f);
    surface.height = 1.0f - hit.t;
    surface.fetch_count = hit.fetch_count;

    surface.uv_dx = uv_dx;
    surface.uv_dy = uv_dy;
    if (map.method > RELIEF_OFFSET) {
        vec3 patch_sample = relief_sample_patch(map, surface.uv, level);
        surface.uv_dx = relief_transfer_differential(uv_dx, surface.direction_uv, vec2(patch_sample.x, patch_sample.y));
        surface.uv_dy = relief_transfer_differential(uv_dy, surface.direction_uv, vec2(patch_sample.x, patch_sample.y));
    }
    surface.uv = relief_clamp_footprint(map, surface.uv, surface.uv_dx, surface.uv_dy);
    return surface;
}

// Moves the hit along the ray by a detail height map. `detail_height` is in [0, 1], sampled at surface.uv;
// `detail_depth` is in the unit of map.depth. Detail is too shallow to occlude, so offset-limited parallax suffices.
ReliefSurface relief_add_detail(ReliefMap map, ReliefFrame frame, ReliefSurface surface, float detail_height,
                                float detail_depth) {
    float cos_theta = length(frame.up) / max(length(surface.direction), length(frame.up));
    float t = (1.0f - detail_height) * detail_depth / map.depth * cos_theta;
    surface.uv = relief_clamp_uv(map, surface.uv + surface.direction_uv * t, 0.0f);
    surface.offset += surface.direction * t;
    return surface;
}

// (dh/du, dh/dv) by central differences over one texel of `level`. Unlike the patch gradient, it is continuous.
vec2 relief_compute_gradient(ReliefMap map, vec2 uv, float level) {
    vec2 size = relief_get_level_size(map.size, level);
    vec2 du = vec2(0.5f / size.x, 0.0f);
    vec2 dv = vec2(0.0f, 0.5f / size.y);
    float left = RELIEF_SAMPLE(relief_clamp_uv(map, uv - du, level), level).x;
    float right = RELIEF_SAMPLE(relief_clamp_uv(map, uv + du, level), level).x;
    float top = RELIEF_SAMPLE(relief_clamp_uv(map, uv - dv, level), level).x;
    float bottom = RELIEF_SAMPLE(relief_clamp_uv(map, uv + dv, level), level).x;
    return vec2(right - left, bottom - top) * size;
}

// The unit normal at the hit, computed from the heights, for materials that have no normal map.
vec3 relief_compute_normal(ReliefMap map, ReliefFrame frame, ReliefSurface surface) {
    float level = floor(surface.level);
    vec2 slope = relief_compute_gradient(map, surface.uv, level);
    if (surface.level > level) {
        slope = mix(slope, relief_compute_gradient(map, surface.uv, level + 1.0f), surface.level - level);
    }
    vec3 normal = cross(frame.u + frame.up * slope.x, frame.v + frame.up * slope.y);
    return normal / max(length(normal), 1e-20f) * (dot(normal, frame.up) < 0.0f ? -1.0f : 1.0f);
}

// A factor for baked ambient occlusion. A vertical wall is too narrow in uv to have texels of its own, and samples
// those of its top and base, which face up and see twice as much sky. The map already accounts for gentle slopes.
float relief_compute_wall_occlusion(ReliefFrame frame, vec3 unit_normal) {
    float tilt = 1.0f - clamp(dot(unit_normal, frame.up) / max(length(frame.up), 1e-20f), 0.0f, 1.0f);
    return 1.0f - 0.5f * tilt * tilt;
}

// The self-shadowing visibility of a light, from 0 to 1. `to_light` is the vector from the hit to the light.
// `softness` is the tangent of the light's angular radius; 0 gives a hard shadow.
float relief_shadow(ReliefMap map, ReliefFrame frame, ReliefSurface surface, vec3 to_light, float softness) {
    if (map.method <= RELIEF_OFFSET || surface.fade <= 0.0f) return 1.0f;
    vec3 texture_direction = relief_to_texture_space(frame, to_light);
    vec2 to_light_uv = vec2(texture_direction.x, texture_direction.y);
    float horizontal_distance = length(relief_from_uv_space(frame, to_light_uv));
    if (horizontal_distance <= 1e-4f * length(to_light)) return texture_direction.z > 0.0f ? 1.0f : 1.0f - surface.fade;

    // Distances below are horizontal and in units of the relief's depth, so that slopes are true tangents.
    float max_distance = horizontal_distance / length(frame.up);
    vec2 direction_uv = to_light_uv / max_distance;
    float elevation = texture_direction.z / max_distance;
    float radius = max(softness, 1e-4f);
    float min_slope = (elevation - radius) / max(1.0f + elevation * radius, 1e-3f);
    float max_slope = (elevation + radius) / max(1.0f - elevation * radius, 1e-3f);
    max_distance = min(max_distance, 1.0f / RELIEF_MIN_COSINE);
    max_distance = min(max_distance, relief_get_edge_exit_t(map, RELIEF_CLIP, surface.uv, direction_uv));
    max_distance = min(max_distance, relief_get_edge_exit_t(map, RELIEF_CLAMP, surface.uv, direction_uv));

    float visibility = 1.0f;
    float weight = 1.0f;
    for (int finer = 0; map.method > RELIEF_OFFSET && finer < 2 && weight > 0.0f; ++finer) {
        float level = floor(surface.level) - float(finer);
        ReliefRay ray = relief_make_ray(surface.uv, -direction_uv, -max_distance, map.size, level);
        float horizon = relief_find_horizon(ray, relief_sample_patch(map, surface.uv, level).z, min_slope, max_slope);
        // tan(light elevation - horizon elevation). Smoothstep approximates the visible fraction of the light's disc.
        float clearance = (elevation - horizon) / max(1.0f + elevation * horizon, 1e-3f);
        visibility = mix(visibility, horizon <= min_slope ? 1.0f : smoothstep(-radius, radius, clearance), weight);
        weight = relief_get_finer_weight(surface.level);
    }
    return mix(1.0f, visibility, surface.fade);
}

#endif

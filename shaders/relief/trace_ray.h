// Rays in a height field, and the two queries that tracers are built from: a filtered sample and a ray-patch
// intersection.
//
// The ray parameter t is normalized depth: 0 on the polygon, where the height is 1, and 1 where the height is 0. The
// ray's height above the surface is f(t) = 1 - t - h(origin + direction_uv * t), and a tracer finds the first root of
// f. The surface h interpolates the texels bilinearly; a cell is the square between four adjacent texel centers.
//
// The including file defines how the cone map is read. `level` is always an integer. The sampler must be bilinear, with
// the wrap modes that the cones were baked for.
//   RELIEF_SAMPLE(uv, level)  vec2: the filtered height and square root of the cone ratio.
//   RELIEF_CELL(uv, level)    vec4: the four heights around uv, in textureGather's order. Optional, and used only on
//                             level 0, since a gather takes no level. The fallback is four samples.
// The optional hooks RELIEF_ON_SAMPLE(t, texel) and RELIEF_ON_CELL(intersection) are called for each query.
#ifndef RELIEF_TRACE_RAY_H
#define RELIEF_TRACE_RAY_H

#include "relief/trace_dialect.h"

// Iteration limit. At 85 degrees and depth 0.05, a ray covers 0.05 * tan(85) * 1024 = 585 texels of a 1024 x 1024 map,
// and so crosses at most 585 * sqrt(2) < 830 cells.
#ifndef RELIEF_MAX_STEPS
#define RELIEF_MAX_STEPS 1024
#endif

// 2.5 float32 ULPs at t = 1. Added at a cell boundary, it moves the ray into the next cell despite rounding.
#define RELIEF_T_EPSILON 3e-7f

struct ReliefRay {
    vec2 origin;        // uv at t = 0
    vec2 direction_uv;  // uv per unit of t
    float t_min;        // where the search begins
    float level;
    vec2 size;                // of that level, in texels
    float t_per_texel;        // the t over which the ray moves by one texel
    float horizontal_length;  // length of direction_uv in the unit of cone ratios, the texture's longer side

    // The same ray in cell coordinates, relative to the cell that contains `origin`. That keeps the float32 error under
    // 1e-4 texel.
    vec2 first_cell_uv;  // center of that cell
    vec2 cell_origin;
    vec2 cell_direction;
    vec2 inv_cell_direction;
};

struct ReliefHit {
    float t;
    int fetch_count;  // the four heights of a cell count as one fetch
};

// The result of intersecting a ray with one cell's patch, from t to the cell's exit.
struct ReliefCellIntersection {
    float t;                     // start of the segment
    float t_length;              // from t to the exit
    float height_above_surface;  // at t
    float closing_rate;          // the root is at t + height_above_surface / closing_rate
    bool is_hit;                 // whether the root lies before the exit
};

vec2 relief_get_level_size(vec2 size, float level) {
    return max(floor(size * exp2(-level)), vec2(1.0f, 1.0f));
}

ReliefRay relief_make_ray(vec2 origin, vec2 direction_uv, float t_min, vec2 size, float level) {
    ReliefRay ray;
    ray.origin = origin;
    ray.direction_uv = direction_uv;
    ray.t_min = t_min;
    ray.level = level;
    ray.size = relief_get_level_size(size, level);

    vec2 cell_position = origin * ray.size - 0.5f;
    vec2 texel_size = 1.0f / ray.size;
    ray.first_cell_uv = floor(cell_position) * texel_size + texel_size;
    ray.cell_origin = cell_position - floor(cell_position);
    ray.cell_direction = direction_uv * ray.size + 1e-12f;  // avoids a division by zero for axis-aligned rays
    ray.inv_cell_direction = 1.0f / ray.cell_direction;
    ray.t_per_texel = inversesqrt(dot(ray.cell_direction, ray.cell_direction));
    ray.horizontal_length = 1.0f / (ray.t_per_texel * max(ray.size.x, ray.size.y));
    return ray;
}

ReliefHit relief_make_hit(float t, int fetch_count) {
    ReliefHit hit;
    hit.t = t;
    hit.fetch_count = fetch_count;
    return hit;
}

// Returns the ray's height above the surface at t (x), and the cone ratio there (y).
vec2 relief_sample_cone(ReliefRay ray, float t) {
    vec2 texel = RELIEF_SAMPLE(ray.origin + ray.direction_uv * t, ray.level);
#ifdef RELIEF_ON_SAMPLE
    RELIEF_ON_SAMPLE(t, texel);
#endif
    return vec2(1.0f - t - texel.x, texel.y * texel.y);
}

// The cone step as a fraction of f, the height above the surface. After a step s, the ray is s * horizontal_length from
// the cone's axis and f - s above its apex. It exits the cone when s * horizontal_length = (f - s) * ratio, so
// s = f * ratio / (ratio + horizontal_length).
float relief_get_step_fraction(ReliefRay ray, float ratio) {
    return ratio / (ratio + ray.horizontal_length);
}

// The corner heights of the cell centered at `center_uv`, in the order (0, 1), (1, 1), (1, 0), (0, 0).
vec4 relief_gather_heights(vec2 center_uv, vec2 size, float level) {
#ifdef RELIEF_CELL
    if (level == 0.0f) return RELIEF_CELL(center_uv, level);
#endif
    vec2 uv_min = center_uv - 0.5f / size;
    vec2 uv_max = center_uv + 0.5f / size;
    return vec4(RELIEF_SAMPLE(vec2(uv_min.x, uv_max.y), level).x, RELIEF_SAMPLE(uv_max, level).x,
                RELIEF_SAMPLE(vec2(uv_max.x, uv_min.y), level).x, RELIEF_SAMPLE(uv_min, level).x);
}

// Evaluates a cell's bilinear patch at `fraction` in [0, 1]^2. Returns (dh/dx, dh/dy, h, d2h/dxdy), x and y in texels.
vec4 relief_evaluate_patch(vec4 heights, vec2 fraction) {
    float slope_x0 = heights.z - heights.w;
    float mixed_derivative = heights.y - heights.x - slope_x0;
    float slope_y = heights.x - heights.w + mixed_derivative * fraction.x;
    return vec4(slope_x0 + mixed_derivative * fraction.y, slope_y,
                heights.w + slope_x0 * fraction.x + slope_y * fraction.y, mixed_derivative);
}

// For each axis, the t from the point at `fraction` in a cell to the boundary ahead of the ray.
vec2 relief_get_exit_t(ReliefRay ray, vec2 fraction) {
    return max(ray.inv_cell_direction, vec2(0.0f, 0.0f)) - fraction * ray.inv_cell_direction;
}

vec2 relief_get_cell_fraction(ReliefRay ray, float t) {
    vec2 position = ray.cell_origin + ray.cell_direction * t;
    return position - floor(position);
}

// The distance in t back to the ray's entry into the cell that contains t, less RELIEF_T_EPSILON.
float relief_get_t_since_entry(ReliefRay ray, float t) {
    vec2 t_since_entry =
        relief_get_cell_fraction(ray, t) * ray.inv_cell_direction - min(ray.inv_cell_direction, vec2(0.0f, 0.0f));
    return min(t_since_entry.x, t_since_entry.y) - RELIEF_T_EPSILON;
}

// The first t inside the next cell along the ray: one DDA step.
float relief_get_next_cell_t(ReliefRay ray, float t) {
    vec2 exit_t = relief_get_exit_t(ray, relief_get_cell_fraction(ray, t));
    return t + min(exit_t.x, exit_t.y) + RELIEF_T_EPSILON;
}

// Ray-patch intersection. A bilinear patch is quadratic along a line, so f(t + s) = f(t) - b * s - a * s^2, where
// b = 1 + dot(gradient, cell_direction) and a = d2h/dxdy * cell_direction.x * cell_direction.y.
ReliefCellIntersection relief_intersect_cell(ReliefRay ray, float t) {
    vec2 position = ray.cell_origin + ray.cell_direction * t;
    vec2 cell = floor(position);
    vec2 exit_t = relief_get_exit_t(ray, position - cell);
    vec4 heights = relief_gather_heights(ray.first_cell_uv + cell * (1.0f / ray.size), ray.size, ray.level);
    vec4 patch_sample = relief_evaluate_patch(heights, position - cell);
    float b = 1.0f + patch_sample.x * ray.cell_direction.x + patch_sample.y * ray.cell_direction.y;
    float four_a = patch_sample.w * (4.0f * ray.cell_direction.x * ray.cell_direction.y);

    ReliefCellIntersection intersection;
    intersection.t = t;
    intersection.t_length = min(exit_t.x, exit_t.y);
    intersection.height_above_surface = 1.0f - t - patch_sample.z;
    // The first root, as s = 2 f / (b + sqrt(b^2 + 4 a f)). This form avoids cancellation, and is valid for a = 0.
    float discriminant = b * b + four_a * intersection.height_above_surface;
    intersection.closing_rate = 0.5f * (b + sqrt(abs(discriminant)));
    intersection.is_hit =
        max(min(discriminant, intersection.closing_rate * intersection.t_length - intersection.height_above_surface),
            -intersection.height_above_surface) >= 0.0f;
#ifdef RELIEF_ON_CELL
    RELIEF_ON_CELL(intersection);
#endif
    return intersection;
}

#endif

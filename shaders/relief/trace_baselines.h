// Published tracers, the baselines for trace_cone.h. docs/methods.md has the full references.
#ifndef RELIEF_TRACE_BASELINES_H
#define RELIEF_TRACE_BASELINES_H

#include "relief/trace_ray.h"

// The ray's signed height above the surface at parameter t.
struct ReliefRaySample {
    float t;
    float height_above_surface;
};

ReliefRaySample relief_make_sample(float t, float height_above_surface) {
    ReliefRaySample ray_sample;
    ray_sample.t = t;
    ray_sample.height_above_surface = height_above_surface;
    return ray_sample;
}

// Secant step: the root of the line through two samples that bracket the surface.
float relief_solve_secant(ReliefRaySample above, ReliefRaySample below) {
    return mix(above.t, below.t,
               above.height_above_surface / max(above.height_above_surface - below.height_above_surface, 1e-20f));
}

// Parallax mapping with offset limiting (Welsh 2004): one height sample, and an offset that stays bounded at grazing
// angles. `reference_height` gets no offset; `cos_theta` is the cosine of the angle between the ray and the normal.
ReliefHit relief_trace_offset(ReliefRay ray, float reference_height, float cos_theta) {
    float height = 1.0f - relief_sample_cone(ray, 0.0f).x;
    return relief_make_hit((reference_height - height) * cos_theta, 1);
}

// Bisects the bracket [above.t, below.t] `iterations` times, then takes a secant step, which needs no fetch.
ReliefHit relief_bisect(ReliefRay ray, ReliefRaySample above, ReliefRaySample below, int iterations, int fetch_count) {
    for (int i = 0; i < iterations; ++i) {
        float t = 0.5f * (above.t + below.t);
        float height_above_surface = relief_sample_cone(ray, t).x;
        if (height_above_surface > 0.0f) {
            above = relief_make_sample(t, height_above_surface);
        } else {
            below = relief_make_sample(t, height_above_surface);
        }
    }
    return relief_make_hit(relief_solve_secant(above, below), fetch_count + iterations);
}

// Binary search alone: 8 iterations resolve 1/256 of the depth. It finds an intersection, but not always the first.
ReliefHit relief_trace_binary(ReliefRay ray) {
    // The endpoints are not sampled. Near-zero placeholders make the secant step exact for a hit at height 0 or 1.
    return relief_bisect(ray, relief_make_sample(ray.t_min, 1e-9f), relief_make_sample(1.0f, -1e-9f), 8, 0);
}

// Linear search until the ray is below the surface: parallax occlusion mapping if `bisections` is 0, else relief
// mapping. If `layers` is 0, each step is one texel long.
ReliefHit relief_trace_linear(ReliefRay ray, int layers, int bisections) {
    float step_size = layers > 0 ? 1.0f / float(layers) : min(ray.t_per_texel, 1.0f);
    step_size = max(step_size, 1.0f / float(RELIEF_MAX_STEPS - 2));
    ReliefRaySample above = relief_make_sample(ray.t_min, 0.0f);
    ReliefRaySample below = above;
    int fetch_count = 0;
    while (fetch_count < RELIEF_MAX_STEPS) {
        below.height_above_surface = relief_sample_cone(ray, below.t).x;
        ++fetch_count;
        if (below.height_above_surface <= 0.0f) break;
        above = below;
        below.t += step_size;
    }
    return relief_bisect(ray, above, below, bisections, fetch_count);
}

// Cone step mapping (Dummer 2006), on conservative cones. Such steps approach the surface but never cross it, so a
// minimum step of half a texel is needed to terminate.
ReliefHit relief_trace_cone_step(ReliefRay ray) {
    float min_step = min(0.5f * ray.t_per_texel, 1.0f);
    ReliefRaySample above = relief_make_sample(ray.t_min, 0.0f);
    float t = ray.t_min;
    for (int fetch_count = 1; fetch_count <= RELIEF_MAX_STEPS; ++fetch_count) {
        vec2 cone = relief_sample_cone(ray, t);
        if (cone.x <= 0.0f)
            return relief_make_hit(relief_solve_secant(above, relief_make_sample(t, cone.x)), fetch_count);
        above = relief_make_sample(t, cone.x);
        t += max(cone.x * relief_get_step_fraction(ray, cone.y), min_step);
    }
    return relief_make_hit(above.t + above.height_above_surface, RELIEF_MAX_STEPS);
}

// Relaxed cone stepping (Policarpo and Oliveira 2007) followed by binary search. Each step reaches at least the next
// cell, the correction of Ban, Valasek, Balint and Vad ("Robust Cone Step Mapping", 2024).
ReliefHit relief_trace_relaxed(ReliefRay ray, int bisections) {
    ReliefRaySample above = relief_make_sample(ray.t_min, 0.0f);
    ReliefRaySample below = above;
    int fetch_count = 0;
    while (fetch_count < RELIEF_MAX_STEPS) {
        vec2 cone = relief_sample_cone(ray, below.t);
        ++fetch_count;
        below.height_above_surface = cone.x;
        if (below.height_above_surface <= 0.0f) break;
        above = below;
        float next_cell_t = min(relief_get_next_cell_t(ray, below.t), 1.0f);
        below.t = max(below.t + cone.x * relief_get_step_fraction(ray, cone.y), next_cell_t);
    }
    if (below.height_above_surface > 0.0f) return relief_make_hit(above.t + above.height_above_surface, fetch_count);
    return relief_bisect(ray, above, below, bisections, fetch_count);
}

#endif

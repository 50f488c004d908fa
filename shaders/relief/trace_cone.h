// The default tracer: relaxed cone stepping while the steps are long, then cell traversal with an exact ray-patch
// intersection.
//
// A ray inside a relaxed cone may enter the surface but cannot leave it again (Policarpo and Oliveira, "Relaxed Cone
// Stepping for Relief Mapping", GPU Gems 3, chapter 18). So if both ends of a cone step are above the surface, the
// step contains no intersection. Near the surface the step length tends to 0, and the published tracers force a
// minimum step. That voids the guarantee and causes their wrong hits: the ray enters and leaves a ridge between two
// samples. This tracer forces no step. It switches to a DDA over the cells and intersects each bilinear patch in closed
// form, which costs one fetch per cell, does not depend on hardware filtering, and ends exactly on the surface.
//
// Cone stepping and cell traversal are separate loops to limit divergence within a wave. In a single loop, every lane
// would pay for a patch intersection whenever one lane needs it.
#ifndef RELIEF_TRACE_CONE_H
#define RELIEF_TRACE_CONE_H

#include "relief/trace_ray.h"

// In texels. The mean chord of a unit cell is pi / 4 = 0.79, so a shorter cone step advances less per fetch than cell
// traversal does. It also keeps cone steps out of the cells next to a cone's limiting texel, where the filtered ratio
// can be too large.
#define RELIEF_CONE_STEP_THRESHOLD 0.7f

// Cells per traversal. Most rays this close to the surface hit within 8 cells; the rest have passed a ridge, and resume
// cone stepping.
#define RELIEF_TRAVERSAL_CELLS 8

ReliefHit relief_trace_cone(ReliefRay ray) {
    // Since t <= 1, the second term bounds the total number of cone steps by 4 * RELIEF_MAX_STEPS, and the length of
    // each bisection by the log2 of that.
    float step_threshold = max(RELIEF_CONE_STEP_THRESHOLD * ray.t_per_texel, 0.25f / float(RELIEF_MAX_STEPS));
    float t = ray.t_min;
    int fetch_count = 0;
    int traversal_count = 0;
    ReliefCellIntersection intersection;
    do {
        float last_step;
        float cone_step = 0.0f;
        do {
            last_step = cone_step;
            t += cone_step;
            vec2 cone = relief_sample_cone(ray, t);
            ++fetch_count;
            cone_step = cone.x * relief_get_step_fraction(ray, cone.y);
        } while (cone_step >= step_threshold);

        if (cone_step < 0.0f) {
            // The last step ended below the surface, so it contains exactly one intersection. Bisect, with t above it.
            t -= last_step;
            cone_step = 0.0f;
            while (last_step > step_threshold) {
                last_step *= 0.5f;
                if (relief_sample_cone(ray, t + last_step).x > 0.0f) t += last_step;
                ++fetch_count;
            }
        }
        // Take the remaining short step, but only as far as the entry point of the cell in which it ends.
        t += cone_step;
        t -= min(cone_step, relief_get_t_since_entry(ray, t));

        int visited_cells = 0;
        do {
            intersection = relief_intersect_cell(ray, t);
            ++fetch_count;
            if (intersection.is_hit) break;
            t += intersection.t_length + RELIEF_T_EPSILON;
        } while (++visited_cells < RELIEF_TRAVERSAL_CELLS);
    } while (!intersection.is_hit && ++traversal_count < RELIEF_MAX_STEPS / RELIEF_TRAVERSAL_CELLS);

    if (intersection.height_above_surface < 0.0f) {
        // The short step entered the surface. It crosses at most one cell boundary per axis, so retest three cells.
        t = max(t - step_threshold, ray.t_min);
        for (int i = 0; i < 3; ++i) {
            intersection = relief_intersect_cell(ray, t);
            ++fetch_count;
            if (intersection.is_hit) break;
            t += intersection.t_length + RELIEF_T_EPSILON;
        }
    }
    // A ray that reaches the iteration limit is grazing the surface. Intersect it with a horizontal plane instead.
    float closing_rate = intersection.is_hit ? max(intersection.closing_rate, 1e-9f) : 1.0f;
    return relief_make_hit(min(t + max(intersection.height_above_surface, 0.0f) / closing_rate, 1.0f), fetch_count);
}

#endif

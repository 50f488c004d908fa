// Self-shadowing by horizon search.
#ifndef RELIEF_TRACE_HORIZON_H
#define RELIEF_TRACE_HORIZON_H

#include "relief/trace_ray.h"

// In texels. Nearer occluders are ignored: they would only add the faceted shading of the bilinear patches, which the
// shading normal reproduces more smoothly.
#define RELIEF_SHADOW_BIAS 0.75f

// The horizon slope of the point at t = 0 and `height`: the maximum elevation tangent of the surface over
// ray.t_min <= t < 0. Only slopes from `min_slope` to `max_slope`, the lower and upper limb of the light, are resolved.
//
// Relaxed cones are valid only for descending rays: an ascending ray can exit through a plateau, which limits no cone.
// So the search descends from the light along the line of the current horizon, and rotates that line up about the
// point whenever a sample lies above it. The result does not depend on the sample positions, so penumbras have no
// banding.
float relief_find_horizon(ReliefRay ray, float height, float min_slope, float max_slope) {
    float horizon = min_slope;
    float t = max(ray.t_min, (height - 1.0f) / max(horizon, 1e-6f));
    float t_max = -RELIEF_SHADOW_BIAS * ray.t_per_texel;
    for (int i = 0; i < RELIEF_MAX_STEPS; ++i) {
        if (t >= t_max || horizon >= max_slope) break;
        vec2 texel = RELIEF_SAMPLE(ray.origin + ray.direction_uv * t, ray.level);
        horizon = max(horizon, (height - texel.x) / t);
        float height_above_surface = height - horizon * t - texel.x;
        float ratio = texel.y * texel.y;
        float cone_step = height_above_surface * ratio / (ratio * max(horizon, 0.0f) + ray.horizontal_length);
        // Ridges lie on cell boundaries, so the minimum step ends on the next boundary.
        t = max(t + cone_step, relief_get_next_cell_t(ray, t) * (1.0f - RELIEF_T_EPSILON));
    }
    return horizon;
}

#endif

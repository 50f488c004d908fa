// The basis of texture space in the scene: the derivatives of position with respect to u, v and height.
#ifndef RELIEF_SURFACE_FRAME_H
#define RELIEF_SURFACE_FRAME_H

#include "relief/trace.h"

// The vectors need not be orthogonal, of equal length or right-handed, which covers sheared, stretched and mirrored
// UVs. To move a frame to another space, transform all three as directions.
struct ReliefFrame {
    vec3 u;
    vec3 v;
    vec3 up;
};

// Builds the frame from the position's derivatives and the mesh normal, all in object space. For degenerate UVs, it
// returns a valid frame of negligible depth.
ReliefFrame relief_frame(ReliefMap map, vec3 dp_du, vec3 dp_dv, vec3 normal) {
    vec3 n = dot(normal, normal) > 0.0f ? normalize(normal) : vec3(0.0f, 0.0f, 1.0f);
    ReliefFrame frame;
    frame.u = dp_du - n * dot(n, dp_du);
    frame.v = dp_dv - n * dot(n, dp_dv);
    float area = length(cross(frame.u, frame.v));
    if (area > 1e-6f * (dot(frame.u, frame.u) + dot(frame.v, frame.v))) {
        float texel_size = sqrt(area / (map.size.x * map.size.y));
        frame.up = n * (map.depth * max(map.size.x, map.size.y) * texel_size);
    } else {
        frame.u = normalize(cross(n, abs(n.x) < 0.5f ? vec3(1.0f, 0.0f, 0.0f) : vec3(0.0f, 1.0f, 0.0f)));
        frame.v = cross(n, frame.u);
        frame.up = n * 1e-6f;
    }
    return frame;
}

// Builds the frame from the screen-space derivatives of position and uv, for meshes without tangents. The result is
// constant over a triangle, so a coarse curved mesh looks faceted.
ReliefFrame relief_frame_from_derivatives(ReliefMap map, vec3 p_dx, vec3 p_dy, vec2 uv_dx, vec2 uv_dy, vec3 normal) {
    float area = uv_dx.x * uv_dy.y - uv_dx.y * uv_dy.x;
    float inv_area = abs(area) > 1e-30f ? 1.0f / area : 0.0f;
    return relief_frame(map, (p_dx * uv_dy.y - p_dy * uv_dx.y) * inv_area, (p_dy * uv_dx.x - p_dx * uv_dy.x) * inv_area,
                        normal);
}

// The coordinates of `direction` in the basis (u, v, up), by Cramer's rule.
vec3 relief_to_texture_space(ReliefFrame frame, vec3 direction) {
    vec3 v_cross_up = cross(frame.v, frame.up);
    float volume = dot(frame.u, v_cross_up);
    vec3 coordinates = vec3(dot(direction, v_cross_up), dot(direction, cross(frame.up, frame.u)),
                            dot(direction, cross(frame.u, frame.v)));
    return abs(volume) > 1e-30f ? coordinates / volume : vec3(0.0f, 0.0f, 0.0f);
}

// Transforms a uv offset to the frame's space.
vec3 relief_from_uv_space(ReliefFrame frame, vec2 uv) {
    return frame.u * uv.x + frame.v * uv.y;
}

#endif

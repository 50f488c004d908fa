// The tracer's interface for all engine shaders. Vectors may be in any one space, such as view space or world space.
#include "relief/surface.h"

// The shading point of a fragment: its hit on the relief.
struct ReliefSpot {
    ReliefMap map;
    ReliefFrame frame;
    ReliefSurface surface;
};

// `size` is the cone map's size in texels, and `view` is the ray direction. The frame comes from screen-space
// derivatives, so the mesh needs no tangents, and the engine's v direction and handedness do not matter.
ReliefSpot relief_trace_fragment(vec2 size, float depth, int edge_u, int edge_v, vec3 position, vec3 normal, vec3 view,
                                 vec2 uv) {
    ReliefSpot spot;
    spot.map = relief_map(size, floor(log2(max(size.x, size.y) + 0.5f)) + 1.0f, depth, RELIEF_CONE);
    spot.map.edge_u = edge_u;
    spot.map.edge_v = edge_v;
    spot.frame = relief_frame_from_derivatives(spot.map, dFdx(position), dFdy(position), dFdx(uv), dFdy(uv), normal);
    spot.surface = relief_surface(spot.map, spot.frame, uv, dFdx(uv), dFdy(uv), view);
    return spot;
}

// The self-shadowing visibility of a light, from 0 to 1. `direction` points to the light; `softness` is the tangent of
// its angular radius.
float relief_spot_shadow(ReliefSpot spot, vec3 direction, float softness) {
    return relief_shadow(spot.map, spot.frame, spot.surface, direction * (1e3f * length(spot.frame.up)), softness);
}

// The unit normal for a texel of an OpenGL-convention (green up) normal map, where v increases down the image.
vec3 relief_spot_normal(ReliefSpot spot, vec3 texel) {
    vec3 tangent_normal = texel * 2.0f - 1.0f;
    return normalize(normalize(spot.frame.u) * tangent_normal.x - normalize(spot.frame.v) * tangent_normal.y +
                     normalize(spot.frame.up) * tangent_normal.z);
}

// Fragment depth for a hit that is never in front of its polygon. Declaring conservative depth keeps the early depth
// test enabled.
#ifndef STANDARD_DEPTH_OUTPUT_GLSL
#define STANDARD_DEPTH_OUTPUT_GLSL

#ifdef REVERSED_Z
layout(depth_less) out float gl_FragDepth;
#else
layout(depth_greater) out float gl_FragDepth;
#endif

// Writes `hit_depth`, clamped to the far plane and to at least `min_offset` behind the polygon.
void write_hit_depth(float hit_depth, float min_offset) {
#ifdef REVERSED_Z
    gl_FragDepth = max(min(hit_depth, gl_FragCoord.z - min_offset), 0.0);
#else
    gl_FragDepth = min(max(hit_depth, gl_FragCoord.z + min_offset), 1.0);
#endif
}

#endif

// The output stage of the standard effect's fragment shader. Color, shadow and debug passes all use it, so they agree
// on coverage and depth.
#define VARYING in
#include "passes/color_output.glsl"
#include "relief/debug.h"
#include "standard/options.glsl"
#include "standard/point.glsl"
#include "standard/surface.glsl"
#include "standard/lighting.glsl"

#ifndef SHADOW_PASS
layout(location = 0) out vec4 out_color;
#endif

#ifdef TRACED
#include "standard/depth_output.glsl"

void write_depth(ShadingPoint point) {
    vec4 clip = relief_clip_from_world(point.position);
    write_hit_depth(clip.z / clip.w, relief_view.max_sample_offset * fwidth(gl_FragCoord.z));
}
#endif

void write_output(ShadingPoint point, Surface surface) {
#ifdef TRACED
    write_depth(point);
#endif
#ifdef CLIPPED
    if (!point.relief.covered) discard;
#endif
#if defined(ALPHA_TEST) || (defined(ALPHA_BLEND) && defined(DEPTH_PASS))
    if (surface.alpha < material.alpha_cutoff) discard;
#endif

#if defined(SHADOW_PASS)
#elif defined(SHOW_UV)
    out_color = vec4(fract(point.uv), 1.0, 1.0);
#elif defined(SHOW_NORMAL)
    out_color = vec4(surface.normal * 0.5 + 0.5, 1.0);
#elif defined(SHOW_STEPS) && defined(CONE_MAP)
    out_color = vec4(vec3(point.relief.fetch_count), 1.0);
#elif defined(SHOW_STEPS) || defined(DEPTH_PASS)
    out_color = vec4(0.0, 0.0, 0.0, 1.0);
#elif defined(ALPHA_BLEND)
    out_color = vec4(compute_lighting(point, surface), 1.0) * saturate(surface.alpha);
#else
    out_color = encode_output_color(compute_lighting(point, surface));
#endif
}

// Resolves the samples to the output image. Tone mapping precedes averaging, because a very bright sample would
// otherwise dominate its pixel and defeat antialiasing.
#include "relief/color.h"
#include "relief/shared.h"

#if SAMPLES > 1
uniform sampler2DMS source;
#else
uniform sampler2D source;
#endif

layout(push_constant) uniform Finish {
    ReliefFinish finish;
};
layout(location = 0) out vec4 out_color;

void main() {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < SAMPLES; ++i) {
        vec3 color = texelFetch(source, ivec2(gl_FragCoord.xy), i).rgb;
#ifdef TONE_CURVE
        color = relief_tone_map(color * finish.exposure);
#endif
        sum += color;
    }
    sum *= finish.weight / float(SAMPLES);
#if defined(SRGB)
    sum = relief_srgb_from_linear(sum);
#elif defined(ORTHOGRAPHIC)
    sum = vec3(sum.r != finish.far_depth ? (finish.depth_params.y - sum.r) / finish.depth_params.x : 0.0);
#elif defined(PERSPECTIVE)
    sum = vec3(sum.r != finish.far_depth ? finish.depth_params.y / (sum.r + finish.depth_params.x) : 0.0);
#endif
    out_color = vec4(sum, 1.0);
}

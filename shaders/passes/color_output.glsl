#include "relief/color.h"
#include "relief/view.h"

// Encodes an opaque color for the render target: linear, or tone-mapped sRGB if the pass writes the output directly.
vec4 encode_output_color(vec3 radiance) {
#ifdef DIRECT_OUTPUT
    radiance = relief_srgb_from_linear(relief_tone_map(radiance * relief_view.exposure));
#endif
    return vec4(radiance, 1.0);
}

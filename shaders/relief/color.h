// Tone mapping and sRGB encoding. Uses the subset of trace_dialect.h, since C++ computes the clear color with it.
#ifndef RELIEF_COLOR_H
#define RELIEF_COLOR_H

#include "relief/trace_dialect.h"

// Colors whose channels are all under 0.8 are unchanged. Brighter ones keep their hue and desaturate toward white: the
// shoulder of the Khronos PBR Neutral curve, without the toe, which would darken unlit colors.
vec3 relief_tone_map(vec3 radiance) {
    const float knee = 0.8f;
    const float headroom = 1.0f - knee;
    vec3 color = clamp(radiance, 0.0f, 6e4f);
    float peak = max(max(color.x, color.y), max(color.z, knee));
    float compressed_peak = 1.0f - headroom * headroom / (peak + headroom - knee);
    float saturation = 1.0f / (0.15f * (peak - compressed_peak) + 1.0f);
    return color * (saturation * compressed_peak / peak) + compressed_peak * (1.0f - saturation);
}

// For `value` in [0, 1]. pow() is slow on software drivers, so the power is a polynomial in the fourth root, with a
// maximum error of 0.03 / 255.
float relief_encode_srgb_channel(float value) {
    float q = sqrt(sqrt(value));
    float curve = -0.06522872f + q * (0.20050666f + q * (1.11204771f + q * (-0.32482788f + q * 0.07755688f)));
    return value > 0.0031308f ? curve : 12.92f * value;
}

vec3 relief_srgb_from_linear(vec3 color) {
    return vec3(relief_encode_srgb_channel(color.x), relief_encode_srgb_channel(color.y),
                relief_encode_srgb_channel(color.z));
}

#endif

// Fetches the stored value of one texel from a texture of any type.
#include "relief/color.h"
#include "relief/cube.h"

layout(local_size_x = 8, local_size_y = 8) in;

#if defined(PACKED_UINT)
#define sampler2D usampler2D
#define sampler2DArray usampler2DArray
#define unpack_channels(texel) unpackUnorm4x8((texel).r)
#elif defined(PACKED_INT)
#define sampler2D isampler2D
#define unpack_channels(texel) unpackUnorm4x8(uint((texel).r))
#else
#define unpack_channels(texel) (texel)
#endif

#if defined(CUBE)
uniform samplerCube source;
#elif defined(LAYERS)
uniform sampler2DArray source;
#elif defined(SAMPLES)
uniform sampler2DMS source;
#else
uniform sampler2D source;
#endif

// `index` is the face, layer or sample.
vec4 fetch_texel(ivec2 coord, int level, int index) {
#if defined(CUBE)
    vec2 uv = (vec2(coord) + 0.5) / vec2(textureSize(source, level));
    vec4 texel = textureLod(source, relief_get_cube_direction(index, (2.0 * uv - 1.0) * vec2(1.0, -1.0)), float(level));
#elif defined(LAYERS)
    vec4 texel = unpack_channels(texelFetch(source, ivec3(coord, index), level));
#elif defined(SAMPLES)
    vec4 texel = texelFetch(source, coord, index);
#else
    vec4 texel = unpack_channels(texelFetch(source, coord, level));
#endif
#ifdef SRGB
    texel.rgb = round(255.0 * relief_srgb_from_linear(texel.rgb)) / 255.0;
#endif
#ifdef REVERSED_Z
    texel.r = 1.0 - texel.r;
#endif
    return texel;
}

bool is_finite(vec3 color) {
    // Tests the exponent bits, because a driver may optimize isnan() and isinf() to false.
    return all(notEqual(floatBitsToUint(color) & 0x7f800000u, uvec3(0x7f800000u)));
}

const vec4 nan_color = vec4(1.0, 0.0, 1.0, 1.0);

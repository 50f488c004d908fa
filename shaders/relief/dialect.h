// Macros that let the shader library compile as both GLSL and HLSL. Matrices act on column vectors in both: mul(M, v).
#ifndef RELIEF_DIALECT_H
#define RELIEF_DIALECT_H

#include "relief/trace_dialect.h"

#ifdef RELIEF_HLSL

#define ivec2 int2
#define ivec3 int3
#define ivec4 int4
#define mat4 float4x4
#define RELIEF_FROM_COLUMNS(a, b, c, d) transpose(float4x4(a, b, c, d))

#define RELIEF_BLOCK(block, Type, name) \
    cbuffer block {                     \
        Type name;                      \
    }
#define RELIEF_DATA_TEXTURE(name) Texture2D<float4> name
#define RELIEF_INTEGER_DATA_TEXTURE(name) Texture2D<int4> name
#define RELIEF_TEXTURE(name) \
    Texture2D name;          \
    SamplerState name##_sampler
#define RELIEF_CUBE(name) \
    TextureCube name;     \
    SamplerState name##_sampler
#define RELIEF_ARRAY(name) \
    Texture2DArray name;   \
    SamplerState name##_sampler
#define RELIEF_SHADOW_ARRAY(name) \
    Texture2DArray<float> name;   \
    SamplerComparisonState name##_sampler

#define RELIEF_FETCH(name, x, y) name.Load(int3(x, y, 0))
#define RELIEF_TEXTURE_LOD(name, coordinates, level) name.SampleLevel(name##_sampler, coordinates, level)
#define RELIEF_SAMPLE_COMPARE(name, coordinates, depth) name.SampleCmpLevelZero(name##_sampler, coordinates, depth)

#else

#define mul(a, b) ((a) * (b))
#define saturate(x) clamp(x, 0.0, 1.0)
#define RELIEF_FROM_COLUMNS(a, b, c, d) mat4(a, b, c, d)

#define RELIEF_BLOCK(block, Type, name) \
    uniform block {                     \
        Type name;                      \
    }
#define RELIEF_DATA_TEXTURE(name) uniform sampler2D name
#define RELIEF_INTEGER_DATA_TEXTURE(name) uniform isampler2D name
#define RELIEF_TEXTURE(name) uniform sampler2D name
#define RELIEF_CUBE(name) uniform samplerCube name
#define RELIEF_ARRAY(name) uniform sampler2DArray name
#define RELIEF_SHADOW_ARRAY(name) uniform sampler2DArrayShadow name

#define RELIEF_FETCH(name, x, y) texelFetch(name, ivec2(x, y), 0)
#define RELIEF_TEXTURE_LOD(name, coordinates, level) textureLod(name, coordinates, level)
#define RELIEF_SAMPLE_COMPARE(name, coordinates, depth) \
    textureGrad(name, vec4(coordinates, depth), vec2(0.0), vec2(0.0))

#endif

#endif

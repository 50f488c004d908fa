// The tracer uses the common subset of GLSL (ES 3.00 and later), HLSL and C++ with glm. That excludes multi-component
// swizzles, one-argument vector constructors, struct constructors, out parameters, overloads and global variables, and
// every float literal needs the suffix f. Define RELIEF_HLSL to get the aliases that HLSL needs.
#ifndef RELIEF_TRACE_DIALECT_H
#define RELIEF_TRACE_DIALECT_H

#ifdef RELIEF_HLSL
#define vec2 float2
#define vec3 float3
#define vec4 float4
#define mix lerp
#define inversesqrt rsqrt
#endif

#endif

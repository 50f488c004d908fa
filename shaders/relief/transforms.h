// Object-to-world transforms for vertex shaders. `instance` is gl_InstanceIndex, or the SV_InstanceID input.
#ifndef RELIEF_TRANSFORMS_H
#define RELIEF_TRANSFORMS_H

#include "relief/view.h"

#ifdef RELIEF_HLSL
StructuredBuffer<ReliefInstance> ReliefInstances;
#define relief_instances ReliefInstances
#else
readonly buffer ReliefInstances {
    ReliefInstance relief_instances[];
};
#endif

mat4 relief_world_from_object(int instance) {
    return relief_instances[instance].world_from_object;
}

vec3 relief_world_position(mat4 world_from_object, vec3 position) {
    return mul(world_from_object, vec4(position, 1.0)).xyz;
}

vec3 relief_world_direction(mat4 world_from_object, vec3 direction) {
    return mul(world_from_object, vec4(direction, 0.0)).xyz;
}

// -1 if the transform mirrors, else 1.
float relief_get_handedness(mat4 world_from_object) {
    vec3 x = relief_world_direction(world_from_object, vec3(1.0, 0.0, 0.0));
    vec3 y = relief_world_direction(world_from_object, vec3(0.0, 1.0, 0.0));
    vec3 z = relief_world_direction(world_from_object, vec3(0.0, 0.0, 1.0));
    return dot(cross(x, y), z) < 0.0 ? -1.0 : 1.0;
}

// Returns a unit normal. The cofactor matrix needs no inverse, so any scale is valid, even 0 on one axis.
vec3 relief_world_normal(mat4 world_from_object, vec3 normal) {
    vec3 x = relief_world_direction(world_from_object, vec3(1.0, 0.0, 0.0));
    vec3 y = relief_world_direction(world_from_object, vec3(0.0, 1.0, 0.0));
    vec3 z = relief_world_direction(world_from_object, vec3(0.0, 0.0, 1.0));
    vec3 transformed = cross(y, z) * normal.x + cross(z, x) * normal.y + cross(x, y) * normal.z;
    // Rescale first: the squared length grows with the fourth power of the scale, and can exceed the range of a float.
    transformed /= max(max(abs(transformed.x), abs(transformed.y)), max(abs(transformed.z), 1e-37));
    return transformed * (relief_get_handedness(world_from_object) / max(length(transformed), 1e-30));
}

// Returns a unit tangent. Its w is the binormal's sign, which a mirroring transform flips.
vec4 relief_world_tangent(mat4 world_from_object, vec4 tangent) {
    vec3 transformed = relief_world_direction(world_from_object, tangent.xyz);
    return vec4(transformed / max(length(transformed), 1e-30), tangent.w * relief_get_handedness(world_from_object));
}

#endif

// Tangent space: x along +u, y up the image, z along the normal. Normal maps use the OpenGL convention (green up).
#ifndef RELIEF_TANGENT_FRAME_H
#define RELIEF_TANGENT_FRAME_H

#include "relief/dialect.h"

struct ReliefTangentFrame {
    vec3 tangent;
    vec3 binormal;
    vec3 normal;
};

// As MikkTSpace requires, the interpolated vectors are used unnormalized; only the final normal is normalized.
ReliefTangentFrame relief_tangent_frame(vec3 normal, vec4 tangent) {
    ReliefTangentFrame frame;
    frame.tangent = tangent.xyz;
    frame.binormal = cross(normal, tangent.xyz) * tangent.w;
    frame.normal = normal;
    return frame;
}

vec3 relief_from_tangent_space(ReliefTangentFrame frame, vec3 direction) {
    return frame.tangent * direction.x + frame.binormal * direction.y + frame.normal * direction.z;
}

vec3 relief_to_tangent_space(ReliefTangentFrame frame, vec3 direction) {
    return vec3(dot(frame.tangent, direction), dot(frame.binormal, direction), dot(frame.normal, direction));
}

vec3 relief_unpack_normal(vec3 texel) {
    return texel * 2.0 - 1.0;
}

#endif

// Image-based lighting; black if the scene has no environment map. Directions are in world space.
#ifndef RELIEF_ENVIRONMENT_H
#define RELIEF_ENVIRONMENT_H

#include "relief/view.h"

RELIEF_CUBE(relief_specular_light);  // prefiltered: the mip level is proportional to the roughness
RELIEF_CUBE(relief_diffuse_light);

// The prefiltered radiance from `direction` for a surface of this `roughness`.
vec3 relief_reflected_light(vec3 direction, float roughness) {
    float level = roughness * float(RELIEF_SPECULAR_LEVELS - 1);
    return RELIEF_TEXTURE_LOD(relief_specular_light, direction, level).rgb * relief_view.environment_intensity;
}

// The radiance of a white Lambertian surface with this `normal`.
vec3 relief_environment_light(vec3 normal) {
    return RELIEF_TEXTURE_LOD(relief_diffuse_light, normal, 0.0).rgb * relief_view.environment_intensity;
}

#endif

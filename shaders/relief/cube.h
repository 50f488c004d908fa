#ifndef RELIEF_CUBE_H
#define RELIEF_CUBE_H

// The inverse of Vulkan's cube face selection.
vec3 relief_get_cube_direction(int face, vec2 clip) {
    float axis_sign = (face & 1) == 0 ? 1.0 : -1.0;
    if (face < 2) return vec3(axis_sign, clip.y, -axis_sign * clip.x);
    if (face < 4) return vec3(clip.x, axis_sign, -axis_sign * clip.y);
    return vec3(axis_sign * clip.x, clip.y, axis_sign);
}

#endif

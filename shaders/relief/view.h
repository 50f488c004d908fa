// Per-pass constants, such as the camera and the time (`relief_view`), and per-draw constants (`relief_draw`).
#ifndef RELIEF_VIEW_H
#define RELIEF_VIEW_H

#include "relief/dialect.h"
#include "relief/shared.h"

RELIEF_BLOCK(ReliefViewBlock, ReliefView, relief_view);
RELIEF_BLOCK(ReliefDrawBlock, ReliefDraw, relief_draw);

// The unnormalized vector from a world-space `position` toward the camera, perspective or orthographic.
vec3 relief_to_eye(vec3 position) {
    return relief_view.eye.xyz - position * relief_view.eye.w;
}

vec4 relief_clip_from_world(vec3 position) {
    return mul(relief_view.clip_from_world, vec4(position, 1.0));
}

#endif

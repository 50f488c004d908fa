// Push constants of the cone search shaders. Compiles as C++ and GLSL.
#ifndef RELIEF_CONE_JOB_H
#define RELIEF_CONE_JOB_H

struct ConeJob {
    int width;
    int height;
    int wraps_x;
    int wraps_y;
    int relaxed;
    float radius_scale;
    int first_row;       // of this dispatch
    int level;           // the level being built, or the root level
    int first_bound[7];  // per level, the index of its first bound; each node has 16
};

#endif

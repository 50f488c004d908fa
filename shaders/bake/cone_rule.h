// The cone definition, shared by the CPU search and the compute shaders. Compiles as C++ and GLSL. It uses only
// comparison and multiplication, which Vulkan and IEEE 754 both round correctly, so all devices produce the same codes.
#ifndef RELIEF_CONE_RULE_H
#define RELIEF_CONE_RULE_H

#ifdef __cplusplus
#define CONE_FUNCTION inline
#define CONE_EXACT const
#else
#define CONE_FUNCTION
#define CONE_EXACT precise
#endif

// Relative to the apex, quadrant q extends toward -x if q & 1 and toward -y if q & 2, and includes the axes.
// In a quadrant mask, bit q represents quadrant q.
const int quadrants_right = 5;
const int quadrants_left = 10;
const int quadrants_below = 3;
const int quadrants_above = 12;
const int all_quadrants = 15;

const int max_cone_code = 255;

// Texels within this distance of an apex are searched exhaustively, and the rest by bounds. Affects only speed.
const int cone_near_radius = 12;

// Margin added to tilted bounds, in height units. Exceeds the rounding error of floats up to a few times 65535.
const float tilted_bound_margin = 0.25F;

// A texel limits relaxed cones if the cell behind it, as seen from the apex, has a descending edge.
// Bán, Valasek, Bálint and Vad, "Robust Cone Step Mapping", EGSR 2024.
CONE_FUNCTION bool has_descending_edge(int texel, int neighbor_x, int neighbor_y, int neighbor_xy) {
    return (int(texel > neighbor_x) | int(texel > neighbor_y) | int(neighbor_x > neighbor_xy) |
            int(neighbor_y > neighbor_xy)) != 0;
}

// Returns the mask of quadrants in which texel `c` limits relaxed cones. Neighbors are compass points; north is -y.
CONE_FUNCTION int get_limiting_quadrants(int nw, int n, int ne, int w, int c, int e, int sw, int s, int se) {
    return int(has_descending_edge(c, e, s, se)) | int(has_descending_edge(c, w, s, sw)) << 1 |
           int(has_descending_edge(c, e, n, ne)) << 2 | int(has_descending_edge(c, w, n, nw)) << 3;
}

// Returns the mask of quadrants that a box overlaps, from its minimum and maximum offsets to the apex.
CONE_FUNCTION int get_overlapped_quadrants(int min_x, int min_y, int max_x, int max_y) {
    return ((max_x >= 0 ? quadrants_right : 0) | (min_x <= 0 ? quadrants_left : 0)) &
           ((max_y >= 0 ? quadrants_below : 0) | (min_y <= 0 ? quadrants_above : 0));
}

// The radius of a cone with code g grows by g² × this scale, in texels, per height unit. The factor 1.000002 exceeds
// all rounding error in cone_contains(), so that no cone is wider than in exact arithmetic.
CONE_FUNCTION float get_cone_radius_scale(int larger_dimension, float max_height_value) {
    return float(larger_dimension) * (1.000002F / (255.0F * 255.0F * max_height_value));
}

// Defines the quantization: a texel's code is the largest for which its cone contains no limiting texel.
CONE_FUNCTION bool cone_contains(int code, float radius_scale, int height_delta, int offset_x, int offset_y) {
    CONE_EXACT float radius = float(code * code) * radius_scale * float(height_delta);
    CONE_EXACT float radius_squared = radius * radius;
    return height_delta > 0 && float(offset_x * offset_x + offset_y * offset_y) < radius_squared;
}

#endif

// Constants and functions shared by the builder and the shaders, in the common subset of GLSL and C++.
#ifndef RELIEF_CITY_SHARED_H
#define RELIEF_CITY_SHARED_H

#ifndef CITY_FUNCTION
#define CITY_FUNCTION
#endif

// A block map is CITY_BLOCK_ROWS rows of CITY_BLOCK_SIZE 32-bit words. The first CITY_BLOCK_SIZE rows have one word
// per prism:
//   bits 0-7    height: 1 is the node's minimum, 255 its maximum, and 0 means no prism
//   bits 8-11   upper bound of the neighboring heights: see city_decode_height_bound()
//   bits 12-31  top color, RGB 7:7:6
// The remaining rows have one word per 2 x 2 prisms, with two rows of that grid in each row of the map:
//   bits 0-15   wall color, RGB 5:6:5
//   bits 16-23  the means of x^2 - z^2 and of 2xz over the wall normals, or CITY_NO_WALLS
//   bits 24-31  x and z of the top normal
// Colors are the square roots of linear values. A 4-bit normal component maps [0, 14] to [-1, 1].
#define CITY_BLOCK_SIZE 64
#define CITY_BLOCK_ROWS 80
#define CITY_NO_WALLS 255u  // the prisms approximate a slope, so their sides are shaded like their tops
#define CITY_HEIGHT_BOUND_RADIUS 5

// Returns an upper bound of the heights within CITY_HEIGHT_BOUND_RADIUS prisms along x and z. The encoding is
// quadratic because low bounds are the most common.
CITY_FUNCTION float city_decode_height_bound(float code) {
    return 1.0f + code * code * (254.0f / 225.0f);
}

// A ground map stores the signed distance in meters to the nearest wall (negative inside buildings), sampled at the
// corners of the block map's prisms.
#define CITY_GROUND_SIZE 65
#define CITY_GROUND_MAX_INSET 4.0f
#define CITY_GROUND_MAX_DISTANCE 28.0f

CITY_FUNCTION float city_decode_distance(float stored) {
    return stored * (CITY_GROUND_MAX_INSET + CITY_GROUND_MAX_DISTANCE) - CITY_GROUND_MAX_INSET;
}

// Distances from the nearest wall, in meters, at which the road and the grass begin.
#define CITY_CURB_DISTANCE 2.6f
#define CITY_GRASS_DISTANCE 15.0f

// Returns the linear color of sidewalk, road or grass, box-filtered over `filter_width` meters.
CITY_FUNCTION vec3 city_ground_color(float wall_distance, float filter_width) {
    float occlusion = 0.62f + 0.38f * clamp(wall_distance / CITY_CURB_DISTANCE, 0.0f, 1.0f);
    vec3 sidewalk = vec3(0.30f, 0.285f, 0.26f) * occlusion;
    vec3 road = vec3(0.072f, 0.073f, 0.075f);
    vec3 grass = vec3(0.088f, 0.118f, 0.068f);
    vec3 paved = mix(sidewalk, road, clamp((wall_distance - CITY_CURB_DISTANCE) / filter_width + 0.5f, 0.0f, 1.0f));
    return mix(paved, grass, clamp((wall_distance - CITY_GRASS_DISTANCE) / filter_width + 0.5f, 0.0f, 1.0f));
}

// A procedural facade tile is three stories high, with v from 0 at the ground to -1. This repeats the upper two. The
// seam lies inside a cornice, so that neither filtering nor rays reach the edge of the tile.
CITY_FUNCTION float city_wrap_story_v(float v) {
    float upper_stories = -3.0f * v - 0.975f;
    return upper_stories > 0.0f ? (2.0f * floor(0.5f * upper_stories) - upper_stories - 0.975f) / 3.0f : v;
}

#endif

// Data that the renderer passes to shaders. C++ includes this file too, so members are grouped in 16 bytes, for which
// GLSL, HLSL and C++ have the same layout.
#ifndef RELIEF_SHARED_H
#define RELIEF_SHARED_H

// Up to this many lights are read from the view's uniform block, at constant offsets.
#define RELIEF_MAX_INLINE_LIGHTS 4
#define RELIEF_CLUSTER_ROW_BITS 12
#define RELIEF_SPECULAR_LEVELS 6

// One row of the data texture relief_lights.
struct ReliefLight {
    vec4 position;     // w = 1; for a directional light, the direction to the light and w = 0
    vec4 color;        // rgb is premultiplied by the intensity; w is 1 / range, or 0
    vec4 attenuation;  // constant, linear, quadratic
    vec4 spot;         // the spot factor is saturate(dot(xyz, direction from the light) + w)^2
    vec4 shadow;       // x: 1 if it casts shadows; y: tangent of its angular radius; [z, w): its shadow maps
};

// One row of the data texture relief_shadow_views: the projection of a shadow map.
struct ReliefShadowMap {
    mat4 clip_from_world;
    vec4 projection_params;  // x: texel size at clip w = 1; depth d is (y + z * d) / (1 + w * d) from the light
};

// Per-pass constants. In a shadow pass, the camera is the light.
struct ReliefView {
    mat4 clip_from_world;
    mat4 view_from_world;
    mat4 clip_from_view;
    mat4 world_from_clip;
    vec4 eye;  // homogeneous, like ReliefLight::position: a direction for an orthographic camera

    vec3 camera_position;
    float time;  // seconds

    vec2 size;  // pixels
    float near_plane;
    float far_plane;

    vec3 ambient;
    float environment_intensity;

    vec3 cluster_origin;
    float clusters_per_meter;
    ivec3 cluster_counts;  // powers of two; the grid repeats
    int unclustered_lights;

    int light_count;
    float max_sample_offset;  // maximum distance of an MSAA sample from the pixel center, in pixels
    int has_relief_casters;
    int non_relief_layer_offset;  // layer offset from a shadow map to its copy without relief casters; -1 if none

    vec3 origin;    // true position of the shaders' (0, 0, 0); nonzero once the camera is over 1,024 m out
    float horizon;  // see Lighting::horizon

    vec2 padding;
    float near_depth;  // the depth that clip_from_view gives the near plane: 0, or 1 with reversed Z
    float exposure;

    ReliefLight inline_lights[RELIEF_MAX_INLINE_LIGHTS];
};

// Per-draw constants.
struct ReliefDraw {
    ReliefLight light;  // the current light of a per_light pass
    vec4 uv_bounds;     // of the mesh, after the material's uv transform: minimum in xy, maximum in zw
    vec3 padding;
    int has_light;
};

struct ReliefInstance {
    mat4 world_from_object;
};

#define RELIEF_DEBUG_LINES 256
// Reserved source_line values: the standard effect's ray (origin, direction_uv) and its hit (uv, level, fetch_count).
#define RELIEF_DEBUG_RAY (-1)
#define RELIEF_DEBUG_HIT (-2)

struct ReliefDebugLine {
    vec4 value;
    int source_line;
    int components;
    vec2 padding;
};

struct ReliefDebugLines {
    ReliefDebugLine lines[RELIEF_DEBUG_LINES];
    vec3 padding;
    int count;
};

// For passes/finish.frag.
struct ReliefFinish {
    vec2 depth_params;  // view depth is y / (depth + x); with ORTHOGRAPHIC, (y - depth) / x
    float exposure;
    float weight;
    float far_depth;  // the depth buffer's clear value
};

// The standard effect's parameters, documented in docs/standard-effect.md.
struct ReliefMaterial {
    vec4 color;
    vec4 uv_from_mesh;  // this and the next are column-major 2 x 2 matrices
    vec4 tangent_transform;

    vec2 uv_offset;
    vec2 tile_size;

    vec3 emission;
    float alpha_cutoff;
    vec3 ambient;
    float occlusion_strength;
    vec3 diffuse;
    float normal_scale;
    vec3 specular;
    float shininess;
    vec3 reflectivity;
    float roughness;

    vec2 cone_size;
    float cone_levels;
    float depth;

    float metallic;
    float offset_bias;
    vec2 detail_scale;

    float detail_strength;
    float detail_depth;
    float detail_neutral;  // the detail color that leaves the base color unchanged
    int layers;
};

#endif

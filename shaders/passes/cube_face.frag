// Renders one mip level of one cube face: resamples a panorama, or prefilters a cube map for specular or diffuse IBL.
#include "relief/cube.h"
#include "relief/ggx.h"

#ifdef PANORAMA
uniform sampler2D source;
#else
uniform samplerCube source;
#endif

layout(push_constant) uniform Face {
    int face;
    float min_lod;  // the source mip level whose texel size matches the target's
    float roughness;
    int sample_count;
    int is_diffuse;
};
layout(location = 0) in vec2 clip;
layout(location = 0) out vec4 color;

#ifdef PANORAMA
// The panorama's center faces -Z, the default view direction.
vec3 compute_radiance(vec3 direction) {
    vec2 uv = vec2(0.5 + atan(direction.x, -direction.z) / (2.0 * RELIEF_PI), acos(direction.y) / RELIEF_PI);
    return min(textureLod(source, uv, min_lod).rgb, 6e4);
}
#else
// Each sample reads the mip level whose texels match the sample's solid angle (Krivanek and Colbert, "Real-time Shading
// with Filtered Importance Sampling", 2008). Assumes that the view direction equals the normal.
vec3 compute_radiance(vec3 normal) {
    vec3 tangent = normalize(cross(abs(normal.y) < 0.999 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0), normal));
    mat3 world_from_tangent = mat3(tangent, cross(normal, tangent), normal);
    float face_size = float(textureSize(source, 0).x);
    float texel_solid_angle = 4.0 * RELIEF_PI / (6.0 * face_size * face_size);
    float alpha = roughness * roughness;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < sample_count; ++i) {
        // At roughness 1, GGX half vectors are cosine-distributed, as diffuse lighting requires.
        vec3 half_vector = relief_ggx_half_vector(i, sample_count, alpha);
        vec3 to_light = is_diffuse != 0 ? half_vector : 2.0 * half_vector.z * half_vector - vec3(0.0, 0.0, 1.0);
        float pdf = is_diffuse != 0 ? half_vector.z / RELIEF_PI : relief_ggx_distribution(half_vector.z, alpha) / 4.0;
        float lod = alpha > 0.0 ? 0.5 * log2(1.0 / (float(sample_count) * pdf * texel_solid_angle)) + 0.5 : 0.0;
        float weight = is_diffuse != 0 ? 1.0 : max(to_light.z, 0.0);
        sum += vec4(textureLod(source, world_from_tangent * to_light, max(lod, min_lod)).rgb, 1.0) * weight;
    }
    return sum.rgb / sum.a;
}
#endif

void main() {
    color = vec4(compute_radiance(normalize(relief_get_cube_direction(face, clip))), 1.0);
}

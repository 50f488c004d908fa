// Shading models. Each defines evaluate_brdf, the reflected fraction of one light (including n.l), and
// evaluate_ambient, the reflected ambient and environment light. In every model, a white Lambertian surface that faces
// a light of color 1 has color 1.
#include "relief/environment.h"
#include "relief/ggx.h"

vec3 get_diffuse_ambient(vec3 normal) {
#ifdef ENVIRONMENT
    return relief_view.ambient + relief_environment_light(normal);
#else
    return relief_view.ambient;
#endif
}

vec3 sample_reflection(Surface surface, vec3 to_eye, float roughness) {
#ifdef ENVIRONMENT
    return relief_reflected_light(reflect(-to_eye, surface.normal), roughness);
#else
    return vec3(0.0);
#endif
}

vec3 get_half_vector(vec3 to_eye, vec3 to_light) {
    vec3 sum = to_eye + to_light;
    return sum * inversesqrt(max(dot(sum, sum), 1e-12));
}

#ifdef PBR

// The split-sum table, indexed by n.v and roughness: the single-scattering directional albedo is r * f0 + g.
uniform sampler2D relief_ggx_albedo;

struct ShadingContext {
    vec3 to_eye;
    float n_dot_v;
    float alpha;
    vec3 f0;  // reflectance at normal incidence
    vec3 energy_compensation;  // restores the energy of multiple scattering between microfacets
    vec3 specular_albedo;  // directional albedo of the specular lobe
    vec3 diffuse_albedo;  // of the diffuse lobe; for a white surface the two sum to 1
};

// Multiple scattering follows Turquin, "Practical multiple scattering compensation for microfacet models", 2019.
ShadingContext prepare_shading(Surface surface, vec3 to_eye) {
    ShadingContext shading;
    shading.to_eye = to_eye;
    shading.n_dot_v = clamp(dot(surface.normal, to_eye), 1e-3, 1.0);
    float roughness = clamp(surface.roughness, 0.045, 1.0);  // below 0.045, a point light's highlight vanishes
    shading.alpha = roughness * roughness;
    vec2 albedo = textureLod(relief_ggx_albedo, vec2(shading.n_dot_v, roughness), 0.0).rg;
    float missing_energy = 1.0 / (albedo.x + albedo.y) - 1.0;

    vec3 dielectric_f0 = min(0.04 * surface.specular, 1.0);
    vec3 dielectric_albedo = (dielectric_f0 * albedo.x + albedo.y) * (1.0 + dielectric_f0 * missing_energy);
    vec3 metal_albedo = (surface.color * albedo.x + albedo.y) * (1.0 + surface.color * missing_energy);
    shading.f0 = mix(dielectric_f0, surface.color, surface.metallic);
    shading.energy_compensation = 1.0 + shading.f0 * missing_energy;
    shading.specular_albedo = mix(dielectric_albedo, metal_albedo, surface.metallic);
    shading.diffuse_albedo = surface.color * (1.0 - surface.metallic) * (1.0 - dielectric_albedo);
#ifndef SPECULAR
    shading.specular_albedo = vec3(0.0);
    shading.diffuse_albedo = surface.color;
#endif
    return shading;
}

vec3 evaluate_brdf(Surface surface, ShadingContext shading, vec3 to_light) {
    float n_dot_l = saturate(dot(surface.normal, to_light));
    vec3 response = vec3(0.0);
#ifdef DIFFUSE
    response = shading.diffuse_albedo * material.diffuse;
#endif
#ifdef SPECULAR
    vec3 halfway = get_half_vector(shading.to_eye, to_light);
    vec3 fresnel = mix(shading.f0, vec3(1.0), relief_fresnel_weight(saturate(dot(shading.to_eye, halfway))));
    float lobe = relief_ggx_distribution(saturate(dot(surface.normal, halfway)), shading.alpha) *
                 relief_ggx_visibility(shading.n_dot_v, n_dot_l, shading.alpha);
    response += fresnel * shading.energy_compensation * (lobe * RELIEF_PI);
#endif
    return response * n_dot_l;
}

vec3 evaluate_ambient(Surface surface, ShadingContext shading) {
    vec3 specular_light = relief_view.ambient + sample_reflection(surface, shading.to_eye, saturate(surface.roughness));
    // A cosine lobe's fraction above the horizon minus that below is normal.y. A narrower lobe changes faster.
    vec3 contrast = relief_view.ambient * relief_view.horizon;
    vec3 diffuse_light = get_diffuse_ambient(surface.normal) + contrast * surface.normal.y;
    specular_light += contrast * clamp(reflect(-shading.to_eye, surface.normal).y / max(shading.alpha, 0.1), -1.0, 1.0);
    return shading.diffuse_albedo * diffuse_light + shading.specular_albedo * specular_light;
}

#else

struct ShadingContext {
    vec3 to_eye;
    vec3 diffuse;
};

ShadingContext prepare_shading(Surface surface, vec3 to_eye) {
    return ShadingContext(to_eye, surface.color * material.diffuse);
}

vec3 evaluate_brdf(Surface surface, ShadingContext shading, vec3 to_light) {
    float n_dot_l = saturate(dot(surface.normal, to_light));
    vec3 response = vec3(0.0);
#if defined(CUSTOM_BRDF)
    response = CUSTOM_BRDF(to_light);  // defined by a Layer
#elif defined(DIFFUSE)
    response = shading.diffuse * n_dot_l;
#endif
#ifdef SPECULAR
    // 8 n.l fades the highlight over the last asin(1/8) = 7 degrees before the terminator, which avoids a hard edge.
    vec3 halfway = shading.to_eye + to_light;
    float n_dot_h = max(dot(surface.normal, halfway), 1e-6);
    float cosine_squared = n_dot_h * n_dot_h / max(dot(halfway, halfway), 1e-12);
    response += surface.specular * (pow(cosine_squared, 0.5 * material.shininess) * min(8.0 * n_dot_l, 1.0));
#endif
    return response;
}

vec3 evaluate_ambient(Surface surface, ShadingContext shading) {
    return surface.color * get_diffuse_ambient(surface.normal);
}

#endif

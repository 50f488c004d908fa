// Direct and indirect lighting of a shading point.
#include "relief/shadows.h"
#include "standard/shading.glsl"

#ifdef SHADOWS
float compute_visibility(ShadingPoint point, ReliefLight light, ReliefIncoming incoming) {
    float visibility = 1.0;
#if defined(SHADOW_MAPS) && defined(TRACED)
    visibility = relief_cast_shadow_on_relief(light, point.position, point.relief.offset, point.tangents.normal);
#elif defined(SHADOW_MAPS)
    visibility = relief_cast_shadow(light, point.position, point.tangents.normal);
#endif
#ifdef TRACED
    if (visibility > 0.0) {
        vec3 to_light = incoming.direction * incoming.distance;
        visibility *= relief_shadow(get_relief_map(), point.frame, point.relief, to_light, light.shadow.y);
    }
#elif defined(CUSTOM_SHADOW)
    // Defined by a Layer that traces its own relief.
    if (visibility > 0.0) visibility *= CUSTOM_SHADOW(incoming.direction * incoming.distance, light.shadow.y);
#endif
    return visibility;
}
#endif

vec3 evaluate_light(ReliefLight light, ShadingPoint point, Surface surface, ShadingContext shading) {
    ReliefIncoming incoming = relief_incoming(light, point.position);
    vec3 color = incoming.color * evaluate_brdf(surface, shading, incoming.direction);
#ifdef SHADOWS
    if (light.shadow.x > 0.0 && color != vec3(0.0)) color *= compute_visibility(point, light, incoming);
#endif
    return color;
}

vec3 compute_direct_light(ShadingPoint point, Surface surface, ShadingContext shading) {
    vec3 sum = vec3(0.0);
#if defined(PER_LIGHT_PASS)
    sum = evaluate_light(relief_draw.light, point, surface, shading);
#elif defined(INLINE_LIGHT_COUNT)
#define INLINE_LIGHT(i) \
    (i < INLINE_LIGHT_COUNT ? evaluate_light(relief_view.inline_lights[i], point, surface, shading) : vec3(0.0))
    sum = INLINE_LIGHT(0) + INLINE_LIGHT(1) + INLINE_LIGHT(2) + INLINE_LIGHT(3);
#else
    ReliefLightList lights = relief_lights_at(point.position);
    for (int i = 0; i < lights.count; ++i) sum += evaluate_light(relief_light_in(lights, i), point, surface, shading);
#endif
    return sum;
}

// Ambient, environment and emitted light.
vec3 compute_indirect_light(Surface surface, ShadingContext shading) {
    vec3 sum = vec3(0.0);
#if defined(UNLIT)
    sum = surface.color;
#elif defined(AMBIENT)
    sum = evaluate_ambient(surface, shading) * material.ambient * surface.occlusion;
#endif
#ifdef REFLECTION
    sum += sample_reflection(surface, shading.to_eye, surface.roughness) * material.reflectivity * surface.occlusion;
#endif
#ifdef EMISSION
    sum += surface.emission;
#endif
    return sum;
}

vec3 compute_lighting(ShadingPoint point, Surface surface) {
    ShadingContext shading = prepare_shading(surface, normalize(relief_to_eye(point.position)));
    vec3 color = vec3(0.0);
#ifdef PER_LIGHT_PASS
    // All passes use the same shader, so that they compute identical hits. The first pass has no light.
    if (relief_draw.has_light == 0)
#endif
        color = compute_indirect_light(surface, shading);
#if !defined(UNLIT) && (defined(DIFFUSE) || defined(SPECULAR))
    color += compute_direct_light(point, surface, shading);
#endif
    return color;
}

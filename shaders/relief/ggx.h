// The GGX microfacet model of glTF's metallic-roughness material. `alpha` is the roughness squared. Uses the subset of
// trace_dialect.h, since C++ integrates it too.
#ifndef RELIEF_GGX_H
#define RELIEF_GGX_H

#include "relief/trace_dialect.h"

#define RELIEF_PI 3.14159265f

float relief_ggx_distribution(float n_dot_h, float alpha) {
    float k = alpha / max(1.0f + n_dot_h * n_dot_h * (alpha * alpha - 1.0f), 1e-7f);
    return k * k / RELIEF_PI;
}

// Smith's height-correlated masking-shadowing term, divided by 4 (n.l) (n.v).
float relief_ggx_visibility(float n_dot_v, float n_dot_l, float alpha) {
    float a2 = alpha * alpha;
    float view = n_dot_l * sqrt(n_dot_v * n_dot_v * (1.0f - a2) + a2);
    float light = n_dot_v * sqrt(n_dot_l * n_dot_l * (1.0f - a2) + a2);
    return 0.5f / max(view + light, 1e-7f);
}

// Schlick's weight for the reflectance at grazing angles.
float relief_fresnel_weight(float v_dot_h) {
    float x = 1.0f - v_dot_h;
    return x * x * x * x * x;
}

// Half vector i of `count` around +Z, importance sampled with density D (n.h) on a golden-angle spiral.
vec3 relief_ggx_half_vector(int i, int count, float alpha) {
    float u = (float(i) + 0.5f) / float(count);
    float cosine = sqrt((1.0f - u) / (1.0f + (alpha * alpha - 1.0f) * u));
    float sine = sqrt(max(1.0f - cosine * cosine, 0.0f));
    float angle = 2.39996323f * float(i);
    return vec3(sine * cos(angle), sine * sin(angle), cosine);
}

#endif

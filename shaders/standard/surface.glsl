// Evaluates the material's maps and parameters at a shading point.

uniform sampler2D color_map;
uniform sampler2D opacity_map;
uniform sampler2D normal_map;
uniform sampler2D roughness_map;
uniform sampler2D metallic_map;
uniform sampler2D occlusion_map;
uniform sampler2D orm_map;
uniform sampler2D specular_map;
uniform sampler2D emission_map;
uniform sampler2D detail_color_map;
uniform sampler2D detail_normal_map;

// SECOND_UV is a bit mask of the maps that use the mesh's second UV set, as in `occlusion_bit | emission_bit`.
#ifdef SECOND_UV
const int color_bit = 1, normal_bit = 2, orm_bit = 4, roughness_bit = 8, metallic_bit = 16, occlusion_bit = 32,
          emission_bit = 64, opacity_bit = 128;

ShadingPoint use_second_uv(ShadingPoint point) {
    point.uv = vertex_second_uv;
    point.uv_dx = dFdx(vertex_second_uv);
    point.uv_dy = dFdy(vertex_second_uv);
    return point;
}
#define SELECT_UV_SET(map) (((SECOND_UV) & map) != 0 ? use_second_uv(point) : point)
#else
#define SELECT_UV_SET(map) point
#endif

struct Surface {
    vec3 color;
    float alpha;
    vec3 normal;
    vec3 specular;
    vec3 emission;
    float roughness;
    float metallic;
    float occlusion;
};

#ifdef DETAIL_HEIGHT_MAP
// The tangent-space normal perturbation from the detail height map: its negated gradient, by central differences.
vec2 compute_detail_slope(ShadingPoint point) {
    vec2 size = vec2(textureSize(detail_height_map, 0));
    vec2 uv = point.uv * material.detail_scale;
    vec2 dx = point.uv_dx * material.detail_scale;
    vec2 dy = point.uv_dy * material.detail_scale;
    vec2 radius = max(0.5 / size, 0.5 * max(abs(dx), abs(dy)));
#define HEIGHT_AT(x, y) textureGrad(detail_height_map, uv + vec2(x, y) * radius, dx, dy).r
    vec2 height_delta = vec2(HEIGHT_AT(-1, 0) - HEIGHT_AT(1, 0), HEIGHT_AT(0, 1) - HEIGHT_AT(0, -1));
    return height_delta / (2.0 * radius) * material.detail_scale * material.detail_depth;
}
#endif

vec3 compute_shading_normal(ShadingPoint point) {
    vec3 normal = point.tangents.normal;
#if defined(NORMAL_MAP)
    vec3 tangent_normal = relief_unpack_normal(SAMPLE_NORMAL(normal_map, SELECT_UV_SET(normal_bit)).rgb);
    normal =
        relief_from_tangent_space(point.tangents, vec3(tangent_normal.xy * material.normal_scale, tangent_normal.z));
#elif defined(CONE_MAP)
    normal = relief_compute_normal(get_relief_map(), point.frame, point.relief);
#endif

#if defined(DETAIL_NORMAL_MAP) || defined(DETAIL_HEIGHT_MAP)
#ifdef DETAIL_NORMAL_MAP
    vec3 detail = relief_unpack_normal(SAMPLE_DETAIL(detail_normal_map, point).rgb);
    vec2 slope = detail.xy / max(detail.z, 0.1) * material.detail_strength;
#else
    vec2 slope = compute_detail_slope(point);
#endif
    // Blend by adding slopes.
    normal += relief_from_tangent_space(point.tangents, vec3(slope, 0.0)) * dot(normal, point.tangents.normal);
#endif

#if defined(TANGENTS) || defined(CONE_MAP)
    float length_squared = dot(normal, normal);
    normal = length_squared > 1e-12 ? normal * inversesqrt(length_squared) : point.tangents.normal;
#endif
    return normal;
}

Surface evaluate_material(ShadingPoint point) {
    vec4 color = material.color;
    vec3 specular = material.specular;
#ifdef COLOR_MAP
    vec4 texel = SAMPLE_COLOR(color_map, SELECT_UV_SET(color_bit));
#ifdef SPECULAR_FROM_ALPHA
    specular *= texel.a;
    texel.a = 1.0;
#endif
    color *= texel;
#endif
#ifdef VERTEX_COLOR
    color *= vertex_color;
#endif
#ifdef OPACITY_MAP
    color.a *= SAMPLE(opacity_map, SELECT_UV_SET(opacity_bit)).r;
#endif
#ifdef DETAIL_COLOR_MAP
    color.rgb *= mix(vec3(1.0), SAMPLE_DETAIL(detail_color_map, point).rgb / material.detail_neutral,
                     material.detail_strength);
#endif

    Surface surface = Surface(color.rgb, color.a, compute_shading_normal(point), specular, material.emission,
                              material.roughness, material.metallic, 1.0);
#ifdef SPECULAR_MAP
    surface.specular *= SAMPLE(specular_map, point).rgb;
#endif
#ifdef EMISSION_MAP
    surface.emission *= SAMPLE(emission_map, SELECT_UV_SET(emission_bit)).rgb;
#endif
#ifdef ORM_MAP
    vec3 orm = SAMPLE(orm_map, SELECT_UV_SET(orm_bit)).rgb;
#else
    vec3 orm = vec3(1.0);
#endif
#ifdef ROUGHNESS_MAP
    orm.g = SAMPLE(roughness_map, SELECT_UV_SET(roughness_bit)).r;
#endif
#ifdef METALLIC_MAP
    orm.b = SAMPLE(metallic_map, SELECT_UV_SET(metallic_bit)).r;
#endif
#ifdef OCCLUSION_MAP
    orm.r = SAMPLE(occlusion_map, SELECT_UV_SET(occlusion_bit)).r;
#endif
#if defined(ORM_MAP) || defined(OCCLUSION_MAP)
#ifdef TRACED
    orm.r *= relief_compute_wall_occlusion(point.frame, surface.normal);
#endif
    surface.occlusion = mix(1.0, orm.r, material.occlusion_strength);
#endif
    surface.roughness *= orm.g;
    surface.metallic *= orm.b;
    return surface;
}

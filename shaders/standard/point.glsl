// Computes the shading point of a fragment.

struct ShadingPoint {
    vec3 position;
    ReliefTangentFrame tangents;  // the mesh's, facing the viewer
    vec2 uv;
    vec2 uv_dx;
    vec2 uv_dy;
#ifdef CONE_MAP
    ReliefFrame frame;
    ReliefSurface relief;
#endif
};

// Samples a map at point.uv * scale. A traced uv is discontinuous at silhouettes, so it needs explicit gradients.
#ifdef TRACED
#define SAMPLE_SCALED(map, point, scale) textureGrad(map, point.uv * scale, point.uv_dx * scale, point.uv_dy * scale)
#else
#define SAMPLE_SCALED(map, point, scale) texture(map, point.uv * scale)
#endif
#define SAMPLE(map, point) SAMPLE_SCALED(map, point, 1.0)
#define SAMPLE_DETAIL(map, point) SAMPLE_SCALED(map, point, material.detail_scale)

// Manual anisotropic filtering, for drivers whose own is unreliable: up to 8 trilinear taps along the major axis.
vec4 sample_anisotropic(sampler2D map, ShadingPoint point) {
    vec2 size = vec2(textureSize(map, 0));
    vec2 texel_dx = point.uv_dx * size;
    vec2 texel_dy = point.uv_dy * size;
    vec2 major_axis = dot(texel_dx, texel_dx) > dot(texel_dy, texel_dy) ? point.uv_dx : point.uv_dy;
    float major_length = max(length(major_axis * size), 1e-6);
    float minor_length = max(abs(texel_dx.x * texel_dy.y - texel_dx.y * texel_dy.x) / major_length, 1.0);
    int tap_count = clamp(int(major_length / minor_length + 0.6), 1, 8);
    float level = log2(max(major_length / float(tap_count), minor_length));
    vec4 sum = vec4(0.0);
    for (int i = 0; i < tap_count; ++i) {
        sum += textureLod(map, point.uv + major_axis * ((float(i) + 0.5) / float(tap_count) - 0.5), level);
    }
    return sum / float(tap_count);
}

#ifdef COLOR_MAP_MANUAL_ANISOTROPY
#define SAMPLE_COLOR sample_anisotropic
#else
#define SAMPLE_COLOR(map, point) SAMPLE(map, point)
#endif
#ifdef NORMAL_MAP_MANUAL_ANISOTROPY
#define SAMPLE_NORMAL sample_anisotropic
#else
#define SAMPLE_NORMAL(map, point) SAMPLE(map, point)
#endif

#ifdef DETAIL_HEIGHT_MAP
uniform sampler2D detail_height_map;
#endif

#ifndef CUSTOM_INPUTS
#ifdef WORLD_TILES
// Planar projection along the entity axis nearest the normal. Walls map upright and unstretched at any rotation, and
// coplanar entities tile continuously.
void compute_mapping(inout ShadingPoint point) {
    vec3 normal = point.tangents.normal;
    mat3 axes = mat3(entity_x, entity_y, cross(entity_x, entity_y));
    vec3 local_normal = normal * axes;
    vec3 axis_weights = abs(local_normal) * vec3(1.0, 1.002, 1.001);  // the bias prevents flicker at 45 degrees
    vec3 projection_axis = axes * (sign(local_normal) * step(max(axis_weights.yzx, axis_weights.zxy), axis_weights));
    vec3 right =
        abs(projection_axis.y) < 0.999 ? normalize(cross(vec3(0.0, 1.0, 0.0), projection_axis)) : vec3(1.0, 0.0, 0.0);
    mat2x3 plane = mat2x3(right, cross(right, projection_axis));

    mat2 uv_from_plane =
        mat2(material.uv_from_mesh) * mat2(1.0 / material.tile_size.x, 0, 0, 1.0 / material.tile_size.y);
    point.uv = uv_from_plane * (world_position * plane) + material.uv_offset;
    point.uv += fract(uv_from_plane * (relief_view.origin * plane));
    point.uv_dx = uv_from_plane * (dFdx(world_position) * plane);
    point.uv_dy = uv_from_plane * (dFdy(world_position) * plane);

    mat2x3 dp_duv =
        (plane - outerProduct(projection_axis / dot(projection_axis, normal), normal * plane)) * inverse(uv_from_plane);
    point.tangents.tangent = normalize(dp_duv[0]);
    point.tangents.binormal = -normalize(dp_duv[1]);
#ifdef CONE_MAP
    point.frame = relief_frame(get_relief_map(), dp_duv[0], dp_duv[1], normal);
#endif
}
#else
void compute_mapping(inout ShadingPoint point) {
    point.uv = vertex_uv;
    point.uv_dx = dFdx(vertex_uv);
    point.uv_dy = dFdy(vertex_uv);
#ifdef TANGENTS
    point.tangents = relief_tangent_frame(point.tangents.normal, world_tangent);
#endif
#ifdef CONE_MAP
    point.frame = ReliefFrame(frame_u, frame_v, frame_up);
#endif
}
#endif

#ifdef CONE_MAP
void trace_relief(inout ShadingPoint point) {
    ReliefMap map = get_relief_map();
    vec3 view = -relief_to_eye(world_position);
#if defined(SHADOW_PASS) && !defined(DOUBLE_SIDED)
    // From behind, the polygon itself is the occluder.
    if (!gl_FrontFacing) point.frame.up = vec3(0.0);
#endif
    point.relief = relief_surface(map, point.frame, point.uv, point.uv_dx, point.uv_dy, view);
#ifdef RELIEF_DEBUG
    relief_debug(RELIEF_DEBUG_RAY, vec4(point.uv, point.relief.direction_uv));
    relief_debug(RELIEF_DEBUG_HIT, vec4(point.relief.uv, floor(point.relief.level), point.relief.fetch_count));
#endif
    point.uv = point.relief.uv;
    point.uv_dx = point.relief.uv_dx;
    point.uv_dy = point.relief.uv_dy;
#ifdef DETAIL_HEIGHT_MAP
    // Self-shadow rays start on the main surface, so the detail offset applies only to texture sampling.
    float detail = SAMPLE_DETAIL(detail_height_map, point).r;
    point.uv = relief_add_detail(map, point.frame, point.relief, detail, material.detail_depth).uv;
#endif
#ifdef TRACED
    point.position += point.relief.offset;
#endif
}
#endif

ShadingPoint compute_shading_point() {
    ShadingPoint point;
    point.position = world_position;
    point.tangents.normal = world_normal * inversesqrt(max(dot(world_normal, world_normal), 1e-20));
    compute_mapping(point);
#ifdef DOUBLE_SIDED
    float face_sign = gl_FrontFacing ? 1.0 : -1.0;
    point.tangents = ReliefTangentFrame(point.tangents.tangent * face_sign, point.tangents.binormal * face_sign,
                                        point.tangents.normal * face_sign);
#ifdef CONE_MAP
    point.frame.up *= face_sign;
#endif
#endif
#ifdef CONE_MAP
    trace_relief(point);
#endif
    return point;
}
#endif

// Test harness for the hlsl, unity and unreal exports, used as their READMEs describe. The quad is in the XY plane.
float4x4 View;
float4x4 Projection;
float3 to_light;
float mirror;

#define TEXTURE(name) Texture2D name; SamplerState name##_sampler
TEXTURE(color_map);
TEXTURE(normal_map);
TEXTURE(orm_map);
TEXTURE(emission_map);

struct Fragment {
    float3 position;  // this and the next three are in view space
    float3 normal;
    float3 view;
    float3 light;
    float2 uv;
};

struct ShadingResult {
    float3 color;
    float3 hit;
};

#if defined(ENGINE_hlsl)

#include "relief.hlsl"

ShadingResult shade_fragment(Fragment f) {
    ReliefSpot spot = relief_material(RELIEF_DEPTH, f.position, f.normal, f.view, f.uv);
    float3 normal = relief_spot_normal(spot, relief_read(normal_map, normal_map_sampler, spot).rgb);
    float lit = saturate(dot(normal, f.light)) * relief_spot_shadow(spot, f.light, 0.05);
    ShadingResult shading_result;
    shading_result.color = relief_read(color_map, color_map_sampler, spot).rgb * lit +
                           relief_read(emission_map, emission_map_sampler, spot).rgb;
    shading_result.hit = f.position + spot.surface.offset;
    return shading_result;
}

#elif defined(ENGINE_unity)

// A mock of the parts of Unity's shader library that the export uses.
struct UnityTexture2D {
    Texture2D tex;
    SamplerState samplerstate;
    float4 texelSize;
};
#define SAMPLE_TEXTURE2D_LOD(map, state, uv, level) map.SampleLevel(state, uv, level)
#define SAMPLE_TEXTURE2D_GRAD(map, state, uv, dx, dy) map.SampleGrad(state, uv, dx, dy)
#define UnpackNormal(texel) (texel.rgb * 2 - 1)
#define UNITY_MATRIX_V transpose(View)
#define UNITY_MATRIX_P transpose(Projection)
#include "Relief.hlsl"

TEXTURE(cone_map);
TEXTURE(cone_mips_map);
#define WRAP(name, map) \
    UnityTexture2D name; \
    name.tex = map; \
    name.samplerstate = map##_sampler; \
    map.GetDimensions(size.x, size.y); \
    name.texelSize = float4(1 / size, size)

ShadingResult shade_fragment(Fragment f) {
    float2 size;
    WRAP(cone, cone_map);
    WRAP(mips, cone_mips_map);
    WRAP(colors, color_map);
    WRAP(normals, normal_map);
    WRAP(orms, orm_map);
    WRAP(emissions, emission_map);
    float3 color, normal, emission;
    float metallic, smoothness, occlusion, alpha, shadow, depth_offset;
    Relief_float(cone, mips, colors, normals, orms, emissions, DEPTH, float2(EDGE_U, EDGE_V),
                 float2(f.uv.x, 1 - f.uv.y), f.position, f.normal, -to_light, color, normal, metallic, smoothness,
                 occlusion, emission, alpha, shadow, depth_offset);
    ShadingResult shading_result;
    shading_result.color = color * saturate(dot(normal * float3(mirror, 1, 1), to_light)) * shadow + emission;
    shading_result.hit = f.position + f.view * depth_offset;
    return shading_result;
}

#else

TEXTURE(cone_map);
#include "custom_node.hlsl"  // from unreal.py: defines CustomExpression, and CALL_NODE, which wires it up

ShadingResult shade_fragment(Fragment f) {
    CALL_NODE
    ShadingResult shading_result;
    // The binormal points along +v, down the image.
    shading_result.color =
        MP_BASE_COLOR * saturate(dot(MP_NORMAL * float3(mirror, -1, 1), to_light)) + MP_EMISSIVE_COLOR;
    shading_result.hit = f.position + f.view * (PixelDepthOffset / -f.view.z);
    return shading_result;
}

#endif

float4 main(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD0,
            out float depth : SV_Depth) : SV_Target {
    Fragment f;
    f.position = mul(float4(position, 1), View).xyz;
    f.normal = mul(float4(normal, 0), View).xyz;
    f.view = Projection[3][3] == 1 ? float3(0, 0, -1) : normalize(f.position);
    f.light = mul(float4(to_light, 0), View).xyz;
    f.uv = (uv - 0.5) * float2(mirror, 1) + 0.5;
    ShadingResult shading_result = shade_fragment(f);
    float4 projected = mul(float4(shading_result.hit, 1), Projection);
    depth = projected.z / projected.w;
    return float4(shading_result.color, 1);
}

// The classic fast variant. As much as possible is done per vertex: the entity's nearest lights are attenuated, and
// their light and half vectors transformed to tangent space. The pixel shader samples three textures and takes dot
// products. The options are defined in fast.effect.toml.
#include "relief/library.h"

float3 color = float3(1, 1, 1);
float3 specular = float3(1, 1, 1);
float shininess = 32;
float depth = 0.05;
float2 uv_scale = float2(1, 1);

Texture2D color_map;
Texture2D normal_map;
Texture2D cone_map;  // R is the height
SamplerState color_sampler;
SamplerState normal_sampler;
SamplerState cone_sampler;

struct Vertex {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float4 tangent : TANGENT;
    float2 uv : TEXCOORD0;
    uint instance : SV_InstanceID;
};

struct Pixel {
    float4 clip : SV_Position;
    float2 uv : TEXCOORD0;
    float3 to_eye : TEXCOORD1;
    float3 to_light[LIGHTS] : TEXCOORD2;
    float3 halfway[LIGHTS] : TEXCOORD6;
    float3 light[LIGHTS] : TEXCOORD10;
};

Pixel VS(Vertex vertex) {
    float4x4 world_from_object = relief_world_from_object(vertex.instance);
    float3 position = relief_world_position(world_from_object, vertex.position);
    ReliefTangentFrame frame = relief_tangent_frame(relief_world_normal(world_from_object, vertex.normal),
                                                    relief_world_tangent(world_from_object, vertex.tangent));
    Pixel pixel;
    pixel.clip = relief_clip_from_world(position);
    pixel.uv = vertex.uv * uv_scale;
    pixel.to_eye = relief_to_tangent_space(frame, relief_to_eye(position));
    [unroll] for (int i = 0; i < LIGHTS; ++i) {
        ReliefLight light = relief_nearest_light(vertex.instance, i);
        ReliefIncoming incoming = relief_incoming(light, position);
        pixel.to_light[i] = relief_to_tangent_space(frame, incoming.direction);
        pixel.halfway[i] = pixel.to_light[i] + normalize(pixel.to_eye);
#if ATTENUATION
        pixel.light[i] = incoming.color;
#else
        pixel.light[i] = light.color.rgb;
#endif
    }
    return pixel;
}

float4 PS(Pixel pixel) : SV_Target {
    float2 uv = pixel.uv;
#if OFFSET_MAPPING
    // Tangent-space y increases up the image, whereas v increases down it.
    uv -= normalize(pixel.to_eye).xy * float2(1, -1) * depth * (1 - cone_map.Sample(cone_sampler, uv).r);
#endif
    float3 albedo = color * color_map.Sample(color_sampler, uv).rgb;
#if NORMAL_MAP
    float3 normal = normalize(relief_unpack_normal(normal_map.Sample(normal_sampler, uv).rgb));
#else
    float3 normal = float3(0, 0, 1);
#endif

    float3 sum = albedo * relief_view.ambient;
    [unroll] for (int i = 0; i < LIGHTS; ++i) {
        float facing = saturate(dot(normal, normalize(pixel.to_light[i])));
        float3 response = albedo * facing;
#if SPECULAR
        float highlight = pow(max(dot(normal, normalize(pixel.halfway[i])), 1e-6), shininess);
        response += specular * highlight * saturate(8 * facing);
#endif
        sum += pixel.light[i] * response;
    }
    return float4(sum, 1);
}

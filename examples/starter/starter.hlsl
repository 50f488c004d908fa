// A lit surface. Its inputs come from Relief's default vertex shader, in world space.
#include "relief/library.h"

// A material sets these by name, under [params] and [maps]. An unset texture defaults to white.
float3 color = float3(1, 1, 1);
float3 specular = float3(0.3, 0.3, 0.3);
float shininess = 32;
Texture2D color_map;
SamplerState color_sampler;

struct Input {
    float3 position : POSITION;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD0;
};

float4 main(Input input) : SV_Target {
    float3 albedo = color * color_map.Sample(color_sampler, input.uv).rgb;
    float3 normal = normalize(input.normal);
    float3 to_eye = normalize(relief_to_eye(input.position));

    float3 sum = albedo * relief_view.ambient;
    ReliefLightList lights = relief_lights_at(input.position);
    for (int i = 0; i < lights.count; ++i) {
        ReliefLight light = relief_light_in(lights, i);
        ReliefIncoming incoming = relief_incoming(light, input.position);
        float facing = saturate(dot(normal, incoming.direction));
        float highlight = pow(saturate(dot(normal, normalize(incoming.direction + to_eye))), shininess);
        float seen = relief_cast_shadow(light, input.position, normal);
        sum += incoming.color * (albedo + specular * highlight) * facing * seen;
    }
    return float4(sum, 1);  // linear light
}

// Three pixel shaders that share one vertex shader, in the style of a Direct3D 10 tutorial.
Texture2D Picture;
SamplerState Linear;

cbuffer Constants {
    // Built-in uniforms, which Relief sets by name.
    matrix World;
    matrix View;
    matrix Projection;
    float3 LightDirection;
    float3 LightColor;

    float Blend = 0.5;
};

struct VS_INPUT {
    float4 Pos : POSITION;
    float3 Normal : NORMAL;
    float4 Color : COLOR;
    float2 Tex : TEXCOORD0;
};

struct PS_INPUT {
    float4 Pos : SV_POSITION;
    float3 Normal : NORMAL;
    float4 Color : COLOR;
    float2 Tex : TEXCOORD0;
};

PS_INPUT VS(VS_INPUT input) {
    PS_INPUT output;
    output.Pos = mul(mul(mul(input.Pos, World), View), Projection);
    output.Normal = mul(input.Normal, (float3x3)World);
    output.Color = input.Color;
    output.Tex = input.Tex;
    return output;
}

float4 Lit(PS_INPUT input, float3 color) {
    return float4(color * LightColor * saturate(dot(normalize(input.Normal), -LightDirection)), 1);
}

float4 TexturePS(PS_INPUT input) : SV_Target {
    return Lit(input, Picture.Sample(Linear, input.Tex).rgb);
}

float4 ColorPS(PS_INPUT input) : SV_Target {
    return Lit(input, input.Color.rgb);
}

float4 BlendPS(PS_INPUT input) : SV_Target {
    return Lit(input, lerp(Picture.Sample(Linear, input.Tex).rgb, input.Color.rgb, Blend));
}

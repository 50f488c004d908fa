// Displays a texture with pan and zoom, mapping the values in `range` to black through white.
#include "inspect/texel.glsl"

layout(push_constant) uniform DisplayOptions {
    vec2 origin;  // texel coordinate of the viewport's top left corner
    vec2 texels_per_pixel;
    vec2 size;
    vec2 range;
    int channel;
    int level;
    int index;
};
layout(rgba8) uniform writeonly image2D output_image;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(output_image)))) return;
    vec2 coord = origin + (vec2(pixel) + 0.5) * texels_per_pixel;
    vec4 color = vec4(0.0);
    if (all(greaterThanEqual(coord, vec2(0.0))) && all(lessThan(coord, size))) {
        vec4 texel = fetch_texel(ivec2(coord), level, index);
        vec3 value = channel < 0 ? texel.rgb : vec3(texel[channel]);
        color = is_finite(value) ? vec4((value - range.x) / (range.y - range.x), 1.0) : nan_color;
    }
    imageStore(output_image, pixel, color);
}

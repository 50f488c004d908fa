// Copies the final image, and marks and counts the pixels at which `source`, the HDR color, is NaN or infinite.
#include "inspect/texel.glsl"

layout(push_constant) uniform Source { int sample_count; };
uniform sampler2D frame_image;
layout(rgba8) uniform writeonly image2D output_image;
layout(std430) buffer NanPixels {
    uint count;
    uint first;
};

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    ivec2 size = imageSize(output_image);
    if (any(greaterThanEqual(pixel, size))) return;
    bool all_finite = true;
    for (int i = 0; i < sample_count; ++i) all_finite = all_finite && is_finite(fetch_texel(pixel, 0, i).rgb);
    imageStore(output_image, pixel, all_finite ? texelFetch(frame_image, pixel, 0) : nan_color);
    if (all_finite) return;
    atomicAdd(count, 1u);
    atomicMin(first, uint(pixel.y * size.x + pixel.x));
}

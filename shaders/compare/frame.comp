// Traces the timed frame in a compute shader.
#include "compare/tracer.glsl"

layout(local_size_x = 8, local_size_y = 16) in;
layout(binding = 1, r32f) writeonly uniform image2D hit_depths;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, constants.frame_size))) {
        imageStore(hit_depths, pixel, vec4(trace_pixel(vec2(pixel) + 0.5)));
    }
}

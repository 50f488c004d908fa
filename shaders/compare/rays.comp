// Traces a list of rays.
#include "compare/tracer.glsl"

layout(local_size_x = 64) in;
layout(binding = 1) readonly buffer Rays { vec4 rays[]; };
layout(binding = 2) writeonly buffer Hits { ReliefHit hits[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < constants.ray_count) hits[i] = trace(rays[i].xy, rays[i].zw);
}

// Traces the timed frame in a fragment shader.
#include "compare/tracer.glsl"

layout(location = 0) out float depth;

void main() {
    depth = trace_pixel(gl_FragCoord.xy);
}

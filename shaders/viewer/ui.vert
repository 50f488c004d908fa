// Transforms Dear ImGui's vertices, whose positions are in pixels from the top left.
#include "relief/semantics.h"

layout(push_constant) uniform Target { vec2 size; };

layout(location = 0) in vec2 pixel;
layout(location = 1) in vec2 vertex_uv;
layout(location = 2) in vec4 vertex_color;
layout(location = RELIEF_TEXCOORD) out vec2 uv;
layout(location = RELIEF_COLOR) out vec4 tint;

void main() {
    uv = vertex_uv;
    tint = vertex_color;
    gl_Position = vec4((pixel / size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}

#include "relief/semantics.h"

uniform sampler2D ui_texture;

layout(location = RELIEF_TEXCOORD) in vec2 uv;
layout(location = RELIEF_COLOR) in vec4 tint;
layout(location = 0) out vec4 color;

void main() {
    color = tint * textureLod(ui_texture, uv, 0.0);
}

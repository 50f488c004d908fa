#include "passes/color_output.glsl"

uniform samplerCube sky;
layout(location = 0) in vec2 clip;
layout(location = 0) out vec4 color;

void main() {
    // An orthographic camera has a single view direction, so the sky uses a fixed perspective projection instead.
    vec2 focal_scale = vec2(relief_view.clip_from_view[0][0], relief_view.clip_from_view[1][1]);
    if (relief_view.eye.w == 0.0) focal_scale *= 2.4 / focal_scale.y;
    vec3 direction = vec3(clip / focal_scale, -1.0) * mat3(relief_view.view_from_world);
    color = encode_output_color(texture(sky, direction).rgb * relief_view.environment_intensity);
}

// Depth prepass, so that relief is traced once per pixel. The color is always overwritten.
#ifndef DEPTH_PASS
layout(location = 0) out vec4 out_color;
#endif

void main() {
#ifndef DEPTH_PASS
    out_color = vec4(0.0);
#endif
}

// The vertices of a fullscreen triangle.
layout(location = 0) out vec2 clip;

void write_fullscreen_vertex(float depth) {
    clip = vec2(gl_VertexIndex == 1 ? 3.0 : -1.0, gl_VertexIndex == 2 ? 3.0 : -1.0);
    gl_Position = vec4(clip, depth, 1.0);
}

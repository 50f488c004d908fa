// A fullscreen triangle, for passes with no depth buffer.
#include "passes/fullscreen.glsl"

void main() {
    write_fullscreen_vertex(0.0);
}

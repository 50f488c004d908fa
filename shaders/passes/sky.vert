// A fullscreen triangle on the far plane.
#include "passes/fullscreen.glsl"
#include "relief/view.h"

void main() {
    write_fullscreen_vertex(1.0 - relief_view.near_depth);
}

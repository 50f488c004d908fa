// The standard effect's fragment shader; see docs/standard-effect.md.
#include "standard/output.glsl"

void main() {
    ShadingPoint point = compute_shading_point();
    write_output(point, evaluate_material(point));
}

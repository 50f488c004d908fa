#include "apps/viewer/preview_shape.hpp"

#include <glm/geometric.hpp>

#include "pipeline/assets/preview_scene.hpp"

namespace relief::viewer {
namespace {

std::shared_ptr<const Mesh> make_tiled_shape(Shape shape) {
    const glm::vec2 tiles = shape == Shape::sphere     ? glm::vec2(4, 2)
                            : shape == Shape::cylinder ? glm::vec2(3, 1)
                            : shape == Shape::torus    ? glm::vec2(3, 1)
                                                       : glm::vec2(1);
    const auto mesh = std::make_shared<Mesh>(make_shape(shape));
    for (Vertex& vertex : mesh->vertices) {
        if (shape == Shape::cylinder && std::abs(vertex.normal.y) > 0.5F) continue;  // a cap is one tile wide
        vertex.uv *= tiles;
        vertex.dp_du /= tiles.x;
        vertex.dp_dv /= tiles.y;
    }
    update_bounds(*mesh);
    return mesh;
}

}  // namespace

bool is_standalone_material(const LoadedScene& scene) {
    return scene.entities.size() == 1 && scene.entities[0].material && scene.entities[0].mesh_location.line == 0;
}

void set_preview_shape(LoadedScene& scene, Shape shape, float aspect) {
    if (shape == Shape::quad) return;
    scene.instances[0].mesh = make_tiled_shape(shape);
    scene.instances[0].world_from_object = glm::mat4(1);
    // Round shapes do not fill the corners of their bounding boxes, so frame them more tightly.
    const float bounds_scale = shape == Shape::sphere ? 0.72F : shape == Shape::torus ? 0.8F : 1;
    const Aabb bounds = compute_bounds(scene.instances);
    scene.camera = make_framing_camera({bounds.min * bounds_scale, bounds.max * bounds_scale}, aspect);
    // The quad's key light comes from behind at a grazing angle, which would leave the front of a solid unlit.
    scene.lighting.lights[0].direction = -glm::normalize(glm::vec3(-0.8F, 0.7F, 0.6F));
}

}  // namespace relief::viewer

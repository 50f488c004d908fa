#include <cmath>

#include "geometry/shapes.hpp"
#include "scene/scene_files.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

void set_material(TableWriter& table, std::string_view key, const MaterialReference& reference) {
    std::visit([&](const auto& source) { table.set(key, source); }, reference.source);
}

TableWriter make_table(const Entity& entity, const fs::path& directory) {
    TableWriter table(directory);
    if (!entity.name.empty()) table.set("name", entity.name);
    parse_enum<Shape>(entity.mesh.string()) ? table.set("mesh", entity.mesh.string()) : table.set("mesh", entity.mesh);
    if (entity.clockwise) table.set("winding", FrontFace::clockwise);
    table.set("normals", entity.crease_angle);
    if (entity.material) set_material(table, "material", *entity.material);
    TableWriter materials(directory);
    for (const auto& [name, reference] : entity.materials) set_material(materials, name, reference);
    if (!entity.materials.empty()) table.set("materials", materials);
    const Transform& transform = entity.transform;
    table.set("position", transform.position).set("rotation", transform.rotation).set("scale", transform.scale);
    return table;
}

TableWriter make_table(const Camera& camera, const fs::path& directory) {
    TableWriter table(directory);
    table.set("position", camera.position).set("look_at", camera.look_at).set("up", camera.up).set("fov", camera.fov);
    table.set("ortho", camera.ortho).set("near", camera.near).set("roll", camera.roll).set("aspect", camera.aspect);
    if (std::isfinite(camera.far)) table.set("far", camera.far);
    return table;
}

TableWriter make_table(const Light& light, const fs::path& directory) {
    TableWriter table(directory);
    table.set("type", light.type).set("position", light.position).set("direction", light.direction);
    table.set("color", light.color).set("intensity", light.intensity).set("attenuation", light.attenuation);
    table.set("range", light.range).set("inner_angle", light.inner_angle).set("outer_angle", light.outer_angle);
    table.set("shadows", light.shadows).set("softness", light.softness);
    return table;
}

}  // namespace

std::string to_toml(const Scene& scene, const fs::path& directory) {
    const Lighting& lighting = scene.lighting;
    TableWriter root(directory);
    root.set("ambient", lighting.ambient).set("background", lighting.background).set("exposure", lighting.exposure);
    if (lighting.horizon != 0) root.set("horizon", lighting.horizon);
    root.set("environment", scene.environment).set("environment_intensity", lighting.environment_intensity);
    std::string text = root.format_lines();
    if (scene.camera) text += make_table(*scene.camera, directory).format_lines("[camera]");
    if (scene.city) text += TableWriter(directory).set("file", scene.city).format_lines("[city]");
    for (const Light& light : lighting.lights) text += make_table(light, directory).format_lines("[[light]]");
    for (const Entity& entity : scene.entities) text += make_table(entity, directory).format_lines("[[entity]]");
    return text;
}

std::string to_toml(const Entity& entity, const fs::path& directory) {
    return make_table(entity, directory).format_lines();
}

}  // namespace relief

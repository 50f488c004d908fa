#include <algorithm>
#include <format>
#include <limits>

#include <glm/geometric.hpp>

#include "geometry/shapes.hpp"
#include "scene/scene_files.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_entities = 1'000'000;
constexpr float unbounded = std::numeric_limits<float>::infinity();

struct Range {
    float min = -unbounded;
    float max = unbounded;
    bool exclusive = false;  ///< excludes both endpoints

    void check(float number, const SourceLocation& location) const {
        if (exclusive ? number > min && number < max : number >= min && number <= max) return;
        if (max != unbounded) {
            location.fail(std::format("{} must be between {} and {}, got {}", location.key, min, max, number));
        }
        location.fail(std::format("{} must be {} {}, got {}", location.key, exclusive ? "greater than" : "at least",
                                  min, number));
    }
};

constexpr Range positive{.min = 0, .exclusive = true};
constexpr Range non_negative{.min = 0};
/// Keeps squared vector lengths finite.
constexpr Range coordinate_range{-1e12F, 1e12F};

/// Target is float or std::optional<float>. It is left unchanged if `key` is absent.
template <typename Target>
void read_number(const TomlValue& table, std::string_view key, Target& target, Range range = {}) {
    const auto value = table[key];
    if (!value) return;
    const Param param = value->to_param();
    range.check(param.as_float(), param.location);
    target = param.as_float();
}

void read_vector(const TomlValue& table, std::string_view key, glm::vec3& target, Range range = {}) {
    const auto value = table[key];
    if (!value) return;
    const Param param = value->to_param();
    if (!value->is_array() && key != "scale") param.location.fail(param.location.key + " must be 3 numbers");
    const std::vector<float> numbers = param.as_floats(3);
    for (const float number : numbers) {
        range.check(number, param.location);
        coordinate_range.check(number, param.location);
    }
    target = {numbers[0], numbers[1], numbers[2]};
}

void read_nonzero_vector(const TomlValue& table, std::string_view key, glm::vec3& target, Range range = {}) {
    read_vector(table, key, target, range);
    if (glm::length(target) == 0)
        table.get_required(key).get_location().fail(std::format("{} must not be a zero vector", key));
}

void read_color(const TomlValue& table, std::string_view key, glm::vec3& target) {
    const auto value = table[key];
    if (!value) return;
    // Requires exactly 3 components, because 4 may result from a decimal comma.
    if (value->is_array()) read_vector(table, key, target);
    target = value->to_param().as_color();
    non_negative.check(std::min({target.r, target.g, target.b}), value->get_location());
}

Camera read_camera(const TomlValue& table) {
    table.check_keys({"position", "look_at", "up", "fov", "ortho", "near", "far", "roll", "aspect"});
    Camera camera{.far = unbounded, .location = table.get_location()};
    read_vector(table, "position", camera.position);
    read_vector(table, "look_at", camera.look_at);
    read_nonzero_vector(table, "up", camera.up);
    read_number(table, "fov", camera.fov, {0, 180, true});
    read_number(table, "ortho", camera.ortho, positive);
    read_number(table, "near", camera.near, camera.ortho ? Range() : positive);
    read_number(table, "far", camera.far, {.min = camera.near, .exclusive = true});
    read_number(table, "roll", camera.roll);
    read_number(table, "aspect", camera.aspect, positive);
    if (glm::distance(camera.position, camera.look_at) == 0)
        camera.location.fail("camera.look_at must differ from camera.position");
    return camera;
}

Light read_light(const TomlValue& table) {
    table.check_keys({"type", "position", "direction", "color", "intensity", "attenuation", "range", "inner_angle",
                      "outer_angle", "shadows", "softness"});
    Light light{.location = table.get_location()};
    if (const auto type = table["type"]) light.type = type->to_param().as_enum<LightType>();
    read_vector(table, "position", light.position);
    if (light.type != LightType::point && glm::length(light.position) > 0) light.direction = -light.position;
    read_nonzero_vector(table, "direction", light.direction);
    light.direction = glm::normalize(light.direction);
    read_color(table, "color", light.color);
    read_number(table, "intensity", light.intensity, non_negative);
    read_nonzero_vector(table, "attenuation", light.attenuation, non_negative);
    read_number(table, "range", light.range, positive);
    read_number(table, "outer_angle", light.outer_angle, {0, 90, true});
    light.inner_angle = light.outer_angle * Light().inner_angle / Light().outer_angle;
    read_number(table, "inner_angle", light.inner_angle, {0, light.outer_angle});
    if (const auto shadows = table["shadows"]) light.shadows = shadows->to_param().as_bool();
    read_number(table, "softness", light.softness, {0, 45});
    return light;
}

MaterialReference read_material_reference(const TomlValue& value) {
    if (value.is_table()) return {read_material(value), value.get_location()};
    return {value.to_path(), value.get_location()};
}

void read_mesh(const TomlValue& value, Entity& entity) {
    const std::string name = value.to_param().as_string();
    entity.mesh_location = value.get_location();
    if (!fs::path(name).has_extension()) entity.mesh_location.check_known_name("mesh", name, get_enum_names<Shape>());
    entity.mesh = parse_enum<Shape>(name) ? fs::path(name) : value.to_path();
}

void read_normals(const TomlValue& table, Entity& entity) {
    const auto normals = table["normals"];
    if (!normals) return;
    const Param param = normals->to_param();
    if (const auto* mode = std::get_if<std::string>(&param.value)) {
        param.location.check_known_name("value", *mode, {"flat", "smooth"});
        entity.crease_angle = *mode == "flat" ? 0 : 180;
    } else {
        read_number(table, "normals", entity.crease_angle, {0, 180});
    }
}

/// Resolves `file` references recursively, and reads each entity file only once.
class EntityReader {
public:
    explicit EntityReader(const TomlFileLoader& load_file) : load_file_(load_file) {}

    Entity read(const TomlValue& table) {
        Entity entity = read_partial(table);
        if (entity.mesh.empty()) table.get_location().fail("an entity requires 'mesh', or a 'file' that defines it");
        return entity;
    }

private:
    Entity read_partial(const TomlValue& table) {
        check_format_version(table);
        table.check_keys({"format", "name", "file", "mesh", "normals", "winding", "material", "materials", "position",
                          "rotation", "scale"});
        const auto file = table["file"];
        Entity entity = file ? get_or_read_file(*file) : Entity();
        entity.location = table.get_location();
        if (const auto name = table["name"]) entity.name = name->to_param().as_string();
        if (const auto mesh = table["mesh"]) read_mesh(*mesh, entity);
        read_normals(table, entity);
        if (const auto winding = table["winding"]) {
            entity.clockwise = winding->to_param().as_enum<FrontFace>() == FrontFace::clockwise;
        }
        if (const auto material = table["material"]) entity.material = read_material_reference(*material);
        for (const auto& [name, value] : table.get_entries("materials"))
            entity.materials[name] = read_material_reference(value);
        read_vector(table, "position", entity.transform.position);
        read_vector(table, "rotation", entity.transform.rotation);
        read_vector(table, "scale", entity.transform.scale);
        if (const glm::vec3 scale = entity.transform.scale; scale.x == 0 || scale.y == 0 || scale.z == 0) {
            table.get_required("scale").get_location().fail("scale must not be 0 along any axis");
        }
        return entity;
    }

    const Entity& get_or_read_file(const TomlValue& name) {
        const fs::path path = name.to_path().lexically_normal();
        const auto [entry, is_new] = files_.try_emplace(path);
        if (is_new) {
            if (++depth_ > max_reference_depth) {
                name.get_location().fail(
                    std::format("entity file nesting exceeds the maximum depth of {}", max_reference_depth));
            }
            entry->second = read_partial(load_file_(name.to_path(), name.get_location()));
            --depth_;
        }
        if (!entry->second) name.get_location().fail(std::format("circular reference to {}", path.string()));
        return *entry->second;
    }

    const TomlFileLoader& load_file_;
    int depth_ = 0;
    std::map<fs::path, std::optional<Entity>> files_;  ///< nullopt while a file is being read, to detect cycles
};

}  // namespace

FileKind detect_file_kind(const TomlValue& file) {
    const std::string name = "." + to_lower(file.get_location().file.filename().string());
    if (name.ends_with(".scene.toml")) return FileKind::scene;
    if (name.ends_with(".entity.toml")) return FileKind::entity;
    if (name.ends_with(".material.toml")) return FileKind::material;
    if (name.ends_with(".effect.toml")) return FileKind::effect;
    if (file["entity"] || file["camera"] || file["light"] || file["city"]) return FileKind::scene;
    if (file["mesh"]) return FileKind::entity;
    if (file["fragment"] || file["pass"]) return FileKind::effect;
    return file["maps"] || file["params"] || file["effect"] ? FileKind::material : FileKind::scene;
}

std::optional<fs::path> find_city_scene(const fs::path& directory) {
    const fs::path scene = directory / "city.scene.toml";
    std::error_code error_code;
    return fs::exists(scene, error_code) ? std::optional(scene) : std::nullopt;
}

Entity read_entity(const TomlValue& table, const TomlFileLoader& load_file) {
    return EntityReader(load_file).read(table);
}

Scene read_scene(const TomlValue& file, const TomlFileLoader& load_file) {
    check_format_version(file);
    file.check_keys({"format", "ambient", "horizon", "background", "environment", "environment_intensity", "exposure",
                     "camera", "light", "entity", "city"});
    if (file.get_entries().empty()) file.get_location().fail("is empty");
    Scene scene;
    read_color(file, "ambient", scene.lighting.ambient);
    read_color(file, "background", scene.lighting.background);
    read_number(file, "environment_intensity", scene.lighting.environment_intensity, non_negative);
    read_number(file, "horizon", scene.lighting.horizon, Range{0, 1});
    read_number(file, "exposure", scene.lighting.exposure, positive);
    if (const auto environment = file["environment"]) scene.environment = read_map(*environment);
    if (const auto camera = file["camera"]) scene.camera = read_camera(*camera);
    for (const TomlValue& light : file.get_items("light")) scene.lighting.lights.push_back(read_light(light));
    if (const auto city = file["city"]) {
        city->check_keys({"file"});
        scene.city = city->get_required("file").to_path();
    }
    EntityReader reader(load_file);
    const std::vector<TomlValue> entities = file.get_items("entity");
    if (entities.size() > max_entities)
        file.get_location().fail(
            std::format("entity count {} exceeds the maximum of {}", entities.size(), max_entities));
    scene.entities.reserve(entities.size());
    for (const TomlValue& entity : entities) scene.entities.push_back(reader.read(entity));
    return scene;
}

}  // namespace relief

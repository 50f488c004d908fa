// The data model of scene and entity files. docs/scenes.md lists the keys.
// Lengths are in meters, angles are in degrees, and colors are linear.
#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

#include "material/material_desc.hpp"

namespace relief {

struct Camera {
    glm::vec3 position{0, 0, 3};
    glm::vec3 look_at{0, 0, 0};
    glm::vec3 up{0, 1, 0};
    float fov = 45;              ///< vertical field of view
    std::optional<float> ortho;  ///< height of an orthographic view volume; overrides fov
    float near = 0.1F;
    float far = 100;              ///< infinite if a scene file omits it; load_scene() then fits it to the entities
    float roll = 0;               ///< clockwise, as seen from behind the camera
    std::optional<float> aspect;  ///< width / height; nullopt: that of the output image
    SourceLocation location;

    /// The camera looks along −Z. Includes `roll`, and is finite even if the view direction is parallel to `up`.
    [[nodiscard]] glm::mat4 view_from_world() const;
};

enum class LightType { point, directional, spot };

template <>
inline constexpr auto enum_names<LightType> = std::to_array<std::string_view>({"point", "directional", "spot"});

struct Light {
    LightType type = LightType::point;
    glm::vec3 position{0};
    glm::vec3 direction{0, -1, 0};  ///< unit direction of propagation
    glm::vec3 color{1};
    float intensity = 1;
    glm::vec3 attenuation{1, 0, 0};  ///< intensity is divided by x + y·d + z·d² at distance d
    std::optional<float> range;      ///< maximum distance of influence
    float inner_angle = 30;          ///< half-angle of a spot light's full-intensity cone
    float outer_angle = 45;          ///< half-angle at which a spot light's intensity reaches 0
    bool shadows = false;
    float softness = 0;  ///< angular radius of the light, for soft shadows; 0 gives hard shadows
    SourceLocation location;
};

struct Transform {
    glm::vec3 position{0};
    glm::vec3 rotation{0};  ///< about the fixed X, Y and Z axes, in that order
    glm::vec3 scale{1};

    [[nodiscard]] glm::mat4 world_from_object() const;
};

/// A path to a material (file, directory or single map), or an inline table. The table amends the material that its
/// `file` key names, or else the model's material.
struct MaterialReference {
    std::variant<std::filesystem::path, MaterialDesc> source;
    SourceLocation location;
};

struct Entity {
    std::string name;
    std::filesystem::path mesh;                 ///< the name of a built-in shape, or a file path
    std::optional<float> crease_angle;          ///< regenerates the mesh's normals: 0 is flat and 180 is smooth
    bool clockwise = false;                     ///< the mesh's front faces wind clockwise
    std::optional<MaterialReference> material;  ///< applies to every submesh that `materials` does not list
    std::map<std::string, MaterialReference> materials;  ///< keyed by the model's material names
    Transform transform;
    SourceLocation location;
    SourceLocation mesh_location;
};

/// The lights and environment settings of a scene.
struct Lighting {
    glm::vec3 ambient{0};
    /// For `pbr` shading: the fraction added to the ambient light above the horizon and subtracted below it.
    float horizon = 0;
    glm::vec3 background{0};  ///< color of pixels that neither a surface nor an environment map covers
    float environment_intensity = 1;
    float exposure = 1;  ///< multiplies the shaded color before tone mapping
    std::vector<Light> lights;
};

struct Scene {
    std::optional<Camera> camera;  ///< nullopt: a camera that frames all entities
    Lighting lighting;
    std::optional<MapEntry> environment;
    std::vector<Entity> entities;
    std::optional<std::filesystem::path> city;
};

}  // namespace relief

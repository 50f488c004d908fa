// Renders a scene with Ogre 1.12 as its offset-mapping sample does: an ambient pass, then one additive pass per light.
//     ogre_peer SCENE IMAGE WIDTH HEIGHT FRAMES    prints the median frame time in milliseconds, then the device name
// It uses Relief's scene loader, so meshes, mipmaps, lights and camera are identical. The scene must have one material.
#include <algorithm>
#include <chrono>
#include <format>
#include <print>

#include <GL/gl.h>
#include <Ogre.h>

#include "geometry/mesh.hpp"
#include "pipeline/assets/loaded_scene.hpp"
#include "pipeline/assets/texture_packing.hpp"
#include "relief/image.hpp"

namespace relief {
namespace {

const std::string resource_group = "General";

// Vectors are transformed to tangent space per vertex, to minimize the per-pixel work.
constexpr const char* vertex_shader = R"(
    in vec4 vertex; in vec3 normal; in vec3 tangent; in vec2 uv0;
    uniform mat4 clip_from_object; uniform vec3 eye; uniform vec4 light; uniform vec2 uv_scale;
    out vec2 uv; out vec3 to_eye; out vec3 to_light;
    void main() {
        mat3 frame = mat3(tangent, cross(normal, tangent), normal);
        gl_Position = clip_from_object * vertex;
        uv = uv0 * uv_scale;
        to_eye = (eye - vertex.xyz) * frame;
        to_light = (light.xyz - vertex.xyz) * frame;
    })";

constexpr const char* fragment_shader = R"(
    uniform sampler2D normal_and_height; uniform sampler2D color;
    uniform vec3 light_color; uniform vec4 attenuation; uniform vec3 specular; uniform float shininess; uniform float depth;
    in vec2 uv; in vec3 to_eye; in vec3 to_light;
    out vec4 result;
    void main() {
        vec3 eye = normalize(to_eye);
        vec2 offset_uv = uv + vec2(eye.x, -eye.y) * (texture(normal_and_height, uv).a - 1.0) * depth;
        vec3 lit = texture(color, offset_uv).rgb;
    #ifdef EACH_LIGHT
        vec3 normal = normalize(texture(normal_and_height, offset_uv).xyz * 2.0 - 1.0);
        float distance = length(to_light);
        vec3 light = to_light / distance;
        float n_dot_l = clamp(dot(normal, light), 0.0, 1.0);
        lit = lit * n_dot_l +
              specular * pow(max(dot(normal, normalize(eye + light)), 1e-6), shininess) * min(8.0 * n_dot_l, 1.0);
        lit /= attenuation.y + distance * (attenuation.z + distance * attenuation.w);
    #endif
        result = vec4(lit * light_color, 1.0);
    })";

Ogre::Vector3 to_ogre_vector(glm::vec3 value) {
    return {value.x, value.y, value.z};
}

Ogre::ColourValue to_ogre_color(glm::vec3 value) {
    return Ogre::ColourValue(value.r, value.g, value.b);
}

void add_texture(const std::string& name, std::vector<Image> levels, bool is_srgb) {
    const Ogre::TexturePtr texture = Ogre::TextureManager::getSingleton().createManual(
        name, resource_group, Ogre::TEX_TYPE_2D, levels[0].width, levels[0].height, static_cast<int>(levels.size()) - 1,
        Ogre::PF_BYTE_RGBA, Ogre::TU_STATIC_WRITE_ONLY, nullptr, is_srgb);
    for (std::size_t i = 0; i < levels.size(); ++i) {
        const Ogre::PixelBox texels(levels[i].width, levels[i].height, 1, Ogre::PF_BYTE_RGBA, levels[i].bytes.data());
        texture->getBuffer(0, i)->blitFromMemory(texels);
    }
}

void add_textures(const ResolvedMaterial& material) {
    add_texture("color", to_images(*material.maps.at("color").texture), true);
    std::vector<Image> normals = to_images(*material.maps.at("normal").texture);
    const std::vector<ConeMap> cones = to_cone_maps(*material.maps.at("cone").texture, {});
    for (std::size_t i = 0; i < normals.size(); ++i) {
        set_channel(normals[i], 3, extract_channel<std::uint8_t>(to_image(cones[i].heights)));
    }
    add_texture("normal_and_height", std::move(normals), false);
}

void add_pass(Ogre::Pass& pass, const ResolvedMaterial& material, bool is_for_each_light) {
    const auto create_program = [&](const char* source, Ogre::GpuProgramType stage) {
        std::string name = std::format("shader {} {}", static_cast<int>(stage), is_for_each_light);
        Ogre::HighLevelGpuProgramManager::getSingleton()
            .createProgram(name, resource_group, "glsl", stage)
            ->setSource(std::format("#version 150\n{}\n{}", is_for_each_light ? "#define EACH_LIGHT" : "", source));
        return name;
    };
    using Parameters = Ogre::GpuProgramParameters;
    pass.setVertexProgram(create_program(vertex_shader, Ogre::GPT_VERTEX_PROGRAM));
    pass.setFragmentProgram(create_program(fragment_shader, Ogre::GPT_FRAGMENT_PROGRAM));
    Parameters& vertex = *pass.getVertexProgramParameters();
    Parameters& fragment = *pass.getFragmentProgramParameters();
    vertex.setIgnoreMissingParams(true);
    fragment.setIgnoreMissingParams(true);
    vertex.setNamedAutoConstant("clip_from_object", Parameters::ACT_WORLDVIEWPROJ_MATRIX);
    vertex.setNamedAutoConstant("eye", Parameters::ACT_CAMERA_POSITION_OBJECT_SPACE);
    vertex.setNamedAutoConstant("light", Parameters::ACT_LIGHT_POSITION_OBJECT_SPACE);
    vertex.setNamedConstant("uv_scale", Ogre::Vector2(material.params.at("uv_scale").as_floats(2).data()));
    fragment.setNamedAutoConstant(
        "light_color", is_for_each_light ? Parameters::ACT_LIGHT_DIFFUSE_COLOUR : Parameters::ACT_AMBIENT_LIGHT_COLOUR);
    fragment.setNamedAutoConstant("attenuation", Parameters::ACT_LIGHT_ATTENUATION);
    fragment.setNamedConstant("specular", to_ogre_vector(material.params.at("specular").as_color()));
    for (const char* name : {"shininess", "depth"})
        fragment.setNamedConstant(name, material.params.at(name).as_float());
    for (const char* name : {"normal_and_height", "color"}) {
        fragment.setNamedConstant(name, static_cast<int>(pass.getNumTextureUnitStates()));
        pass.createTextureUnitState(name)->setTextureFiltering(Ogre::TFO_TRILINEAR);
    }
    if (!is_for_each_light) return;
    pass.setIteratePerLight(true, false);
    pass.setSceneBlending(Ogre::SBT_ADD);
    pass.setDepthWriteEnabled(false);
}

/// Vertices are transformed to world space, so that distances to lights are in meters at any scale.
void add_instance(Ogre::SceneManager& scene_manager, const Instance& instance) {
    Ogre::ManualObject& object = *scene_manager.createManualObject();
    object.begin("material");
    const glm::mat3 linear_transform(instance.world_from_object);
    for (const Vertex& vertex : instance.mesh->vertices) {
        object.position(to_ogre_vector(instance.world_from_object * glm::vec4(vertex.position, 1)));
        object.normal(to_ogre_vector(glm::normalize(linear_transform * vertex.normal)));
        object.tangent(to_ogre_vector(glm::normalize(linear_transform * glm::vec3(vertex.tangent))));
        object.textureCoord(vertex.uv.x, vertex.uv.y);
    }
    for (const std::uint32_t index : instance.mesh->indices) object.index(index);
    object.end();
    scene_manager.getRootSceneNode()->attachObject(&object);
}

Ogre::Camera* build_scene(Ogre::SceneManager& scene_manager, const LoadedScene& scene) {
    const ResolvedMaterial& source = *scene.instances[0].material;
    add_textures(source);
    Ogre::Technique& technique =
        *Ogre::MaterialManager::getSingleton().create("material", resource_group)->getTechnique(0);
    add_pass(*technique.getPass(0), source, false);
    add_pass(*technique.createPass(), source, true);
    for (const Instance& instance : scene.instances) add_instance(scene_manager, instance);
    scene_manager.setAmbientLight(to_ogre_color(scene.lighting.ambient));
    for (const Light& light : scene.lighting.lights) {
        Ogre::Light* ogre_light = scene_manager.createLight();
        ogre_light->setDiffuseColour(to_ogre_color(light.color * light.intensity));
        ogre_light->setAttenuation(1000, light.attenuation.x, light.attenuation.y, light.attenuation.z);
        scene_manager.getRootSceneNode()
            ->createChildSceneNode(to_ogre_vector(light.position))
            ->attachObject(ogre_light);
    }
    Ogre::Camera* camera = scene_manager.createCamera("camera");
    camera->setFOVy(Ogre::Degree(scene.camera.fov));
    camera->setNearClipDistance(scene.camera.near);
    camera->setAutoAspectRatio(true);
    Ogre::SceneNode* node =
        scene_manager.getRootSceneNode()->createChildSceneNode(to_ogre_vector(scene.camera.position));
    node->attachObject(camera);
    node->setFixedYawAxis(true);
    node->lookAt(to_ogre_vector(scene.camera.look_at), Ogre::Node::TS_WORLD);
    return camera;
}

void run_peer(const std::vector<std::string>& arguments) {
    const LoadedScene scene = load_scene(arguments.at(1));
    Image image(std::stoi(arguments.at(3)), std::stoi(arguments.at(4)), 3);
    Ogre::LogManager logs;
    logs.createLog("", true, false, true);
    Ogre::Root root("", "", "");
    root.loadPlugin(OGRE_PLUGINS "/RenderSystem_GL3Plus");
    root.setRenderSystem(root.getAvailableRenderers().at(0));
    root.initialise(false);
    root.createRenderWindow("", 16, 16, false);
    const Ogre::TexturePtr target = Ogre::TextureManager::getSingleton().createManual(
        "color_target", resource_group, Ogre::TEX_TYPE_2D, image.width, image.height, 0, Ogre::PF_BYTE_RGBA,
        Ogre::TU_RENDERTARGET, nullptr, true);
    Ogre::RenderTarget& render_target = *target->getBuffer()->getRenderTarget();
    render_target.addViewport(build_scene(*root.createSceneManager(), scene));

    std::vector<double> times(std::stoi(arguments.at(5)) + 1);
    for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        render_target.update(false);
        glFinish();
        time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
    }
    std::sort(times.begin() + 1, times.end());
    target->getBuffer()->blitToMemory({static_cast<unsigned>(image.width), static_cast<unsigned>(image.height), 1,
                                       Ogre::PF_BYTE_RGB, image.bytes.data()});
    write_image(arguments.at(2), image);
    std::print("{} {}", times[(times.size() + 1) / 2], reinterpret_cast<const char*>(glGetString(GL_RENDERER)));
}

}  // namespace
}  // namespace relief

int main(int argc, char** argv) {
    relief::run_peer({argv, argv + argc});
}

// Draws scenes. docs/rendering.md describes the passes.
//
//     Renderer renderer;
//     PreparedScene scene = renderer.prepare(load_scene("boxes.scene.toml"));
//     write_image("boxes.png", renderer.render(scene, {.width = 1920, .height = 1080}));
#pragma once

#include <functional>

#include "pipeline/assets/loaded_scene.hpp"
#include "relief/image.hpp"
#include "render/frame.hpp"

namespace relief::render {

class Layer;
class Renderer;
struct GpuMaterial;
struct GpuScene;
struct ShaderOverrides;

/// A material parameter, for display in an editor.
struct Parameter {
    std::string name;
    ParameterType kind = ParameterType::number;
    Param value;                           ///< the material's value, else the default; colors are linear
    std::vector<std::string> enum_values;  ///< for ParameterType::enumeration
};

struct PreparedMaterial {
    std::shared_ptr<const ResolvedMaterial> source;
    std::vector<Parameter> parameters;         ///< all parameters that the effect declares
    std::map<std::string, gpu::Texture> maps;  ///< by map name
};

/// A scene on the GPU. Copies are cheap. A resource is freed when no scene references it.
struct PreparedScene {
    Camera camera;  ///< `camera` and `lighting` may be modified between frames
    Lighting lighting;
    std::vector<std::shared_ptr<Layer>> layers;

    std::vector<std::shared_ptr<const PreparedMaterial>> materials;  ///< in the order of first use
    std::set<std::filesystem::path> shader_files;                    ///< user shaders and their includes
    std::shared_ptr<const GpuScene> gpu_scene;
};

/// Creates the Layer that draws LoadedScene::layer_file. It may call Renderer::prepare() for its materials.
using LayerFactory = std::function<std::shared_ptr<Layer>(Renderer& renderer, const std::filesystem::path& file)>;

class Renderer {
public:
    /// If `create_layer` is empty, prepare() throws for a scene that has a layer file.
    explicit Renderer(const gpu::Device& device = gpu::Device::get_shared(), LayerFactory create_layer = {});
    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;
    ~Renderer();

    [[nodiscard]] const gpu::Device& get_device() const;

    /// Validates materials against their effects, compiles user shaders and uploads resources. Textures, meshes and
    /// pipelines are shared with existing scenes where equal, so it is fast enough to call every frame while a
    /// parameter is edited. It never modifies other scenes, even on failure, and may run concurrently with rendering.
    PreparedScene prepare(const LoadedScene& scene);

    /// Prepares a Layer's material, which must use the standard effect.
    std::shared_ptr<const GpuMaterial> prepare(const std::shared_ptr<const ResolvedMaterial>& material,
                                               const ShaderOverrides& shaders);

    /// Records a frame. Execute `commands` before recording a frame into another list. If this throws, discard them.
    Frame draw(gpu::CommandList& commands, const PreparedScene& scene, const FrameOptions& options);

    /// Renders a frame synchronously. The image is RGB: 8-bit sRGB for DebugView::color, else float.
    Image render(const PreparedScene& scene, const FrameOptions& options, Frame* record = nullptr);

    /// Re-renders the center of `pixel` one entity at a time, and returns the draws that changed it, in order.
    std::vector<PixelEvent> probe(const PreparedScene& scene, const FrameOptions& options, glm::ivec2 pixel);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Reads Frame::output back in the format that render() returns. Submits `commands` and waits.
Image read_output_image(gpu::CommandList& commands, const gpu::Texture& texture);

}  // namespace relief::render

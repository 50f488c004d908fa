
#include <format>

#include "base/text.hpp"
#include "city/runtime/city_layer.hpp"
#include "relief/render.hpp"
#include "render/renderer.hpp"
#include "render/startup.hpp"

namespace relief {

Image render_image(const std::filesystem::path& input, const RenderOptions& options, const Progress& progress) {
    const std::optional<render::DebugView> show = parse_enum<render::DebugView>(options.show);
    if (!show)
        throw Error(std::format("invalid show='{}': must be one of {}", options.show,
                                join(get_enum_names<render::DebugView>(), ", ")));
    if (options.width < 1 || options.height < 1)
        throw Error(std::format("invalid image size {} x {}: must be at least 1 x 1", options.width, options.height));
    const auto [scene, device] = render::load_scene_and_create_device(
        [&] { return load_scene(input, {static_cast<float>(options.width) / options.height, progress}); });
    progress.update("rendering", 0);
    render::Renderer renderer(device, render::create_city_layer);
    return renderer.render(renderer.prepare(scene), {.width = options.width,
                                                     .height = options.height,
                                                     .show = *show,
                                                     .samples = options.samples,
                                                     .time = options.time});
}

}  // namespace relief

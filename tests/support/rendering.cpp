#include "support/rendering.hpp"

#include <cmath>
#include <deque>
#include <stdexcept>

#include "city/runtime/city_layer.hpp"

namespace relief::test {

render::Renderer& get_shared_renderer() {
    // Never destroyed, like the shared device.
    static auto* const renderer = new render::Renderer(gpu::Device::get_shared(), render::create_city_layer);
    return *renderer;
}

Image render_file(const std::filesystem::path& input, const render::FrameOptions& options, render::Frame* record) {
    static auto* const recent_scenes = new std::deque<render::PreparedScene>();
    const LoadedScene loaded = load_scene(input, {.aspect = static_cast<float>(options.width) / options.height});
    recent_scenes->push_back(get_shared_renderer().prepare(loaded));
    if (recent_scenes->size() > 8) recent_scenes->pop_front();
    return get_shared_renderer().render(recent_scenes->back(), options, record);
}

Image render_scene_text(const TempDirectory& directory, std::string_view scene, const render::FrameOptions& options,
                        render::Frame* record) {
    return render_file(directory.write("test.scene.toml", scene), options, record);
}

glm::vec3 get_pixel(const Image& image, int x, int y) {
    return {image.at(x, y, 0), image.at(x, y, 1), image.at(x, y, 2)};
}

float get_max_difference(const Image& a, const Image& b) {
    if (a.bytes.empty() || a.width != b.width || a.height != b.height || a.channels != b.channels)
        throw std::invalid_argument("get_max_difference: the images are empty, or differ in size or channel count");
    float max_difference = 0;
    for (int y = 0; y < a.height; ++y) {
        for (int x = 0; x < a.width; ++x) {
            for (int channel = 0; channel < a.channels; ++channel) {
                const float difference = std::abs(a.at(x, y, channel) - b.at(x, y, channel));
                max_difference = std::isnan(difference) ? INFINITY : std::max(max_difference, difference);
            }
        }
    }
    return max_difference;
}

}  // namespace relief::test

#include "render/output_image.hpp"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>
#include <glm/vec3.hpp>

namespace relief::render {
namespace {

std::span<glm::vec3> get_pixels(Image& image) {
    return {image.row<glm::vec3>(0), image.row<glm::vec3>(image.height)};
}

void visualize_depth(std::span<glm::vec3> pixels) {
    float nearest = std::numeric_limits<float>::max();
    float farthest = 0;
    for (const glm::vec3& pixel : pixels) {
        if (pixel.r > 0) nearest = std::min(nearest, pixel.r);
        farthest = std::max(farthest, pixel.r);
    }
    const float range = std::max(farthest - nearest, 1e-3F * farthest);
    for (glm::vec3& pixel : pixels) pixel = glm::vec3(pixel.r > 0 ? 1 - 0.9F * (pixel.r - nearest) / range : 0);
}

/// A fixed scale, so that images are comparable: red at 4 fetches, yellow at 24 and white at 128.
void visualize_fetch_counts(std::span<glm::vec3> pixels) {
    for (glm::vec3& pixel : pixels) pixel = 3 * std::log2(1 + pixel.r) / 7 - glm::vec3(0, 1, 2);
}

}  // namespace

Image convert_for_output(Image image, DebugView show, const std::filesystem::path& path) {
    if (get_image_format(path) == ImageFormat::exr)
        return show == DebugView::color ? convert_image(image, 3, ComponentType::f32, ColorSpace::srgb) : image;
    if (show == DebugView::color) return image;
    if (show == DebugView::depth) visualize_depth(get_pixels(image));
    if (show == DebugView::steps) visualize_fetch_counts(get_pixels(image));
    return convert_image(image, 3, ComponentType::u16);
}

}  // namespace relief::render

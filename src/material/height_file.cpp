#include "material/height_file.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "heightfield/resize_array.hpp"
#include "relief/height.hpp"

namespace relief {
namespace {

/// Whether over 90% of a sparse sample of texels decode to unit vectors with positive z.
bool is_normal_map(const Image& image) {
    if (image.channels < 3) return false;
    int sample_count = 0;
    int normal_count = 0;
    for (int y = 0; y < image.height; y += image.height / 32 + 1) {
        for (int x = 0; x < image.width; x += image.width / 32 + 1, ++sample_count) {
            const auto decode = [&](int channel) { return 2 * image.at(x, y, channel) - 1; };
            const bool is_gray = decode(0) == decode(2) && decode(1) == decode(2);
            if (!is_gray && decode(2) > 0 && std::abs(std::hypot(decode(0), decode(1), decode(2)) - 1) < 0.1F)
                ++normal_count;
        }
    }
    return normal_count > 0.9 * sample_count;
}

HeightMap extract_heights(const Image& image, std::optional<Channel> requested_channel,
                          const std::filesystem::path& path) {
    if (!requested_channel && is_normal_map(image)) {
        throw Error(path, "is a normal map, not a height map; use relief height or relief bake, or pass --channel");
    }
    const Channel channel = requested_channel.value_or(Channel::r);
    check_channel(image, channel, path);
    if (const std::optional<float> invalid_value = find_out_of_range_value(image, channel)) {
        throw Error(path, std::format("height value {} is not from 0 to 1{}", *invalid_value,
                                      std::isfinite(*invalid_value) ? "; relief bake normalizes heights" : ""));
    }
    return extract_channel<std::uint16_t>(image, channel);
}

}  // namespace

std::optional<float> find_out_of_range_value(const Image& image, Channel channel) {
    if (image.component_type != ComponentType::f32) return std::nullopt;
    const Array2D<float> values = extract_channel<float>(image, channel);
    // Tolerate the slight overshoot of filters and renderers.
    const auto found =
        std::ranges::find_if_not(values.texels, [](float value) { return value > -0.001F && value < 1.001F; });
    return found == values.texels.end() ? std::nullopt : std::optional(*found);
}

void check_channel(const Image& image, Channel channel, const std::filesystem::path& name) {
    if (channel == Channel::a && !image.has_alpha()) throw Error(name, "has no alpha channel");
}

HeightMap resize_heights(HeightMap heights, const ImageInfo& size, WrapModes wrap_modes) {
    if (heights.width == size.width && heights.height == size.height) return heights;
    return resize_array(heights, size.width, size.height, wrap_modes);
}

HeightMap image_to_heights(const Image& image, const std::filesystem::path& name, const HeightFileOptions& options) {
    HeightMap heights = extract_heights(image, options.channel, name);
    if (options.invert) invert_heights(heights);
    return resize_heights(std::move(heights), fit_extent(image, options.max_size), options.edge);
}

HeightMap read_heights(const std::filesystem::path& path, const HeightFileOptions& options) {
    return image_to_heights(read_image(path), path, options);
}

}  // namespace relief

#pragma once

#include <optional>

#include "relief/image.hpp"

namespace relief {

struct HeightFileOptions {
    std::optional<Channel> channel;  ///< default: red, after checking that the image is not a normal map
    bool invert = false;
    int max_size = max_image_dimension;  ///< maps with a larger dimension are downsampled
    WrapModes edge;
};

/// Extracts heights without normalizing them. Throws if the channel is missing, or has float values outside [0, 1].
HeightMap image_to_heights(const Image& image, const std::filesystem::path& name, const HeightFileOptions& options);
HeightMap read_heights(const std::filesystem::path& path, const HeightFileOptions& options);

/// The first float value of `channel` that is NaN or outside [0, 1], with a tolerance of 0.001.
std::optional<float> find_out_of_range_value(const Image& image, Channel channel);

void check_channel(const Image& image, Channel channel, const std::filesystem::path& name);

HeightMap resize_heights(HeightMap heights, const ImageInfo& size, WrapModes wrap_modes);

}  // namespace relief

// JPEG encoding for previews, which need a lower quality than encode_image() uses for maps.
#pragma once

#include "relief/image.hpp"

namespace relief::codec {

/// `image` must be 8-bit grayscale or RGB. `quality` is in [1, 100], as in libjpeg.
std::string encode_jpeg(const Image& image, int quality);

}  // namespace relief::codec

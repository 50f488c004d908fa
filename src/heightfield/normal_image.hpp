#pragma once

#include "relief/height.hpp"
#include "relief/image.hpp"

namespace relief {

/// Decodes plain RGB, two-channel (BC5), x-in-alpha (DXT5nm) or signed float normals. `*was_packed` is false only for
/// plain RGB.
NormalMap decode_normal_map(const Image& image, bool* was_packed = nullptr);

/// Returns true if a sample of texels proves that `image` is plain RGB, which avoids a full scan.
bool is_plain_rgb_normal_map(const Image& image);

/// Returns a 16-bit RGB image.
Image to_image(const NormalMap& normals);

}  // namespace relief

// Converts images and cone maps to GPU texel formats and back. A packed texture is a header followed by all mip levels.
#pragma once

#include "pipeline/assets/texture.hpp"
#include "relief/cone.hpp"
#include "relief/image.hpp"

namespace relief {

/// `faces` contains each face's mip chain, down to 1 × 1. Images are single-channel integer, or RGBA. sRGB images must
/// be 8-bit, or already converted to float.
std::string pack_texture(const std::vector<std::vector<Image>>& faces, ColorSpace color_space);
std::string pack_texture(const std::vector<ConeMap>& levels);

/// Takes ownership of `bytes`, in which a packed texture starts at `offset`.
Texture unpack_texture(std::string bytes, std::size_t offset, std::string name);

std::vector<Image> to_images(const Texture& texture_2d);
std::vector<ConeMap> to_cone_maps(const Texture& texture, const ConeOptions& options);

}  // namespace relief

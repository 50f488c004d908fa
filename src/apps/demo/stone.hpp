#pragma once

#include "relief/image.hpp"

namespace relief {

/// The demo's material: tiling cobblestones with pebbles and moss in the joints. Deliberately has no height map.
struct Stone {
    Image color;   ///< 8-bit sRGB
    Image normal;  ///< 16-bit, OpenGL convention
};

/// `size` must be a power of two, at least 64. Deterministic.
Stone make_stone(int size = 1024);

}  // namespace relief

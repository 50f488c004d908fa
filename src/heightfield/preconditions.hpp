// Argument validation for the public functions.
#pragma once

#include <algorithm>
#include <cmath>
#include <format>
#include <string>

#include "relief/array2d.hpp"
#include "relief/error.hpp"

namespace relief {

/// `map` is an Array2D or an Image.
void check_map_size(const auto& map) {
    if (std::min(map.width, map.height) < 1 || std::max(map.width, map.height) > max_image_dimension)
        throw Error(std::format("map size is {} x {}, but width and height must be from 1 to {}", map.width, map.height,
                                max_image_dimension));
}

inline void check_depth(float depth) {
    if (!std::isfinite(depth) || depth < 0)
        throw Error(std::format("depth must be finite and non-negative, but is {}", depth));
}

}  // namespace relief

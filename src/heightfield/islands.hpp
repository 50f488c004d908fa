// Handling of UV islands that are separated by empty texels.
#pragma once

#include <cstdint>

#include "relief/array2d.hpp"

namespace relief {

/// `confidence` is 0 at empty texels. Also zeroes their low-confidence neighbors, which filtering or JPEG has blended
/// with the background.
void erode_island_borders(Array2D<float>& confidence, WrapModes wrap_modes);

/// Shifts each island to a mean height of 0, then dilates the islands into the empty texels, so that a ray that crosses
/// a UV seam meets no discontinuity.
void center_and_dilate_islands(Array2D<float>& heights, Array2D<std::uint8_t> is_empty, WrapModes wrap_modes);

}  // namespace relief

// The near and far phases of the cone search. Each processes one tile, and tiles may run in parallel.
#pragma once

#include "heightfield/cone_pyramid.hpp"

namespace relief {

inline constexpr int cone_tile_size = 128;

/// A square of cone_tile_size texels, clipped to the map. `right` and `bottom` are exclusive.
struct ConeTile {
    int left;
    int top;
    int right;
    int bottom;
};

/// Writes the tile's codes, considering only texels within cone_near_radius.
void search_near(const ConePyramid& pyramid, const ConeTile& tile, ConeCodes& codes);

/// Narrows the tile's codes, which must already satisfy the near search, to account for all texels.
void search_far(const ConePyramid& pyramid, const ConeTile& tile, ConeCodes& codes);

}  // namespace relief

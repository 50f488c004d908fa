// The baseline: the published bakers' cone search over expanding square rings, in scalar code.
#pragma once

#include "relief/cone.hpp"

namespace relief::bench {

/// Returns the relaxed cone ratio at (x, y) of a tiling map, before the 3 × 3 minimum filter.
float compute_ring_search_ratio(const HeightMap& heights, int x, int y);

/// Returns the single-core seconds for the whole map, extrapolated from `sample_count` random texels. Throws if the
/// search disagrees with `quantized_ratios`.
double time_ring_search(const HeightMap& heights, const ConeCodes& quantized_ratios, int sample_count);

}  // namespace relief::bench

// 3 × 3 minimum and maximum filters. `result` must be a separate array of the same size as `codes`.
#pragma once

#include "relief/cone.hpp"

namespace relief {

void apply_min_filter(const ConeCodes& codes, WrapModes wrap_modes, ConeCodes& result);
void apply_max_filter(const ConeCodes& codes, WrapModes wrap_modes, ConeCodes& result);

}  // namespace relief

#pragma once

#include "relief/height.hpp"

namespace relief {

/// Returns whether every non-empty texel is within one quantization step of (0, 0, 1). True if all texels are empty.
bool is_flat(const NormalMap& normals);

}  // namespace relief

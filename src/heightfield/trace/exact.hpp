// The reference ray caster. It deliberately shares no code with the tracers that it validates.
#pragma once

#include <glm/vec2.hpp>

#include "relief/array2d.hpp"

namespace relief {

/// Returns the depth t in [0, 1] of the ray's first intersection with the bilinear surface through the texel centers.
/// Visits every cell along the ray, in double precision. See TextureRay for `origin` and `direction_uv`.
double exact_hit(const HeightMap& heights, WrapModes wrap_modes, glm::dvec2 origin, glm::dvec2 direction_uv);

}  // namespace relief

#pragma once

#include "relief/height.hpp"

namespace relief::bench {

/// The baseline: a Poisson solve by one forward and one inverse real FFT, on all cores. `normals` must tile and have
/// an even width.
HeightMap solve_poisson_fft(const NormalMap& normals, NormalMapConvention convention);

}  // namespace relief::bench

// Weighted, screened Poisson solver: the least-squares heights for a target gradient field on a grid.
#pragma once

#include <string_view>

#include "relief/array2d.hpp"
#include "relief/progress.hpp"

namespace relief {

/// One value per grid edge: from each texel to its right neighbor, and to its lower neighbor. The edges of the last
/// column and row wrap to the first.
struct EdgeField {
    Array2D<float> right;
    Array2D<float> down;

    EdgeField(int width, int height);
};

/// Zeroes the weights of edges that cross a clamped border or connect a texel to itself.
void remove_border_edges(EdgeField& weights, WrapModes wrap_modes);

struct PoissonProblem {
    EdgeField target_gradients;  ///< target height difference along each edge, end minus start
    EdgeField weights;           ///< 0 removes an edge
    float screening_weight = 0;  ///< weight of the term that pulls each height toward 0
    /// Iteration stops when the energy decreases by less than this fraction of the total decrease so far.
    double tolerance = 1e-6;
};

/// Minimizes Σ weight × (difference − target)² + screening_weight × Σ height², in linear time and memory. Without
/// screening, each connected component has an arbitrary offset. The result is independent of the thread count.
Array2D<float> solve_poisson(PoissonProblem problem, std::string_view stage, const Progress& progress);

}  // namespace relief

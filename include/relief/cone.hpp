// Cone map generation from height maps. docs/cones.md defines the cone ratio and describes the search.
#pragma once

#include <cstdint>
#include <vector>

#include "relief/array2d.hpp"
#include "relief/progress.hpp"

namespace relief {

enum class ConeKind {
    relaxed,       ///< a ray inside the cone may enter the height field, but cannot exit it again
    conservative,  ///< the cone does not intersect the height field
};

struct ConeOptions {
    ConeKind kind = ConeKind::relaxed;
    WrapModes edge;
    float max_height_value = 65535;  ///< stored value that represents height 1
    bool operator==(const ConeOptions&) const = default;
};

/// Per texel, floor(255 √ratio). The cone ratio is horizontal distance, as a fraction of the map's larger dimension,
/// divided by height difference.
using ConeCodes = Array2D<std::uint8_t>;

/// A height map and its cone ratios. The ratios are valid only for these exact heights.
struct ConeMap {
    HeightMap heights;
    ConeCodes cones;
    ConeOptions options;
    bool operator==(const ConeMap&) const = default;
};

/// Computes exact cone ratios on all cores. Each dimension of `heights` must be in [1, max_image_dimension]. The result
/// is independent of the CPU and the thread count. Thread safe; accepts any height values.
ConeCodes find_cones(const HeightMap& heights, const ConeOptions& options = {}, const Progress& progress = {});

/// Returns the mip chain from `base` down to 1 × 1. Each level halves the size, rounding down as GPUs do.
std::vector<HeightMap> generate_height_mips(HeightMap base);

/// Returns the mip chain of `base`, with cone ratios computed per level from generate_height_mips(). Ratios are valid
/// only for their own level, so a ray must not change level.
std::vector<ConeMap> generate_cone_mips(ConeMap base, const Progress& progress = {});

}  // namespace relief

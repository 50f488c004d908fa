// A node as a full-precision grid of vertical prisms: rasterized from triangles, downsampled into parents, and packed
// into block maps (Cignoni et al., "Ray-Casted BlockMaps for Large Urban Models Visualization", 2007).
#pragma once

#include <cstdint>

#include "city/build/ground.hpp"

namespace relief::city {

/// Sums over a prism's top surface, each sample weighted by the fraction of the prism that it covers.
struct TopSums {
    float coverage = 0;
    float height = 0;
    glm::vec3 color{0};
    glm::vec3 normal{0};
    float min_y = std::numeric_limits<float>::max();  ///< this and max_y are extrema, not sums
    float max_y = std::numeric_limits<float>::lowest();

    void add(const TopSums& other, float weight);
};

/// Sums over the visible walls in a prism, weighted by wall area divided by the prism's base area.
struct WallSums {
    float area = 0;
    glm::vec3 color{0};
    glm::vec3 normal_moments{0};  ///< x², xz and z² of the wall normals

    void add(const WallSums& other, float weight);
};

/// Where there is an overhang, such as a bridge, `lower` is the surface below it and `upper` is the overhang's top.
struct Prism {
    TopSums lower;
    TopSums upper;
    float gap_height = 0;  ///< maximum height of empty space between the two, in meters
    WallSums walls;
};

/// block_map_size² prisms, row-major with rows in increasing z.
using PrismGrid = std::vector<Prism>;

struct LeafPrisms {
    PrismGrid prisms;
    std::vector<float> gap_heights;  ///< per triangle, the maximum height of empty space below it
};

/// `triangles` must lie within the tile from (0, 0) to (tile_size, tile_size), at y ≥ `min_y`. `ground` may be empty.
LeafPrisms rasterize_prisms(const GeometrySource& source, std::span<const Triangle> triangles, const GroundMap& ground,
                            float tile_size, float min_y);

/// Downsamples four children, indexed by x + 2 z. A null child is empty ground if `has_ground`, else empty space.
PrismGrid merge_prisms(const std::array<const PrismGrid*, 4>& children, bool has_ground);

/// `width` is the prism width in meters; gaps no taller than it are filled. All heights must be in [min_y, max_y].
std::vector<std::uint32_t> pack_block_map(const PrismGrid& prisms, float width, float min_y, float max_y);

}  // namespace relief::city

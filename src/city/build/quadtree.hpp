#pragma once

#include "city/build/geometry_source.hpp"

namespace relief::city {

/// Partitions `source` into leaves, builds each parent from its children, and writes every node and texture set. The
/// output is independent of the thread count. `source` must have at least one primitive.
TableOfContents write_quadtree(const GeometrySource& source, CityWriter& writer, const Progress& progress = {});

}  // namespace relief::city

// Extrudes footprints into textured buildings.
#pragma once

#include "city/build/footprints.hpp"
#include "city/build/geometry_source.hpp"

namespace relief::city {

/// An empty path selects the procedural materials.
struct FacadeOptions {
    std::filesystem::path facades;  ///< a material directory or zip archive, or a directory of several
    std::filesystem::path roofs;
    float tile_meters = 10;  ///< world size of the longer edge of those materials
};

/// Removes the footprints that have no area or too many self-intersections, and records a warning for each. Every other
/// footprint becomes one primitive, unless its `building:part` features replace it.
GeometrySource make_geometry_source(Footprints& footprints, const FacadeOptions& options = {},
                                    const Progress& progress = {});

}  // namespace relief::city

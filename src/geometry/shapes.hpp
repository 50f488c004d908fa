// The built-in meshes. Each is centered on the origin, fits in a unit cube, and has unmirrored UVs seen from outside.
#pragma once

#include "base/names.hpp"
#include "geometry/mesh.hpp"

namespace relief {

enum class Shape {
    quad,      ///< in the XY plane, facing +Z; u runs along +X and v along −Y
    box,       ///< each face maps the whole texture, upright; the top and bottom faces are upright as seen from +Z
    soft_box,  ///< the box with one normal per corner; vertices are split only for per-face UVs
    sphere,    ///< u wraps once around Y, with u = 0.5 at +Z; v runs from the top pole to the bottom pole
    cylinder,  ///< u as for the sphere, with a cap at each end
    torus,     ///< u as for the sphere; the minor radius is 0.15
};

template <>
inline constexpr auto enum_names<Shape> =
    std::to_array<std::string_view>({"quad", "box", "soft-box", "sphere", "cylinder", "torus"});

Mesh make_shape(Shape shape);

}  // namespace relief

// Normal and tangent generation. Preconditions: all vertex attributes are finite, and no triangle is degenerate.
#pragma once

#include "geometry/import/raw_model.hpp"

namespace relief::mesh_import {

/// Returns the triangle's normal scaled by twice its area. Uses double precision, so products of floats cannot
/// overflow.
glm::dvec3 compute_area_vector(const RawMesh& mesh, std::size_t triangle);

/// Generates the angle-weighted normal (Thürmer and Wüthrich 1998) of each vertex that has none. A vertex is split
/// where face normals differ by `crease_degrees` or more. If `crease_degrees` is nullopt, the mesh's smoothing groups
/// apply, or else the format's default angle.
void generate_normals(RawMesh& mesh, std::optional<float> crease_degrees);

/// Welds identical vertices and removes unused ones. Then computes dp_du and dp_dv for every vertex, and a MikkTSpace
/// tangent for each that has none. Splits vertices at UV mirror seams.
void generate_tangents(Mesh& mesh, bool from_second_uv);

}  // namespace relief::mesh_import

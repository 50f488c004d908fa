#pragma once

#include "geometry/import/raw_model.hpp"

namespace relief::mesh_import {

/// Validates `raw`, generates normals and tangents, and returns one mesh per material that has a non-zero area.
std::vector<Mesh> postprocess_mesh(RawMesh raw, std::span<const ModelMaterial> materials, const ImportOptions& options);

}  // namespace relief::mesh_import

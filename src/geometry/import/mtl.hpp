#pragma once

#include "geometry/import/raw_model.hpp"

namespace relief::mesh_import {

/// Maps a material name to its index in Model::materials.
using MaterialIndices = std::map<std::string_view, int>;

/// Reads the definitions of the materials in `material_indices` into `model`, and clears their `undefined_reason`.
void read_mtl(std::string_view bytes, const std::filesystem::path& file, const MaterialIndices& material_indices,
              RawModel& model);

}  // namespace relief::mesh_import

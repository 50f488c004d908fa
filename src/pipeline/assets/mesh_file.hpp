// The .mesh file format: a model's render-ready geometry and the names of its materials.
#pragma once

#include "geometry/model.hpp"

namespace relief {

std::string encode_mesh_file(const Model& model, const std::vector<std::string>& material_names);

/// Safe on untrusted input. `file` is used only in error messages.
Model decode_mesh_file(std::string_view bytes, const std::filesystem::path& file);

// Serialization hooks for base/archive.hpp.
void fields(auto& archive, Mesh& value) {
    archive(value.name, value.vertices, value.indices, value.bounds, value.uv_min, value.uv_max, value.has_uvs,
            value.material);
}
void fields(auto& archive, MeshInstance& value) {
    archive(value.name, value.mesh, value.model_from_mesh);
}

}  // namespace relief

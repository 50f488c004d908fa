// Fuzzes one model reader, selected by the macro READ, and the mesh post-processing.
#include <algorithm>

#include <glm/geometric.hpp>

#include "fuzzing.hpp"
#include "geometry/import/mtl.hpp"
#include "geometry/import/postprocess.hpp"

namespace relief::fuzz {

/// Parses `bytes` as the MTL library of two triangles with the materials "a" and "b".
mesh_import::RawModel read_mtl(std::string_view bytes, const std::filesystem::path& file) {
    mesh_import::RawModel model = mesh_import::read_obj(
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3\nusemtl b\nf 3/1 2/2 1/3", file);
    mesh_import::read_mtl(bytes, file, {{"a", 0}, {"b", 1}}, model);
    for (ModelMaterial& material : model.materials) mesh_import::finalize_material(material);
    return model;
}

void fuzz_one_input(std::string_view bytes) {
    using namespace mesh_import;
    try {
        RawModel model = READ(bytes, "absent/model");
        if (model.materials.empty()) model.materials.emplace_back();
        for (RawMesh& raw : model.raw_meshes) {
            for (const Mesh& mesh : postprocess_mesh(std::move(raw), model.materials, {})) {
                require(std::ranges::max(mesh.indices) < mesh.vertices.size());
                for (const Vertex& vertex : mesh.vertices) {
                    require(std::abs(glm::length(vertex.normal) - 1) < 1e-3F);
                    require(std::abs(glm::length(glm::vec3(vertex.tangent)) - 1) < 1e-3F);
                }
            }
        }
    } catch (const ParseError&) {
        return;
    }
}

}  // namespace relief::fuzz

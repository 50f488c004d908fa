#include "pipeline/assets/mesh_file.hpp"

#include <algorithm>

#include "base/archive.hpp"
#include "base/hash.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

/// A .mesh file consists of this signature, the content hash of the body, and the body.
constexpr std::string_view mesh_signature = "Relief mesh 1\n";
static_assert(sizeof(Vertex) == 96, ".mesh files store raw Vertex structs: increment the version in mesh_signature");

bool has_indices_in_range(const Model& model) {
    const auto is_valid_mesh = [&](const Mesh& mesh) {
        return static_cast<std::size_t>(mesh.material) < model.materials.size() && mesh.indices.size() % 3 == 0 &&
               std::ranges::all_of(mesh.indices, [&](std::uint32_t index) { return index < mesh.vertices.size(); });
    };
    const auto has_mesh = [&](const MeshInstance& instance) {
        return static_cast<std::size_t>(instance.mesh) < model.meshes.size();
    };
    return std::ranges::all_of(model.meshes, is_valid_mesh) && std::ranges::all_of(model.instances, has_mesh);
}

}  // namespace

std::string encode_mesh_file(const Model& model, const std::vector<std::string>& material_names) {
    const std::string body = serialize(model.meshes, model.instances, model.bounds, material_names);
    return std::string(mesh_signature) + hash_bytes(body) + body;
}

Model decode_mesh_file(std::string_view bytes, const fs::path& file) {
    if (!bytes.starts_with(mesh_signature)) throw Error(file, "is not a .mesh file of a supported version");
    bytes.remove_prefix(mesh_signature.size());
    const std::string_view hash = bytes.substr(0, hash_bytes("").size());
    bytes.remove_prefix(hash.size());
    if (hash != hash_bytes(bytes)) throw Error(file, "is truncated or corrupt (content hash mismatch); rebuild it");
    Model model;
    std::vector<std::string> names;
    deserialize(bytes, model.meshes, model.instances, model.bounds, names);
    for (std::string& name : names) model.materials.push_back({std::move(name)});
    if (!has_indices_in_range(model)) throw Error(file, "has an index out of range");
    return model;
}

}  // namespace relief

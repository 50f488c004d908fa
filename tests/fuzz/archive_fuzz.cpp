// Fuzzes the archive format of cache entries and .mesh files. A valid hash is prepended so that parsing is reached.
#include "base/hash.hpp"
#include "fuzzing.hpp"
#include "pipeline/assets/mesh_file.hpp"

namespace relief::fuzz {

void fuzz_one_input(std::string_view bytes) {
    const Model model = decode_mesh_file("Relief mesh 1\n" + hash_bytes(bytes) + std::string(bytes), "a.mesh");
    for (const MeshInstance& instance : model.instances) {
        const Mesh& mesh = model.meshes.at(instance.mesh);
        require(mesh.material >= 0 && mesh.material < std::ssize(model.materials));
        for (const std::uint32_t index : mesh.indices) require(index < mesh.vertices.size());
    }
}

}  // namespace relief::fuzz

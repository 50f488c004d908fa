#include "geometry/model.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include "base/files.hpp"
#include "base/names.hpp"
#include "base/parallel.hpp"
#include "geometry/import/postprocess.hpp"
#include "geometry/import/uv_set_mapping.hpp"
#include "relief/error.hpp"

namespace relief {
namespace {

using namespace mesh_import;

using Reader = RawModel (*)(std::string_view bytes, const std::filesystem::path& file);

Reader find_reader(const std::filesystem::path& file) {
    constexpr std::pair<std::string_view, Reader> readers[] = {
        {".gltf", read_gltf}, {".glb", read_gltf}, {".obj", read_obj}, {".fbx", read_fbx}, {".ply", read_ply}};
    const std::string extension = to_lower(file.extension().string());
    for (const auto& [reader_extension, reader] : readers) {
        if (reader_extension == extension) return reader;
    }
    return nullptr;
}

bool is_finite(const glm::mat4& matrix) {
    return matrix * 0.0F == glm::mat4(0);
}

Model postprocess_model(RawModel raw, const ImportOptions& options) {
    if (raw.materials.empty()) raw.materials.push_back({.name = "default", .double_sided = true});
    std::vector<std::vector<Mesh>> submeshes(raw.raw_meshes.size());
    parallel_each(static_cast<int>(submeshes.size()), [&](int i) {
        submeshes[i] = postprocess_mesh(std::move(raw.raw_meshes[i]), raw.materials, options);
    });

    Model model = std::move(static_cast<Model&>(raw));
    for (ModelMaterial& material : model.materials) UvSetMapping(material).apply(material);
    std::vector<int> submesh_offsets{0};
    for (std::vector<Mesh>& meshes : submeshes) {
        std::ranges::move(meshes, std::back_inserter(model.meshes));
        submesh_offsets.push_back(static_cast<int>(model.meshes.size()));
    }
    for (const MeshInstance& node : std::exchange(model.instances, {})) {
        if (!is_finite(node.model_from_mesh)) {
            throw ParseError(std::format("node '{}' has a transform that is not finite", node.name));
        }
        for (int mesh = submesh_offsets[node.mesh]; mesh < submesh_offsets[node.mesh + 1]; ++mesh) {
            model.instances.push_back({node.name, mesh, node.model_from_mesh});
            model.bounds.extend(model.meshes[mesh].bounds, node.model_from_mesh);
        }
    }
    if (model.instances.empty()) throw ParseError("has no triangles; points and lines are not supported");
    return model;
}

}  // namespace

bool is_model_file(const std::filesystem::path& file) {
    return find_reader(file) != nullptr;
}

Model import_model(const std::filesystem::path& file, const ImportOptions& options) {
    const Reader reader = find_reader(file);
    if (reader == nullptr) throw Error(file, "is not a glTF, GLB, OBJ, FBX or PLY file");
    try {
        RawModel raw = reader(read_file(file), file);
        raw.source_files.insert(raw.source_files.begin(), file);
        std::set<std::filesystem::path> seen;
        std::erase_if(raw.source_files,
                      [&](const std::filesystem::path& source) { return !seen.insert(source).second; });
        return postprocess_model(std::move(raw), options);
    } catch (const ParseError& error) {
        throw Error(file, error.what());
    }
}

Model make_single_mesh_model(Mesh mesh) {
    Model model{.instances = {{.name = mesh.name}}, .materials = {ModelMaterial{}}, .bounds = mesh.bounds};
    mesh.material = 0;
    model.meshes.push_back(std::move(mesh));
    return model;
}

}  // namespace relief

#include "geometry/import/postprocess.hpp"

#include <algorithm>
#include <format>
#include <map>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <meshoptimizer.h>

#include "base/parallel.hpp"
#include "geometry/import/uv_set_mapping.hpp"
#include "geometry/tangent_frames.hpp"

namespace relief::mesh_import {
namespace {

/// Also adds 0, which turns −0 into +0, so that equal vertices are bitwise identical.
template <typename Vector>
void check_finite(Vector& value, std::string_view attribute_name, const RawMesh& mesh) {
    if (value * 0.0F != Vector(0))
        throw ParseError(std::format("mesh '{}' has a {} that is not finite", mesh.name, attribute_name));
    value += 0.0F;
}

/// Returns zero for a zero or non-finite vector, which exporters write for faces that they cannot process.
glm::vec3 normalize_or_zero(glm::dvec3 vector) {
    const double length = glm::length(vector);
    if (!std::isfinite(length) || length == 0) return glm::vec3(0);
    return glm::vec3(vector / length) + 0.0F;
}

void sanitize_vertices(RawMesh& mesh, bool drop_normals) {
    parallel_ranges(static_cast<int>(mesh.vertices.size()), [&](int begin, int end) {
        for (Vertex& vertex : std::span(mesh.vertices).subspan(begin, end - begin)) {
            check_finite(vertex.position, "position", mesh);
            check_finite(vertex.uv, "texture coordinate", mesh);
            check_finite(vertex.second_uv, "texture coordinate", mesh);
            check_finite(vertex.color, "color", mesh);
            vertex.normal = drop_normals ? glm::vec3(0) : normalize_or_zero(vertex.normal);
            const glm::vec3 tangent = normalize_or_zero(glm::vec3(vertex.tangent));
            const bool is_usable = glm::length(glm::cross(tangent, vertex.normal)) > 1e-3F;
            vertex.tangent = is_usable ? glm::vec4(tangent, vertex.tangent.w < 0 ? -1 : 1) : glm::vec4(0);
        }
    });
}

/// Validates the indices, removes degenerate triangles, and converts the winding to counter-clockwise.
void sanitize_triangles(RawMesh& mesh, Winding winding) {
    for (const std::uint32_t index : mesh.indices) {
        if (index < mesh.vertices.size()) continue;
        throw ParseError(std::format("mesh '{}' has vertex index {} out of range (count {})", mesh.name, index,
                                     mesh.vertices.size()));
    }
    const std::array per_triangle{&mesh.triangle_materials, &mesh.smoothing_groups};
    std::size_t output_count = 0;
    for (std::size_t triangle = 0; triangle < mesh.indices.size() / 3; ++triangle) {
        if (compute_area_vector(mesh, triangle) == glm::dvec3(0)) continue;
        for (int i = 0; i < 3; ++i) mesh.indices[3 * output_count + i] = mesh.indices[3 * triangle + i];
        if (winding == Winding::clockwise)
            std::swap(mesh.indices[3 * output_count + 1], mesh.indices[3 * output_count + 2]);
        for (std::vector<int>* values : per_triangle) {
            if (!values->empty()) (*values)[output_count] = (*values)[triangle];
        }
        ++output_count;
    }
    mesh.indices.resize(3 * output_count);
}

std::vector<Mesh> split_by_material(RawMesh raw, std::span<const ModelMaterial> materials) {
    if (raw.triangle_materials.empty() || materials.size() == 1) {
        std::vector<Mesh> single_mesh(1);
        single_mesh[0] = {raw.name, std::move(raw.vertices), std::move(raw.indices)};
        single_mesh[0].material = raw.material;
        return single_mesh;
    }
    std::map<int, std::vector<std::uint32_t>> indices;
    for (std::size_t i = 0; i < raw.indices.size(); i += 3) {
        std::vector<std::uint32_t>& submesh_indices = indices[raw.triangle_materials[i / 3]];
        submesh_indices.insert(submesh_indices.end(), &raw.indices[i], &raw.indices[i] + 3);
    }
    std::vector<Mesh> submeshes;
    // For each raw vertex: the material of the last submesh that used it, and its index in that submesh.
    std::vector<std::pair<int, std::uint32_t>> vertex_remap(raw.vertices.size(), {-1, 0});
    for (auto& [material, submesh_indices] : indices) {
        Mesh& submesh =
            submeshes.emplace_back(Mesh{.name = raw.name, .indices = std::move(submesh_indices), .material = material});
        for (std::uint32_t& index : submesh.indices) {
            if (vertex_remap[index].first != material) {
                vertex_remap[index] = {material, submesh.vertices.size()};
                submesh.vertices.push_back(raw.vertices[index]);
            }
            index = vertex_remap[index].second;
        }
    }
    return submeshes;
}

}  // namespace

std::vector<Mesh> postprocess_mesh(RawMesh raw, std::span<const ModelMaterial> materials,
                                   const ImportOptions& options) {
    sanitize_vertices(raw, options.replace_normals);
    sanitize_triangles(raw, options.winding);
    if (raw.indices.empty()) return {};
    generate_normals(raw, options.crease_degrees);

    std::vector<Mesh> submeshes = split_by_material(std::move(raw), materials);
    parallel_each(static_cast<int>(submeshes.size()), [&](int i) {
        Mesh& mesh = submeshes[i];
        const ModelMaterial& material = materials[mesh.material];
        const UvSetMapping uv_mapping(material);
        uv_mapping.apply(mesh);
        generate_tangents(mesh, material.normal_map && uv_mapping.uses_second_uv(*material.normal_map));
        update_bounds(mesh);
        mesh.has_uvs = mesh.uv_min != glm::vec2(0) || mesh.uv_max != glm::vec2(0);
        if (!options.optimize) return;
        // Alpha-blended triangles keep their authored order. The FIFO optimizer, unlike meshopt_optimizeVertexCache,
        // takes linear time even if thousands of triangles share a vertex.
        if (material.alpha_mode != AlphaMode::blend) {
            meshopt_optimizeVertexCacheFifo(mesh.indices.data(), mesh.indices.data(), mesh.indices.size(),
                                            mesh.vertices.size(), 16);
        }
        meshopt_optimizeVertexFetch(mesh.vertices.data(), mesh.indices.data(), mesh.indices.size(),
                                    mesh.vertices.data(), mesh.vertices.size(), sizeof(Vertex));
    });
    return submeshes;
}

}  // namespace relief::mesh_import

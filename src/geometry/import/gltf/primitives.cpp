#include <algorithm>
#include <format>
#include <numeric>

#include <glm/matrix.hpp>

#include "geometry/import/gltf/document.hpp"

namespace relief::mesh_import {
namespace {

/// Modes 0 to 3 are points and lines.
enum Mode : std::size_t { triangles = 4, triangle_strip, triangle_fan };

std::size_t parse_primitive_mode(const Json& primitive) {
    const std::size_t mode = primitive["mode"].as_unsigned(triangles);
    if (mode > triangle_fan) primitive["mode"].fail(std::format("must be between 0 and 6, got {}", mode));
    return mode;
}

std::vector<std::uint32_t> to_triangle_list(std::vector<std::uint32_t> corners, std::size_t mode) {
    if (mode == triangles) {
        corners.resize(corners.size() / 3 * 3);
        return corners;
    }
    std::vector<std::uint32_t> indices;
    for (std::size_t i = 0; i + 2 < corners.size(); ++i) {
        const std::size_t parity = mode == triangle_strip ? i % 2 : 0;
        indices.insert(indices.end(),
                       {corners[mode == triangle_fan ? 0 : i], corners[i + 1 + parity], corners[i + 2 - parity]});
    }
    return indices;
}

class PrimitiveReader {
public:
    PrimitiveReader(GltfDocument& document, const Json& primitive)
        : document_(document),
          primitive_(primitive),
          compressed_(primitive.get_extension("KHR_draco_mesh_compression")) {}

    RawMesh read(const Pose& pose) {
        read_indices();
        select_used_vertices();
        mesh_.vertices.resize(used_vertices_.size(), initial_vertex);
        for_each("POSITION", [](Vertex& vertex, glm::vec4 value) { vertex.position = value; });
        for_each("NORMAL", [](Vertex& vertex, glm::vec4 value) { vertex.normal = value; });
        for_each("TANGENT", [](Vertex& vertex, glm::vec4 value) { vertex.tangent = value; });
        for_each("TEXCOORD_0", [](Vertex& vertex, glm::vec4 value) { vertex.uv = vertex.second_uv = value; });
        for_each("TEXCOORD_1", [](Vertex& vertex, glm::vec4 value) { vertex.second_uv = value; });
        for_each("COLOR_0", [](Vertex& vertex, glm::vec4 value) { vertex.color = value; });
        apply_morph_targets(pose.morph_weights);
        if (!pose.joints.empty()) apply_skinning(pose.joints);
        return std::move(mesh_);
    }

private:
    void read_indices() {
        if (compressed_) {
            draco_ = decode_draco(document_.read_buffer_view(compressed_["bufferView"]), compressed_);
            vertex_count_ = draco_.vertex_count;
            mesh_.indices = std::move(draco_.indices);
            return;
        }
        const Accessor positions = document_.read_accessor(primitive_["attributes"]["POSITION"]);
        if (positions.bytes == nullptr && positions.sparse.empty()) return;  // every vertex is at the origin
        vertex_count_ = positions.count;
        const Accessor corner_accessor =
            primitive_["indices"] ? document_.read_accessor(primitive_["indices"]) : positions;
        // An accessor without a buffer view is all zeros, and a non-degenerate triangle has at most one zero corner.
        // Without this check, a file of a few bytes could cause an allocation of gigabytes.
        if (corner_accessor.bytes == nullptr && corner_accessor.count > 3 * corner_accessor.sparse.size())
            primitive_.fail(std::format("has no data for most of its {} corners", corner_accessor.count));
        std::vector<std::uint32_t> corners(corner_accessor.count);
        if (primitive_["indices"]) {
            for (std::size_t i = 0; i < corner_accessor.count; ++i)
                corners[i] = to_index(corner_accessor.get_component(i));
        } else {
            std::iota(corners.begin(), corners.end(), 0);
        }
        mesh_.indices = to_triangle_list(std::move(corners), parse_primitive_mode(primitive_));
    }

    /// Many primitives may share one large vertex accessor, so each reads only the vertices that it references.
    void select_used_vertices() {
        if (mesh_.indices.empty()) return;
        if (const std::uint32_t max_index = std::ranges::max(mesh_.indices); max_index >= vertex_count_) {
            primitive_.fail(std::format("has vertex index {} out of range (count {})", max_index, vertex_count_));
        }
        if (vertex_count_ <= mesh_.indices.size()) {
            used_vertices_.resize(vertex_count_);
            std::iota(used_vertices_.begin(), used_vertices_.end(), 0);
            return;
        }
        used_vertices_ = mesh_.indices;
        std::ranges::sort(used_vertices_);
        used_vertices_.erase(std::ranges::unique(used_vertices_).begin(), used_vertices_.end());
        for (std::uint32_t& index : mesh_.indices)
            index = std::ranges::lower_bound(used_vertices_, index) - used_vertices_.begin();
    }

    Accessor read_vertex_accessor(const Json& index) {
        Accessor values = document_.read_accessor(index);
        if (values.count < vertex_count_)
            index.fail(std::format("has {} elements; expected at least {}", values.count, vertex_count_));
        return values;
    }

    /// decode_draco() converts every attribute to vec4.
    Accessor read_attribute(std::string_view name) {
        const Json id = compressed_["attributes"][name];
        if (!id) return read_vertex_accessor(primitive_["attributes"][name]);
        const auto found = draco_.attributes.find(id.as_unsigned());
        if (found == draco_.attributes.end()) id.fail("is not in the compressed data");
        return {.count = vertex_count_,
                .component_count = 4,
                .bytes = reinterpret_cast<const char*>(found->second.data()),
                .stride = sizeof(glm::vec4)};
    }

    void for_each(const Accessor& values, const auto& assign) {
        for (std::size_t i = 0; i < used_vertices_.size(); ++i)
            assign(mesh_.vertices[i], values.get_vec4(used_vertices_[i], {0, 0, 0, 1}));
    }

    void for_each(const char* name, const auto& assign) {
        if (primitive_["attributes"][name]) for_each(read_attribute(name), assign);
    }

    void apply_morph_targets(const Json& weights) {
        const Json targets = primitive_["targets"];
        for (std::size_t i = 0; i < std::min(weights.size(), targets.size()); ++i) {
            const float weight = weights.get_element(i).as_float(0);
            const auto add_displacement = [&](const char* name, glm::vec3 Vertex::* member) {
                const Json index = targets.get_element(i)[name];
                if (weight == 0 || !index || !primitive_["attributes"][name]) return;
                for_each(read_vertex_accessor(index),
                         [&](Vertex& vertex, glm::vec3 displacement) { vertex.*member += weight * displacement; });
            };
            add_displacement("POSITION", &Vertex::position);
            add_displacement("NORMAL", &Vertex::normal);
        }
    }

    void apply_skinning(std::span<const glm::mat4> joints) {
        std::vector<std::pair<Accessor, Accessor>> sets;
        while (primitive_["attributes"][std::format("JOINTS_{}", sets.size())]) {
            sets.emplace_back(read_attribute(std::format("JOINTS_{}", sets.size())),
                              read_attribute(std::format("WEIGHTS_{}", sets.size())));
        }
        for (std::size_t i = 0; i < used_vertices_.size(); ++i) {
            glm::mat4 skin_matrix(0);
            for (const auto& [indices, weights] : sets) {
                const glm::vec4 index = indices.get_vec4(used_vertices_[i]);
                const glm::vec4 weight = weights.get_vec4(used_vertices_[i]);
                for (int k = 0; k < 4; ++k) {
                    if (weight[k] == 0) continue;
                    if (to_index(index[k]) >= joints.size())
                        primitive_.fail(
                            std::format("has joint index {} out of range (count {})", index[k], joints.size()));
                    skin_matrix += weight[k] * joints[to_index(index[k])];
                }
            }
            if (skin_matrix[3][3] == 0) continue;
            skin_matrix /= skin_matrix[3][3];
            Vertex& vertex = mesh_.vertices[i];
            vertex.position = skin_matrix * glm::vec4(vertex.position, 1);
            vertex.normal = vertex.normal * glm::inverse(glm::mat3(skin_matrix));
            vertex.tangent = {glm::mat3(skin_matrix) * glm::vec3(vertex.tangent), vertex.tangent.w};
        }
    }

    GltfDocument& document_;
    const Json& primitive_;
    Json compressed_;
    DracoPrimitive draco_;
    std::size_t vertex_count_ = 0;
    std::vector<std::uint32_t> used_vertices_;  // the accessor index of each vertex of mesh_
    RawMesh mesh_{.crease_degrees = 0};
};

}  // namespace

std::size_t count_triangles(const GltfDocument& document, const Json& primitive) {
    const std::size_t mode = parse_primitive_mode(primitive);
    const Json positions = primitive["attributes"]["POSITION"];
    if (mode < triangles || !positions) return 0;
    const Json corners = primitive["indices"] ? primitive["indices"] : positions;
    const std::size_t count = corners.dereference_in(document["accessors"])["count"].as_unsigned();
    return mode == triangles ? count / 3 : std::max<std::size_t>(count, 2) - 2;
}

RawMesh read_primitive(GltfDocument& document, const Json& primitive, const Pose& pose) {
    return PrimitiveReader(document, primitive).read(pose);
}

}  // namespace relief::mesh_import

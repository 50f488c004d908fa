#include "city/build/meshes.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include <glm/glm.hpp>
#include <meshoptimizer.h>

#include "city/build/facades.hpp"

namespace relief::city {
namespace {

glm::vec3 get_leaf_extent(const Layout& layout) {
    return {layout.leaf_size, layout.bounds.max.y - layout.bounds.min.y, layout.leaf_size};
}

template <typename Integer>
std::array<Integer, 3> round_components(glm::vec3 value) {
    return {static_cast<Integer>(std::lround(value.x)), static_cast<Integer>(std::lround(value.y)),
            static_cast<Integer>(std::lround(value.z))};
}

template <typename Integer>
std::array<Integer, 3> quantize_position(glm::vec3 position, const Layout& layout) {
    position.y -= layout.bounds.min.y;
    return round_components<Integer>(glm::clamp(position / get_leaf_extent(layout), 0.0F, 1.0F) * 65535.0F);
}

std::array<std::uint8_t, 3> quantize_color(glm::vec3 linear) {
    return round_components<std::uint8_t>(glm::sqrt(glm::clamp(linear, 0.0F, 1.0F)) * 255.0F);
}

/// Removes unreferenced vertices and sorts the rest by first use.
template <typename Vertex>
void compact_vertices(std::vector<Vertex>& vertices, std::vector<std::uint32_t>& indices) {
    if (indices.empty()) return vertices.clear();
    vertices.resize(meshopt_optimizeVertexFetch(vertices.data(), indices.data(), indices.size(), vertices.data(),
                                                vertices.size(), sizeof(Vertex)));
}

/// Area-weighted color sums, with the total area in w.
struct ColorSums {
    glm::vec4 roof{0};
    glm::vec4 wall{0};
};

ColorSums compute_color_sums(const GeometrySource& source, const Triangle& triangle) {
    const glm::vec3 area = triangle.get_area_vector();
    const auto& [a, b, c] = triangle.vertices;
    const float filter_width = std::max(glm::distance(a.uv, b.uv), glm::distance(a.uv, c.uv)) / 3;
    glm::vec4 sum(0);
    for (const glm::vec2 weights : {glm::vec2(1, 1), glm::vec2(4, 1), glm::vec2(1, 4), glm::vec2(2, 2)}) {
        sum += glm::vec4(
            source.sample_color(triangle.material, triangle.interpolate(weights.x / 6, weights.y / 6), filter_width),
            1);
    }
    ColorSums sums;
    (std::abs(area.y) < glm::length(area) / 2 ? sums.wall : sums.roof) = sum * std::max(glm::length(area), 1e-12F);
    return sums;
}

}  // namespace

NodeData build_detail_mesh(std::span<const Triangle> triangles, const Layout& layout) {
    std::map<std::uint32_t, std::vector<DetailVertex>> vertices_by_texture_set;
    for (const Triangle& triangle : triangles) {
        for (const TriangleVertex& vertex : triangle.vertices) {
            const auto [r, g, b] = quantize_color(vertex.tint);
            const auto [x, y, z] = round_components<std::int8_t>(vertex.normal * 127.0F);
            vertices_by_texture_set[triangle.material.texture_set].push_back(
                {quantize_position<std::uint16_t>(vertex.position, layout),
                 triangle.material.layer,
                 triangle.material.has_stories,
                 {vertex.uv.x, vertex.uv.y},
                 {r, g, b, 0},
                 {x, y, z, 0}});
        }
    }
    NodeData data;
    std::vector<DetailVertex> unindexed_vertices;
    for (const auto& [set, set_vertices] : vertices_by_texture_set) {
        data.parts.push_back({set, static_cast<std::uint32_t>(unindexed_vertices.size()),
                              static_cast<std::uint32_t>(set_vertices.size())});
        unindexed_vertices.insert(unindexed_vertices.end(), set_vertices.begin(), set_vertices.end());
    }
    if (unindexed_vertices.empty()) return data;
    data.indices.resize(unindexed_vertices.size());
    data.detail.resize(meshopt_generateVertexRemap(data.indices.data(), nullptr, unindexed_vertices.size(),
                                                   unindexed_vertices.data(), unindexed_vertices.size(),
                                                   sizeof(DetailVertex)));
    for (std::size_t i = 0; i < unindexed_vertices.size(); ++i) data.detail[data.indices[i]] = unindexed_vertices[i];
    for (const Part& part : data.parts) {
        meshopt_optimizeVertexCache(&data.indices[part.first_index], &data.indices[part.first_index], part.index_count,
                                    data.detail.size());
    }
    compact_vertices(data.detail, data.indices);
    return data;
}

PlainMesh::PlainMesh(const GeometrySource& source, std::span<const Triangle> triangles, const Layout& layout) {
    for (const Triangle& triangle : triangles) {
        for (const TriangleVertex& vertex : triangle.vertices) {
            vertices_.push_back({quantize_position<std::uint32_t>(vertex.position, layout), triangle.object_id});
        }
    }
    indices_.resize(vertices_.size());
    std::iota(indices_.begin(), indices_.end(), 0);
    std::vector<std::uint32_t> remap;
    std::vector<WeldVertex> welded(generate_weld_remap(remap));
    indices_ = std::move(remap);
    std::vector<ColorSums> sums(welded.size());
    std::map<std::uint32_t, ColorSums> object_sums;
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        const ColorSums colors = compute_color_sums(source, triangles[i]);
        for (ColorSums* sum : {&sums[indices_[3 * i]], &sums[indices_[3 * i + 1]], &sums[indices_[3 * i + 2]],
                               &object_sums[triangles[i].object_id]}) {
            sum->roof += colors.roof;
            sum->wall += colors.wall;
        }
    }
    for (std::size_t i = 0; i < vertices_.size(); ++i) welded[indices_[i]] = vertices_[i];
    for (std::size_t i = 0; i < welded.size(); ++i) {
        // Simplification can move any vertex onto a roof or a wall, so every vertex needs both colors.
        const ColorSums& object = object_sums[welded[i].object_id];
        const auto get_mean_color = [&](glm::vec4 vertex_sum, glm::vec4 object_sum) {
            const glm::vec4 sum = vertex_sum.w > 0   ? vertex_sum
                                  : object_sum.w > 0 ? object_sum
                                                     : object.roof + object.wall;
            return quantize_color(sum / sum.w);
        };
        welded[i].roof_color = get_mean_color(sums[i].roof, object.roof);
        welded[i].wall_color = get_mean_color(sums[i].wall, object.wall);
    }
    vertices_ = std::move(welded);
}

std::size_t PlainMesh::generate_weld_remap(std::vector<std::uint32_t>& remap) const {
    remap.resize(vertices_.size());
    if (vertices_.empty()) return 0;
    const meshopt_Stream keys{vertices_.data(), offsetof(WeldVertex, roof_color), sizeof(WeldVertex)};
    return meshopt_generateVertexRemapMulti(remap.data(), indices_.data(), indices_.size(), vertices_.size(), &keys, 1);
}

PlainMesh PlainMesh::merge(const std::array<const PlainMesh*, 4>& children, std::uint32_t level) {
    PlainMesh merged;
    for (std::uint32_t i = 0; i < 4; ++i) {
        if (children.at(i) == nullptr) continue;
        for (const std::uint32_t index : children.at(i)->indices_)
            merged.indices_.push_back(index + merged.vertices_.size());
        for (WeldVertex vertex : children.at(i)->vertices_) {
            vertex.position[0] += i % 2 * (65535U << level);
            vertex.position[2] += i / 2 * (65535U << level);
            merged.vertices_.push_back(vertex);
        }
    }
    std::vector<std::uint32_t> remap;
    std::vector<WeldVertex> welded(merged.generate_weld_remap(remap));
    for (std::size_t i = 0; i < remap.size(); ++i) welded[remap[i]] = merged.vertices_[i];
    for (std::uint32_t& index : merged.indices_) index = remap[index];
    merged.vertices_ = std::move(welded);
    return merged;
}

void PlainMesh::simplify(float error, const Layout& layout) {
    if (indices_.empty()) return;
    // meshoptimizer locks a vertex that three objects share, as in row houses, so each building is offset slightly.
    // A model's objects form one surface, which must not crack at material seams or at the node's border.
    const bool is_model = layout.has_ground == 0;
    std::vector<glm::vec3> positions;
    positions.reserve(vertices_.size());
    for (const auto& [position, object, roof, wall] : vertices_) {
        positions.push_back(glm::vec3(position[0], position[1], position[2]) / 65535.0F * get_leaf_extent(layout));
        if (!is_model)
            positions.back() += error / 64 * glm::vec3(hash_to_float(object, 0), 0, hash_to_float(object, 1));
    }
    const float scale = meshopt_simplifyScale(&positions[0].x, positions.size(), sizeof positions[0]);
    if (!(scale > 0)) return;
    std::vector<std::uint32_t> simplified_indices(indices_.size());
    simplified_indices.resize(meshopt_simplify(simplified_indices.data(), indices_.data(), indices_.size(),
                                               &positions[0].x, positions.size(), sizeof positions[0], 0, error / scale,
                                               is_model ? meshopt_SimplifyLockBorder : 0, nullptr));
    indices_ = std::move(simplified_indices);
    meshopt_optimizeVertexCache(indices_.data(), indices_.data(), indices_.size(), vertices_.size());
    compact_vertices(vertices_, indices_);
}

NodeData PlainMesh::to_node_data(std::uint32_t level) const {
    const auto requantize = [&](std::uint32_t coordinate) {
        return static_cast<std::uint16_t>((coordinate + (1U << level) / 2) >> level);
    };
    NodeData node_data{.indices = indices_};
    for (const auto& [position, object, roof, wall] : vertices_) {
        node_data.plain.push_back(
            {{requantize(position[0]), static_cast<std::uint16_t>(position[1]), requantize(position[2])}, roof, wall});
    }
    return node_data;
}

}  // namespace relief::city

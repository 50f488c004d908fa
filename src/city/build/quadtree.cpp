#include "city/build/quadtree.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include <glm/glm.hpp>

#include "base/parallel.hpp"
#include "city/build/meshes.hpp"
#include "city/build/prisms.hpp"
#include "city/format/shared.hpp"

namespace relief::city {
namespace {

/// Subtrees up to this level are built in parallel and kept in memory. Higher ones are built and written serially.
constexpr std::uint32_t max_parallel_level = 4;

struct PendingNode {
    Node node;
    std::array<CompressedChunk, 3> representations;
    std::vector<std::uint32_t> texture_sets;
};

/// The data of a node that is needed to build its parent.
struct Subtree {
    Node node;
    PrismGrid prisms;
    GroundMap ground;
    PlainMesh plain;
    /// Geometry that prisms cannot represent, keyed by the first level whose prism width is at least the gap's height.
    std::map<std::uint32_t, PlainMesh> overhangs;
    std::vector<PendingNode> pending_nodes;
};

/// Estimates the error, in meters, of replacing textures with vertex colors.
float estimate_texture_error(const GeometrySource& source, std::span<const Triangle> triangles) {
    double area = 1e-30;
    double sum = 0;
    for (const Triangle& triangle : triangles) {
        const double triangle_area = glm::length(triangle.get_area_vector());
        area += triangle_area;
        if (!source.color_samplers[triangle.material.texture_set].is_constant_color())
            sum += triangle_area * std::sqrt(triangle_area);
    }
    return static_cast<float>(sum / area / 2);
}

class QuadtreeBuilder {
public:
    QuadtreeBuilder(const GeometrySource& source, CityWriter& writer, const Progress& progress)
        : source_(source),
          writer_(writer),
          progress_(progress),
          margin_(source.has_ground ? CITY_GROUND_MAX_DISTANCE : 0) {}

    TableOfContents build() {
        for (const CompressedChunk& set : source_.texture_sets) table_.texture_sets.push_back(writer_.write_chunk(set));
        Layout& layout = table_.layout;
        layout = {.leaf_size = source_.leaf_size, .has_ground = source_.has_ground ? 1U : 0U};
        for (const Aabb& primitive : source_.primitive_bounds) {
            layout.bounds.extend(primitive.min);
            layout.bounds.extend(primitive.max);
        }
        layout.bounds.max.y = pad_max_y(layout.bounds.min.y, layout.bounds.max.y);
        layout.origin = glm::vec2(layout.bounds.min.x, layout.bounds.min.z) - margin_;
        // Snaps the origin to whole meters, so that every node's origin is exact in a float.
        if (source_.has_ground) layout.origin = glm::floor(layout.origin);
        const glm::vec2 size = glm::vec2(layout.bounds.max.x, layout.bounds.max.z) + margin_ - layout.origin;
        Node root;
        while (layout.get_node_size(root.level) < std::max(size.x, size.y)) ++root.level;

        std::vector<int> primitives(source_.primitive_bounds.size());
        std::iota(primitives.begin(), primitives.end(), 0);
        std::optional<Subtree> tree = build_subtree(root, primitives);
        write_pending_nodes(*tree);
        return std::move(table_);
    }

private:
    /// Returns `max_y`, raised if necessary so that the range from `min_y` is not degenerate.
    [[nodiscard]] float pad_max_y(float min_y, float max_y) const {
        return std::max(max_y, min_y + source_.leaf_size / 4096 + std::abs(min_y) * 1e-6F);
    }

    [[nodiscard]] float get_prism_width(std::uint32_t level) const {
        return table_.layout.get_node_size(level) / block_map_size;
    }

    std::optional<Subtree> build_subtree(const Node& node, const std::vector<int>& candidates) {
        const Aabb box = table_.layout.get_node_bounds(node);
        std::vector<int> primitives;
        std::ranges::copy_if(candidates, std::back_inserter(primitives), [&](int index) {
            const Aabb& primitive = source_.primitive_bounds[index];
            return std::min(primitive.max.x - box.min.x, primitive.max.z - box.min.z) >= -margin_ &&
                   std::max(primitive.min.x - box.max.x, primitive.min.z - box.max.z) <= margin_;
        });
        if (primitives.empty()) return std::nullopt;
        if (node.level == 0) return build_leaf(node, primitives);

        std::array<std::optional<Subtree>, 4> children;
        const auto build_child = [&](std::uint32_t i) {
            children.at(i) = build_subtree({node.level - 1, 2 * node.x + i % 2, 2 * node.z + i / 2}, primitives);
        };
        if (node.level <= max_parallel_level) parallel_each(4, build_child);
        for (std::uint32_t i = 0; i < 4 && node.level > max_parallel_level; ++i) {
            build_child(i);
            if (children.at(i)) write_pending_nodes(*children.at(i));
        }
        return build_parent(node, children);
    }

    Subtree build_leaf(const Node& cell, const std::vector<int>& primitives) {
        const Layout& layout = table_.layout;
        const glm::vec3 leaf_origin = layout.get_node_bounds(cell).min;
        std::vector<Triangle> nearby_triangles;
        for (const int primitive : primitives) source_.add_triangles(primitive, nearby_triangles);
        std::vector<Triangle> triangles;
        for (Triangle& triangle : nearby_triangles) {
            for (TriangleVertex& vertex : triangle.vertices) vertex.position -= leaf_origin;
            clip_to_tile(triangle, layout.leaf_size, triangles);
        }
        Aabb bounds;
        if (source_.has_ground || triangles.empty()) bounds.extend({0, layout.bounds.min.y, 0});
        for (const Triangle& triangle : triangles) {
            for (const TriangleVertex& vertex : triangle.vertices) bounds.extend(vertex.position);
        }

        Subtree leaf{.node = cell, .plain = PlainMesh(source_, triangles, layout)};
        leaf.node.min_y = bounds.min.y;
        leaf.node.max_y = pad_max_y(bounds.min.y, bounds.max.y);
        // Facade textures repeat within a prism's width, so dropping them adds no error. A model's textures may not.
        leaf.node.plain_error = source_.has_ground ? 0 : estimate_texture_error(source_, triangles);
        if (source_.has_ground) leaf.ground = compute_ground_map(nearby_triangles, layout.leaf_size);
        auto [prisms, gap_heights] =
            rasterize_prisms(source_, triangles, leaf.ground, layout.leaf_size, leaf.node.min_y);
        leaf.prisms = std::move(prisms);
        std::map<std::uint32_t, std::vector<Triangle>> overhangs;
        for (std::size_t i = 0; i < triangles.size(); ++i) {
            std::uint32_t level = 0;
            while (level <= max_tree_depth && gap_heights[i] > get_prism_width(level)) ++level;
            if (level > 0) overhangs[level].push_back(triangles[i]);
        }
        for (const auto& [level, overhang_triangles] : overhangs)
            leaf.overhangs[level] = PlainMesh(source_, overhang_triangles, layout);

        finalize_node(leaf);
        NodeData detail = build_detail_mesh(triangles, layout);
        detail.ground_map = leaf.ground;
        leaf.pending_nodes.back().representations[std::to_underlying(LodRepresentation::detail)] = pack_chunk(detail);
        for (const Part& part : detail.parts) leaf.pending_nodes.back().texture_sets.push_back(part.texture_set);
        processed_count_ += primitives.size();
        progress_.update("Building blocks", std::min(static_cast<float>(processed_count_) /
                                                         static_cast<float>(source_.primitive_bounds.size()) / 1.7F,
                                                     1.0F));
        return leaf;
    }

    Subtree build_parent(const Node& cell, std::array<std::optional<Subtree>, 4>& children) const {
        progress_.throw_if_cancelled();
        const auto gather_children = [&]<typename Member>(Member Subtree::* member) {
            std::array<const Member*, 4> members{};
            for (int i = 0; i < 4; ++i) members.at(i) = children.at(i) ? &(*children.at(i).*member) : nullptr;
            return members;
        };
        Subtree parent{
            .node = cell,
            .prisms = merge_prisms(gather_children(&Subtree::prisms), source_.has_ground),
            .ground = source_.has_ground ? merge_ground_maps(gather_children(&Subtree::ground)) : GroundMap(),
            .plain = PlainMesh::merge(gather_children(&Subtree::plain), cell.level - 1)};
        parent.node.min_y = table_.layout.bounds.max.y;
        parent.node.max_y = table_.layout.bounds.min.y;
        std::map<std::uint32_t, std::array<const PlainMesh*, 4>> overhangs;
        for (int i = 0; i < 4; ++i) {
            std::optional<Subtree>& child = children.at(i);
            if (!child) continue;
            parent.node.min_y = std::min(parent.node.min_y, child->node.min_y);
            parent.node.max_y = std::max(parent.node.max_y, child->node.max_y);
            parent.node.plain_error = std::max(parent.node.plain_error, child->node.plain_error);
            std::ranges::move(child->pending_nodes, std::back_inserter(parent.pending_nodes));
            for (const auto& [level, mesh] : child->overhangs) {
                if (level > cell.level) overhangs[level].at(i) = &mesh;
            }
        }
        parent.node.max_y = pad_max_y(parent.node.min_y, parent.node.max_y);
        for (const auto& [level, meshes] : overhangs)
            parent.overhangs[level] = PlainMesh::merge(meshes, cell.level - 1);
        finalize_node(parent);
        return parent;
    }

    /// Simplifies a node's meshes and packs its far representations. The errors of all levels sum to half a prism
    /// width.
    void finalize_node(Subtree& tree) const {
        Node& node = tree.node;
        const float width = get_prism_width(node.level);
        node.plain_error = std::max(node.plain_error, width / 2);
        tree.plain.simplify(width / 4, table_.layout);
        NodeData plain = tree.plain.to_node_data(node.level);
        plain.ground_map = tree.ground;

        NodeData blocks{.block_map = pack_block_map(tree.prisms, width, node.min_y, node.max_y)};
        for (auto& [level, mesh] : tree.overhangs) {
            mesh.simplify(width / 4, table_.layout);
            const NodeData part = mesh.to_node_data(node.level);
            for (const std::uint32_t index : part.indices) blocks.indices.push_back(index + blocks.plain.size());
            blocks.plain.insert(blocks.plain.end(), part.plain.begin(), part.plain.end());
        }
        tree.pending_nodes.push_back({node, {pack_chunk(blocks), pack_chunk(plain)}});
    }

    void write_pending_nodes(Subtree& tree) {
        for (auto& [node, representations, texture_sets] : tree.pending_nodes) {
            for (int representation = 0; representation < 3; ++representation)
                node.chunks.at(representation) = writer_.write_chunk(representations.at(representation));
            node.first_texture_set = table_.node_sets.size();
            node.texture_set_count = texture_sets.size();
            table_.node_sets.insert(table_.node_sets.end(), texture_sets.begin(), texture_sets.end());
            table_.nodes.push_back(node);
        }
        tree.pending_nodes.clear();
    }

    const GeometrySource& source_;
    CityWriter& writer_;
    const Progress& progress_;
    float margin_;  ///< meters within which a primitive affects the ground map
    TableOfContents table_;
    std::atomic<std::size_t> processed_count_ =
        0;  ///< primitives, counted once per overlapped leaf: about 1.7 times each
};

}  // namespace

TableOfContents write_quadtree(const GeometrySource& source, CityWriter& writer, const Progress& progress) {
    return QuadtreeBuilder(source, writer, progress).build();
}

}  // namespace relief::city

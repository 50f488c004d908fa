// The city.blocks format: a quadtree's table of contents, and its nodes and textures as independently readable chunks.
// docs/cities.md specifies the layout. The reader is safe on untrusted input.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "geometry/mesh.hpp"

namespace relief::city {

inline constexpr std::uint32_t format_version = 1;
inline constexpr int max_tree_depth = 12;
inline constexpr int max_texture_size = 4096;
inline constexpr int max_texture_layers = 32;
inline constexpr std::uint32_t max_chunk_bytes = 1U << 30;

/// 16-bit UNORM: x and z are relative to the node's tile, y to the city's height range.
using QuantizedPosition = std::array<std::uint16_t, 3>;

/// Colors are the square roots of linear values. The shader selects one by the triangle's slope, so roofs and walls can
/// share vertices.
struct PlainVertex {
    QuantizedPosition position;
    std::array<std::uint8_t, 3> roof_color;
    std::array<std::uint8_t, 3> wall_color;
};

struct DetailVertex {
    QuantizedPosition position;
    std::uint8_t layer;
    std::uint8_t has_stories;
    std::array<float, 2> uv;
    std::array<std::uint8_t, 4> tint;
    std::array<std::int8_t, 4> normal;
};

/// An index range that is drawn with one texture set.
struct Part {
    std::uint32_t texture_set = 0;
    std::uint32_t first_index = 0;
    std::uint32_t index_count = 0;
};

/// The representations in which a node can be drawn.
enum class LodRepresentation {
    blocks,  ///< a block map, plus a plain mesh of the overhangs that it cannot represent
    plain,   ///< a simplified mesh with vertex colors, and a ground map
    detail,  ///< the full-resolution textured mesh, and a ground map; leaves only
};

/// One representation of one node. shaders/city/shared.h defines the encoding of `block_map` and `ground_map`.
struct NodeData {
    std::vector<std::uint32_t> block_map;
    std::vector<std::uint8_t> ground_map;
    std::vector<PlainVertex> plain;
    std::vector<DetailVertex> detail;
    std::vector<std::uint32_t> indices;
    std::vector<Part> parts;

    [[nodiscard]] bool has_short_indices() const { return plain.size() + detail.size() <= 65535; }
    [[nodiscard]] std::size_t get_gpu_bytes() const;
};

/// An array texture with a full mip chain. Texels are ordered by mip level, then by layer.
struct TextureSet {
    std::array<std::uint32_t, 3> size{};  ///< width, height, layers
    std::vector<std::uint32_t> colors;    ///< sRGB, with gloss in alpha
    std::vector<std::uint32_t> cones;     ///< height and √(cone ratio), 16 bits each; may be empty
    std::vector<float> depths;            ///< relief depth of each layer; empty if `cones` is

    /// Returns the texel offset of each mip level, followed by the total texel count.
    [[nodiscard]] std::vector<std::size_t> get_level_offsets() const;
    [[nodiscard]] std::size_t get_gpu_bytes() const { return 4 * (colors.size() + cones.size()); }
};

struct ChunkLocation {
    std::uint64_t offset = 0;
    std::uint32_t file_bytes = 0;  ///< 0 if the node has no such chunk
    std::uint32_t gpu_bytes = 0;
};

struct Node {
    std::uint32_t level = 0;  ///< leaves are 0
    std::uint32_t x = 0;      ///< in tiles of this level's size, from Layout::origin
    std::uint32_t z = 0;
    float min_y = 0;
    float max_y = 0;
    float plain_error = 0;                ///< in meters; a block map's error is half the prism width
    std::uint32_t first_texture_set = 0;  ///< range in TableOfContents::node_sets of the detail mesh's texture sets
    std::uint32_t texture_set_count = 0;
    std::array<ChunkLocation, 3> chunks;

    [[nodiscard]] const ChunkLocation& get_chunk(LodRepresentation representation) const {
        return chunks.at(std::to_underlying(representation));
    }
};

struct Layout {
    glm::vec2 origin{0};  ///< minimum x and z of the root tile
    float leaf_size = 0;
    Aabb bounds;  ///< of the buildings
    /// Nonzero if built from footprints: there is a ground plane at y = 0, and texture set 1 is the full-resolution
    /// version of set 0, with cone maps.
    std::uint32_t has_ground = 0;

    [[nodiscard]] float get_node_size(std::uint32_t level) const { return leaf_size * static_cast<float>(1U << level); }
    [[nodiscard]] Aabb get_node_bounds(const Node& node) const;
};

inline constexpr std::uint32_t relief_texture_set = 1;

struct TableOfContents {
    Layout layout;
    std::vector<Node> nodes;  ///< in post-order: children precede their parent, and the root is last
    std::vector<ChunkLocation> texture_sets;
    std::vector<std::uint32_t> node_sets;
    std::string attribution;
};

/// A compressed chunk that has not been assigned a file offset.
struct CompressedChunk {
    std::string bytes;
    std::size_t gpu_bytes = 0;
};

CompressedChunk pack_chunk(const NodeData& data);
CompressedChunk pack_chunk(const TextureSet& set);

class CityWriter {
public:
    /// `display_path` is used only in error messages.
    CityWriter(const std::filesystem::path& file, std::filesystem::path display_path);
    ChunkLocation write_chunk(const CompressedChunk& packed);
    void finish(const TableOfContents& table);

private:
    void write(std::string_view bytes);

    std::filesystem::path display_path_;
    std::ofstream file_;
    std::uint64_t offset_ = 0;
};

/// Thread safe. Every read throws an Error that names the file if the data is corrupt.
class CityFile {
public:
    explicit CityFile(const std::filesystem::path& path);

    [[nodiscard]] const TableOfContents& get_table() const { return table_; }
    [[nodiscard]] const Layout& get_layout() const { return table_.layout; }
    [[nodiscard]] const Node& get_node(int index) const { return table_.nodes[index]; }
    [[nodiscard]] int get_root_index() const { return static_cast<int>(table_.nodes.size()) - 1; }
    /// Child node indices, indexed by x + 2 z; −1 for an empty quadrant.
    [[nodiscard]] const std::array<int, 4>& get_children(int index) const { return children_[index]; }
    /// Total byte size of the plain meshes of the node's leaves, divided by the byte size of one block map.
    [[nodiscard]] float get_density(int index) const { return densities_[index]; }
    [[nodiscard]] std::span<const std::uint32_t> get_texture_sets(int index) const;

    [[nodiscard]] NodeData read_node(int index, LodRepresentation representation) const;
    [[nodiscard]] TextureSet read_texture_set(int index) const;

private:
    void check_integrity(bool is_valid) const;
    [[nodiscard]] std::string read_bytes(std::uint64_t offset, std::size_t count) const;
    template <typename Value>
    [[nodiscard]] Value read_chunk(const ChunkLocation& chunk) const;
    void validate_layout() const;
    void link_nodes();

    std::filesystem::path path_;
    mutable std::mutex mutex_;
    mutable std::ifstream file_;
    std::uint64_t size_ = 0;
    TableOfContents table_;
    std::vector<std::array<int, 4>> children_;
    std::vector<float> densities_;
};

}  // namespace relief::city

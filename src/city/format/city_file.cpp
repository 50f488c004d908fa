#include "city/format/city_file.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <format>
#include <map>
#include <memory>

#include <zstd.h>

#include "base/files.hpp"
#include "city/format/shared.hpp"
#include "relief/error.hpp"

namespace relief::city {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(PlainVertex) == 12 && sizeof(DetailVertex) == 24 && sizeof(Node) == 80 && sizeof(Layout) == 40);

constexpr std::string_view magic = "RELIEFCT";
constexpr std::size_t header_bytes = magic.size() + sizeof format_version;
constexpr std::size_t footer_bytes = sizeof(ChunkLocation) + magic.size();

// Visits a chunk's members in file order. A list is stored as a 32-bit element count, then the elements.
template <typename Value>
void for_each_member(Value& value, const auto& visit) {
    const auto visit_all = [&](auto&... members) { (visit(members), ...); };
    if constexpr (std::is_same_v<const Value, const NodeData>) {
        visit_all(value.block_map, value.ground_map, value.plain, value.detail, value.indices, value.parts);
    } else if constexpr (std::is_same_v<const Value, const TextureSet>) {
        visit_all(value.size, value.colors, value.cones, value.depths);
    } else {
        visit_all(value.layout, value.nodes, value.texture_sets, value.node_sets, value.attribution);
    }
}

template <typename T>
std::string_view view_bytes(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <typename Value>
std::string serialize_and_compress(const Value& value) {
    std::string raw;
    for_each_member(value, [&]<typename Member>(const Member& member) {
        if constexpr (std::is_trivially_copyable_v<Member>) {
            raw += view_bytes(member);
        } else {
            raw += view_bytes(static_cast<std::uint32_t>(member.size()));
            raw.append(reinterpret_cast<const char*>(member.data()), std::span(member).size_bytes());
        }
    });
    if (raw.size() > max_chunk_bytes) {
        throw Error(
            std::format("city chunk size of {} bytes exceeds the maximum of 1 GiB; simplify the input", raw.size()));
    }
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> zstd(ZSTD_createCCtx(), ZSTD_freeCCtx);
    ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
    std::string packed(ZSTD_compressBound(raw.size()), '\0');
    const std::size_t size = ZSTD_compress2(zstd.get(), packed.data(), packed.size(), raw.data(), raw.size());
    if (ZSTD_isError(size) != 0)
        throw Error(std::format("ZSTD_compress2 failed on a city chunk: {}", ZSTD_getErrorName(size)));
    return packed.substr(0, size);
}

bool is_in_valid_range(float number) {
    return std::abs(number) < 1e9F;
}

}  // namespace

std::size_t NodeData::get_gpu_bytes() const {
    return std::span(block_map).size_bytes() + ground_map.size() + std::span(plain).size_bytes() +
           std::span(detail).size_bytes() + indices.size() * (has_short_indices() ? 2 : 4);
}

std::vector<std::size_t> TextureSet::get_level_offsets() const {
    std::vector<std::size_t> offsets{0};
    for (std::uint32_t level = 0; std::max(size[0], size[1]) >> level != 0; ++level) {
        offsets.push_back(offsets.back() +
                          std::size_t{size[2]} * std::max(size[0] >> level, 1U) * std::max(size[1] >> level, 1U));
    }
    return offsets;
}

Aabb Layout::get_node_bounds(const Node& node) const {
    const float width = get_node_size(node.level);
    const glm::vec2 start = origin + glm::vec2(node.x, node.z) * width;
    return {{start.x, node.min_y, start.y}, {start.x + width, node.max_y, start.y + width}};
}

CompressedChunk pack_chunk(const NodeData& data) {
    return {serialize_and_compress(data), data.get_gpu_bytes()};
}

CompressedChunk pack_chunk(const TextureSet& set) {
    return {serialize_and_compress(set), set.get_gpu_bytes()};
}

CityWriter::CityWriter(const std::filesystem::path& file, std::filesystem::path display_path)
    : display_path_(std::move(display_path)), file_(file, std::ios::binary) {
    write(magic);
    write(view_bytes(format_version));
}

void CityWriter::write(std::string_view bytes) {
    file_.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush();
    if (!file_) throw Error(display_path_, "cannot write: " + get_errno_message());
    offset_ += bytes.size();
}

ChunkLocation CityWriter::write_chunk(const CompressedChunk& packed) {
    const ChunkLocation chunk{offset_, static_cast<std::uint32_t>(packed.bytes.size()),
                              static_cast<std::uint32_t>(packed.gpu_bytes)};
    write(packed.bytes);
    return chunk;
}

void CityWriter::finish(const TableOfContents& table) {
    write(view_bytes(write_chunk({serialize_and_compress(table)})));
    write(magic);
    file_.close();
    if (!file_) throw Error(display_path_, "cannot write: " + get_errno_message());
}

CityFile::CityFile(const std::filesystem::path& path) : path_(path), file_(path, std::ios::binary) {
    std::error_code error_code;
    size_ = file_size(path, error_code);
    if (!error_code && !file_) error_code.assign(errno, std::generic_category());
    if (error_code) throw Error(path, "cannot read: " + error_code.message());
    if (size_ < header_bytes || read_bytes(0, magic.size()) != magic) {
        throw Error(path, "not a city file (no RELIEFCT signature); build one with `relief city`");
    }
    std::uint32_t version = 0;
    std::memcpy(&version, read_bytes(magic.size(), sizeof version).data(), sizeof version);
    if (version > format_version) {
        throw Error(path, std::format("format version {} is newer than the supported version {}; upgrade Relief",
                                      version, format_version));
    }
    check_integrity(version > 0 && size_ >= header_bytes + footer_bytes);
    const std::string footer = read_bytes(size_ - footer_bytes, footer_bytes);
    check_integrity(footer.ends_with(magic));
    ChunkLocation chunk;
    std::memcpy(&chunk, footer.data(), sizeof chunk);
    table_ = read_chunk<TableOfContents>(chunk);
    validate_layout();
    link_nodes();
}

void CityFile::check_integrity(bool is_valid) const {
    if (!is_valid) throw Error(path_, "corrupt or truncated city file; rebuild it with `relief city`");
}

std::string CityFile::read_bytes(std::uint64_t offset, std::size_t count) const {
    check_integrity(offset <= size_ && count <= size_ - offset);
    std::string bytes(count, '\0');
    const std::scoped_lock lock(mutex_);
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), static_cast<std::streamsize>(count));
    check_integrity(file_.good());
    return bytes;
}

template <typename Value>
Value CityFile::read_chunk(const ChunkLocation& chunk) const {
    const std::string packed = read_bytes(chunk.offset, chunk.file_bytes);
    const unsigned long long size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    // Bounds the allocation: a Zstandard block expands at most 2¹⁵ times, from 4 bytes to 128 KiB.
    check_integrity(size <= std::min<std::uint64_t>(max_chunk_bytes, packed.size() << 15));
    const auto raw = std::make_unique_for_overwrite<char[]>(size);
    check_integrity(ZSTD_decompress(raw.get(), size, packed.data(), packed.size()) == size);

    std::string_view remaining(raw.get(), size);
    const auto consume_bytes = [&](void* target, std::size_t bytes) {
        check_integrity(bytes <= remaining.size());
        if (bytes > 0) std::memcpy(target, remaining.data(), bytes);
        remaining.remove_prefix(bytes);
    };
    Value value;
    for_each_member(value, [&]<typename Member>(Member& member) {
        if constexpr (std::is_trivially_copyable_v<Member>) {
            consume_bytes(&member, sizeof member);
        } else {
            std::uint32_t count = 0;
            consume_bytes(&count, sizeof count);
            check_integrity(count <= remaining.size() / sizeof member[0]);
            member.resize(count);
            consume_bytes(member.data(), count * sizeof member[0]);
        }
    });
    return value;
}

void CityFile::validate_layout() const {
    const auto& [origin, leaf_size, bounds, has_ground] = get_layout();
    for (int axis = 0; axis < 3; ++axis) {
        check_integrity(is_in_valid_range(bounds.min[axis]) && is_in_valid_range(bounds.max[axis]) &&
                        bounds.min[axis] <= bounds.max[axis]);
    }
    check_integrity(is_in_valid_range(origin.x) && is_in_valid_range(origin.y) && is_in_valid_range(leaf_size) &&
                    leaf_size > 1e-6F);
    check_integrity(!table_.nodes.empty() && (has_ground == 0 || table_.texture_sets.size() > relief_texture_set));
    for (const std::uint32_t set : table_.node_sets) check_integrity(set < table_.texture_sets.size());
}

void CityFile::link_nodes() {
    std::map<std::array<std::uint32_t, 3>, int> unparented_nodes;
    for (const Node& node : table_.nodes) {
        check_integrity(node.level <= max_tree_depth && (node.x | node.z) >> max_tree_depth == 0);
        check_integrity(is_in_valid_range(node.min_y) && is_in_valid_range(node.max_y) && node.min_y < node.max_y &&
                        is_in_valid_range(node.plain_error));
        check_integrity(std::uint64_t{node.first_texture_set} + node.texture_set_count <= table_.node_sets.size());
        const int index = static_cast<int>(children_.size());
        std::array<int, 4>& child_indices = children_.emplace_back();
        constexpr float block_map_bytes = 4 * CITY_BLOCK_SIZE * CITY_BLOCK_ROWS;
        densities_.push_back(node.level == 0 ? static_cast<float>(node.get_chunk(LodRepresentation::plain).gpu_bytes) /
                                                   block_map_bytes
                                             : 0);
        for (std::uint32_t i = 0; i < 4; ++i) {
            const auto child = unparented_nodes.extract({node.level - 1, 2 * node.x + i % 2, 2 * node.z + i / 2});
            child_indices.at(i) = child ? child.mapped() : -1;
            if (child) densities_.back() += densities_[child.mapped()];
        }
        check_integrity(unparented_nodes.insert({{node.level, node.x, node.z}, index}).second);
    }
    check_integrity(unparented_nodes.size() == 1);
}

std::span<const std::uint32_t> CityFile::get_texture_sets(int index) const {
    return std::span(table_.node_sets).subspan(get_node(index).first_texture_set, get_node(index).texture_set_count);
}

NodeData CityFile::read_node(int index, LodRepresentation representation) const {
    const ChunkLocation& chunk = get_node(index).get_chunk(representation);
    auto data = read_chunk<NodeData>(chunk);
    const bool has_ground = representation != LodRepresentation::blocks && get_layout().has_ground != 0;
    check_integrity(data.block_map.size() ==
                    (representation == LodRepresentation::blocks ? block_map_size * CITY_BLOCK_ROWS : 0));
    check_integrity(data.ground_map.size() == (has_ground ? ground_map_size * ground_map_size : 0));
    check_integrity(representation == LodRepresentation::detail ? data.plain.empty()
                                                                : data.detail.empty() && data.parts.empty());
    check_integrity(data.indices.size() % 3 == 0 && data.get_gpu_bytes() == chunk.gpu_bytes);
    check_integrity(data.indices.empty() || std::ranges::max(data.indices) < data.plain.size() + data.detail.size());
    for (const Part& part : data.parts) {
        check_integrity(part.index_count > 0 &&
                        std::uint64_t{part.first_index} + part.index_count <= data.indices.size());
        check_integrity(std::ranges::contains(get_texture_sets(index), part.texture_set));
    }
    return data;
}

TextureSet CityFile::read_texture_set(int index) const {
    const ChunkLocation& chunk = table_.texture_sets[index];
    auto set = read_chunk<TextureSet>(chunk);
    const auto [width, height, layers] = set.size;
    check_integrity(std::min({width, height, layers}) > 0 && std::max(width, height) <= max_texture_size);
    check_integrity(layers <= max_texture_layers && set.colors.size() == set.get_level_offsets().back());
    const bool has_relief = get_layout().has_ground != 0 && index == relief_texture_set;
    check_integrity(set.cones.size() == (has_relief ? set.colors.size() : 0) &&
                    set.depths.size() == (has_relief ? layers : 0));
    check_integrity(std::ranges::all_of(set.depths, is_in_valid_range) && set.get_gpu_bytes() == chunk.gpu_bytes);
    return set;
}

}  // namespace relief::city

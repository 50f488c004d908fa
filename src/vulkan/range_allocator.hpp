// Best-fit allocation of aligned ranges within a fixed capacity.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace relief::gpu {

/// Manages offsets only, and owns no memory. Not thread safe.
class RangeAllocator {
public:
    explicit RangeAllocator(std::uint64_t capacity);

    /// Returns the offset of a range of `size` bytes, or nullopt if no free range holds it. `size` must be positive,
    /// and `alignment` a power of two.
    std::optional<std::uint64_t> allocate_range(std::uint64_t size, std::uint64_t alignment);
    /// Frees a range that allocate_range() returned, and coalesces it with adjacent free ranges.
    void free_range(std::uint64_t offset, std::uint64_t size);

    [[nodiscard]] std::uint64_t get_capacity() const { return capacity_; }
    [[nodiscard]] std::uint64_t get_used_size() const { return used_size_; }

private:
    void insert_free_range(std::uint64_t offset, std::uint64_t size);
    void erase_free_range(std::uint64_t offset, std::uint64_t size);

    std::uint64_t capacity_;
    std::uint64_t used_size_ = 0;
    // Two indices of the free ranges, no two of which are adjacent.
    std::map<std::uint64_t, std::uint64_t> sizes_by_offset_;
    std::set<std::pair<std::uint64_t, std::uint64_t>> sizes_and_offsets_;
};

}  // namespace relief::gpu

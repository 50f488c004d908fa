#include "vulkan/range_allocator.hpp"

#include <iterator>

namespace relief::gpu {

RangeAllocator::RangeAllocator(std::uint64_t capacity) : capacity_(capacity) {
    insert_free_range(0, capacity);
}

std::optional<std::uint64_t> RangeAllocator::allocate_range(std::uint64_t size, std::uint64_t alignment) {
    for (auto range = sizes_and_offsets_.lower_bound({size, 0}); range != sizes_and_offsets_.end(); ++range) {
        const auto [free_size, free_offset] = *range;
        const std::uint64_t padding = -free_offset & (alignment - 1);
        if (padding > free_size - size) continue;
        erase_free_range(free_offset, free_size);
        insert_free_range(free_offset, padding);
        insert_free_range(free_offset + padding + size, free_size - padding - size);
        used_size_ += size;
        return free_offset + padding;
    }
    return std::nullopt;
}

void RangeAllocator::free_range(std::uint64_t offset, std::uint64_t size) {
    used_size_ -= size;
    if (const auto next = sizes_by_offset_.find(offset + size); next != sizes_by_offset_.end()) {
        size += next->second;
        erase_free_range(next->first, next->second);
    }
    if (const auto next = sizes_by_offset_.lower_bound(offset); next != sizes_by_offset_.begin()) {
        const auto [previous_offset, previous_size] = *std::prev(next);
        if (previous_offset + previous_size == offset) {
            erase_free_range(previous_offset, previous_size);
            offset = previous_offset;
            size += previous_size;
        }
    }
    insert_free_range(offset, size);
}

void RangeAllocator::insert_free_range(std::uint64_t offset, std::uint64_t size) {
    if (size == 0) return;
    sizes_by_offset_.emplace(offset, size);
    sizes_and_offsets_.emplace(size, offset);
}

void RangeAllocator::erase_free_range(std::uint64_t offset, std::uint64_t size) {
    sizes_by_offset_.erase(offset);
    sizes_and_offsets_.erase({size, offset});
}

}  // namespace relief::gpu

// Suballocation of device memory. Many drivers allow only 4,096 live vkAllocateMemory allocations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <string_view>
#include <tuple>

#include <vulkan/vulkan_core.h>

#include "vulkan/range_allocator.hpp"

namespace relief::gpu {

/// Host-visible memory is always coherent, so nothing is flushed and nonCoherentAtomSize does not apply.
enum class MemoryUsage {
    device,    ///< device-local; accessed through CommandList::upload() and download()
    upload,    ///< host-visible and mapped, for CPU writes
    readback,  ///< host-visible and mapped, for CPU reads
};

/// The resource that needs memory. Exactly one of `buffer` and `image` is not null.
struct MemoryRequest {
    VkBuffer buffer = nullptr;
    VkImage image = nullptr;
    MemoryUsage usage = MemoryUsage::device;
};

struct MemoryStatistics {
    std::size_t block_count = 0;          ///< live VkDeviceMemory objects, including dedicated allocations
    std::size_t allocate_call_count = 0;  ///< vkAllocateMemory calls since the device was created
    VkDeviceSize allocated_bytes = 0;
    VkDeviceSize used_bytes = 0;
};

/// Thread safe. Every allocation must be freed before the allocator is destroyed.
class MemoryAllocator {
    /// Memory type, usage, and whether it holds images. Buffers and optimal-tiling images never share a block, which
    /// satisfies any bufferImageGranularity.
    using PoolKey = std::tuple<std::uint32_t, MemoryUsage, bool>;

    struct Block {
        RangeAllocator ranges;
        bool is_dedicated = false;
        VkDeviceMemory memory = nullptr;
        std::byte* mapped = nullptr;
    };
    using Pool = std::list<Block>;

public:
    struct Allocation {
        VkDeviceMemory memory = nullptr;
        VkDeviceSize offset = 0;
        VkDeviceSize size = 0;
        std::byte* mapped = nullptr;  ///< the address of `offset`; null for MemoryUsage::device
        Pool* pool = nullptr;
        Pool::iterator block;
    };

    MemoryAllocator(VkPhysicalDevice physical_device, VkDevice device);

    /// Throws an Error that names `description` if the memory is exhausted. The caller binds the allocation.
    Allocation allocate_memory(const MemoryRequest& request, std::string_view description);
    /// Releases the allocation's block too, if that becomes empty.
    void free_memory(const Allocation& allocation);

    [[nodiscard]] MemoryStatistics get_statistics() const;

private:
    [[nodiscard]] std::uint32_t find_memory_type(const VkMemoryRequirements& requirements, MemoryUsage usage,
                                                 std::string_view description) const;
    /// If `preferred_size` bytes are not available, allocates `min_size` bytes.
    Block create_block(const MemoryRequest& request, std::uint32_t memory_type, VkDeviceSize min_size,
                       VkDeviceSize preferred_size, bool is_dedicated, std::string_view description);

    VkDevice device_;
    VkPhysicalDeviceMemoryProperties properties_{};
    mutable std::mutex mutex_;
    std::map<PoolKey, Pool> pools_;
    std::size_t allocate_call_count_ = 0;
};

}  // namespace relief::gpu

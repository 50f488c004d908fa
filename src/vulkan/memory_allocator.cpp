#include "vulkan/memory_allocator.hpp"

#include <algorithm>
#include <bit>
#include <format>
#include <utility>

#include "vulkan/device.hpp"

namespace relief::gpu {
namespace {

constexpr VkDeviceSize min_block_size = 4 << 20;
constexpr VkDeviceSize max_block_size = 64 << 20;
/// Larger resources get a dedicated allocation, because they would leave much of a block unusable.
constexpr VkDeviceSize max_shared_resource_size = max_block_size / 4;
/// Keeps mapped resources aligned for any host type, and on separate cache lines.
constexpr VkDeviceSize min_resource_alignment = 256;

/// Returns the requirements of `request`, and whether it should have a dedicated allocation.
std::pair<VkMemoryRequirements, bool> query_memory_requirements(VkDevice device, const MemoryRequest& request) {
    VkMemoryDedicatedRequirements dedicated{.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
    VkMemoryRequirements2 result{.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, .pNext = &dedicated};
    if (request.image != nullptr) {
        const VkImageMemoryRequirementsInfo2 info{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
                                                  .image = request.image};
        vkGetImageMemoryRequirements2(device, &info, &result);
    } else {
        const VkBufferMemoryRequirementsInfo2 info{.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2,
                                                   .buffer = request.buffer};
        vkGetBufferMemoryRequirements2(device, &info, &result);
    }
    // The preference is ignored for small resources, of which a scene may have thousands.
    const VkDeviceSize size = result.memoryRequirements.size;
    const bool is_preferred = dedicated.prefersDedicatedAllocation == VK_TRUE && size >= min_block_size;
    return {result.memoryRequirements,
            dedicated.requiresDedicatedAllocation == VK_TRUE || is_preferred || size > max_shared_resource_size};
}

}  // namespace

MemoryAllocator::MemoryAllocator(VkPhysicalDevice physical_device, VkDevice device) : device_(device) {
    vkGetPhysicalDeviceMemoryProperties(physical_device, &properties_);
}

std::uint32_t MemoryAllocator::find_memory_type(const VkMemoryRequirements& requirements, MemoryUsage usage,
                                                std::string_view description) const {
    const VkMemoryPropertyFlags required =
        usage == MemoryUsage::device ? 0 : VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkMemoryPropertyFlags preferred = required;
    if (usage == MemoryUsage::device) preferred |= VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    if (usage == MemoryUsage::readback) preferred |= VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    for (const VkMemoryPropertyFlags flags : {preferred, required}) {
        for (std::uint32_t index = 0; index < properties_.memoryTypeCount; ++index) {
            const VkMemoryType& type = properties_.memoryTypes[index];
            if ((requirements.memoryTypeBits >> index & 1) != 0 && (type.propertyFlags & flags) == flags &&
                requirements.size <= properties_.memoryHeaps[type.heapIndex].size)
                return index;
        }
    }
    throw_out_of_gpu_memory(
        std::format("no compatible memory heap holds the {} bytes of {}", requirements.size, description));
}

MemoryAllocator::Block MemoryAllocator::create_block(const MemoryRequest& request, std::uint32_t memory_type,
                                                     VkDeviceSize min_size, VkDeviceSize preferred_size,
                                                     bool is_dedicated, std::string_view description) {
    const VkMemoryDedicatedAllocateInfo dedicated{
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .image = request.image, .buffer = request.buffer};
    VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                              .pNext = is_dedicated ? &dedicated : nullptr,
                              .memoryTypeIndex = memory_type};
    VkDeviceMemory memory = nullptr;
    const auto try_allocate = [&](VkDeviceSize size) {
        info.allocationSize = size;
        ++allocate_call_count_;
        return vkAllocateMemory(device_, &info, nullptr, &memory);
    };
    VkResult result = try_allocate(preferred_size);
    if (result != VK_SUCCESS && min_size < preferred_size) result = try_allocate(min_size);
    if (result != VK_SUCCESS) check_result(result, "vkAllocateMemory", description);
    try {
        void* mapped = nullptr;
        if (request.usage != MemoryUsage::device)
            check_result(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped), "vkMapMemory", description);
        return {RangeAllocator(info.allocationSize), is_dedicated, memory, static_cast<std::byte*>(mapped)};
    } catch (...) {
        vkFreeMemory(device_, memory, nullptr);
        throw;
    }
}

MemoryAllocator::Allocation MemoryAllocator::allocate_memory(const MemoryRequest& request,
                                                             std::string_view description) {
    const auto [requirements, is_dedicated] = query_memory_requirements(device_, request);
    const std::uint32_t memory_type = find_memory_type(requirements, request.usage, description);
    const VkDeviceSize alignment = std::max(requirements.alignment, min_resource_alignment);
    // Whole multiples of the minimum alignment leave no unusably small free ranges.
    const VkDeviceSize size = is_dedicated
                                  ? requirements.size
                                  : (requirements.size + min_resource_alignment - 1) & ~(min_resource_alignment - 1);

    const std::scoped_lock lock(mutex_);
    Pool& pool = pools_[{memory_type, request.usage, request.image != nullptr}];
    const auto make_allocation = [&](Pool::iterator block, VkDeviceSize offset) {
        std::byte* const mapped = block->mapped != nullptr ? block->mapped + offset : nullptr;
        return Allocation{block->memory, offset, size, mapped, &pool, block};
    };
    // Filling the oldest blocks first lets the newer ones become empty.
    VkDeviceSize shared_bytes = 0;
    for (auto block = pool.begin(); block != pool.end() && !is_dedicated; ++block) {
        if (block->is_dedicated) continue;
        if (const auto offset = block->ranges.allocate_range(size, alignment)) return make_allocation(block, *offset);
        shared_bytes += block->ranges.get_capacity();
    }
    // Blocks grow with the pool, so that a small scene reserves little memory and a large one needs few blocks.
    const VkDeviceSize block_size = std::clamp(std::bit_floor(shared_bytes / 2), min_block_size, max_block_size);
    const auto block = pool.insert(
        pool.end(), create_block(request, memory_type, size, is_dedicated ? size : std::max(size, block_size),
                                 is_dedicated, description));
    return make_allocation(block, block->ranges.allocate_range(size, alignment).value());
}

void MemoryAllocator::free_memory(const Allocation& allocation) {
    const std::scoped_lock lock(mutex_);
    RangeAllocator& ranges = allocation.block->ranges;
    if (ranges.get_used_size() > allocation.size) {
        ranges.free_range(allocation.offset, allocation.size);
        return;
    }
    vkFreeMemory(device_, allocation.memory, nullptr);
    allocation.pool->erase(allocation.block);
}

MemoryStatistics MemoryAllocator::get_statistics() const {
    const std::scoped_lock lock(mutex_);
    MemoryStatistics statistics{.allocate_call_count = allocate_call_count_};
    for (const auto& [key, pool] : pools_) {
        statistics.block_count += pool.size();
        for (const Block& block : pool) {
            statistics.allocated_bytes += block.ranges.get_capacity();
            statistics.used_bytes += block.ranges.get_used_size();
        }
    }
    return statistics;
}

}  // namespace relief::gpu

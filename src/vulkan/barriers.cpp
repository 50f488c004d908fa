#include "vulkan/barriers.hpp"

#include <algorithm>

namespace relief::gpu {
namespace {

struct AccessScope {
    VkPipelineStageFlags2 stages = VK_PIPELINE_STAGE_2_NONE;
    VkAccessFlags2 reads = VK_ACCESS_2_NONE;
    VkAccessFlags2 writes = VK_ACCESS_2_NONE;
};

constexpr VkPipelineStageFlags2 graphics_shader_stages =
    VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT;
constexpr VkAccessFlags2 shader_reads = VK_ACCESS_2_UNIFORM_READ_BIT | VK_ACCESS_2_SHADER_READ_BIT;

/// Indexed by CommandType.
constexpr std::array<AccessScope, 3> command_scopes{
    {{VK_PIPELINE_STAGE_2_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_READ_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT},
     {VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, shader_reads, VK_ACCESS_2_SHADER_WRITE_BIT},
     {VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT | graphics_shader_stages,
      VK_ACCESS_2_INDEX_READ_BIT | VK_ACCESS_2_VERTEX_ATTRIBUTE_READ_BIT | shader_reads,
      VK_ACCESS_2_SHADER_WRITE_BIT}}};

AccessScope get_texture_scope(const Texture& texture, TextureUsage usage) {
    switch (usage) {
    case TextureUsage::shader:
        return {graphics_shader_stages | VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT, VK_ACCESS_2_SHADER_READ_BIT,
                texture.get_options().is_storage ? VK_ACCESS_2_SHADER_WRITE_BIT : VK_ACCESS_2_NONE};
    case TextureUsage::attachment:
        if (texture.get_aspect() == VK_IMAGE_ASPECT_DEPTH_BIT) {
            return {VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT,
                    VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT, VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT};
        }
        return {VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT, VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT,
                VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT};
    case TextureUsage::copy_source:
        return {.stages = VK_PIPELINE_STAGE_2_TRANSFER_BIT, .reads = VK_ACCESS_2_TRANSFER_READ_BIT};
    case TextureUsage::copy_destination:
        return {.stages = VK_PIPELINE_STAGE_2_TRANSFER_BIT, .writes = VK_ACCESS_2_TRANSFER_WRITE_BIT};
    default:
        return {};
    }
}

}  // namespace

VkImageLayout get_image_layout(const Texture& texture, TextureUsage usage) {
    const std::array layouts{VK_IMAGE_LAYOUT_UNDEFINED, texture.get_default_layout(),
                             VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                             VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL};
    return layouts[std::to_underlying(usage)];
}

void BarrierBatch::add_command(CommandType type) {
    const auto later = std::to_underlying(type);
    for (std::size_t earlier = 0; earlier < command_scopes.size(); ++earlier) {
        if (!std::exchange(needs_barrier_[earlier][later], false)) continue;
        memory_barrier_.srcStageMask |= command_scopes[earlier].stages;
        memory_barrier_.srcAccessMask |= command_scopes[earlier].writes;
        memory_barrier_.dstStageMask |= command_scopes[later].stages;
        memory_barrier_.dstAccessMask |= command_scopes[later].reads | command_scopes[later].writes;
    }
    needs_barrier_[later].fill(true);
    needs_barrier_[later][later] = type == CommandType::compute;
}

void BarrierBatch::mark_graphics_storage_access() {
    needs_barrier_[std::to_underlying(CommandType::graphics)].fill(true);
}

void BarrierBatch::add_transfer(const Buffer& source, const Buffer& destination) {
    const auto overlaps = [](const BufferRanges& ranges, const Buffer& buffer) {
        const auto [first, last] = ranges.equal_range(buffer.get_handle());
        return std::any_of(first, last, [&](const auto& entry) {
            const auto [offset, size] = entry.second;
            return offset < buffer.get_offset() + buffer.size() && buffer.get_offset() < offset + size;
        });
    };
    if (overlaps(transfer_writes_, source) || overlaps(transfer_writes_, destination) ||
        overlaps(transfer_reads_, destination)) {
        needs_barrier_[std::to_underlying(CommandType::transfer)].fill(true);
        transfer_reads_.clear();
        transfer_writes_.clear();
    }
    add_command(CommandType::transfer);
    if (source) transfer_reads_.emplace(source.get_handle(), std::pair(source.get_offset(), source.size()));
    if (destination)
        transfer_writes_.emplace(destination.get_handle(), std::pair(destination.get_offset(), destination.size()));
}

void BarrierBatch::add_transition(const Texture& texture, TextureUsage old_usage, TextureUsage new_usage,
                                  std::optional<int> level, std::optional<int> layer) {
    const AccessScope source = get_texture_scope(texture, old_usage);
    const AccessScope destination = get_texture_scope(texture, new_usage);
    image_barriers_.push_back(
        {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
         .srcStageMask = source.stages,
         .srcAccessMask = source.writes,
         .dstStageMask = destination.stages,
         .dstAccessMask = destination.reads | destination.writes,
         .oldLayout = get_image_layout(texture, old_usage),
         .newLayout = get_image_layout(texture, new_usage),
         .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
         .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
         .image = texture.get_handle(),
         .subresourceRange = {texture.get_aspect(), static_cast<std::uint32_t>(level.value_or(0)),
                              level ? 1 : VK_REMAINING_MIP_LEVELS, static_cast<std::uint32_t>(layer.value_or(0)),
                              layer ? 1 : VK_REMAINING_ARRAY_LAYERS}});
}

void BarrierBatch::flush(VkCommandBuffer commands) {
    const bool has_memory_barrier = memory_barrier_.srcStageMask != VK_PIPELINE_STAGE_2_NONE;
    if (!has_memory_barrier && image_barriers_.empty()) return;
    const VkDependencyInfo dependency{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                      .memoryBarrierCount = has_memory_barrier ? 1U : 0U,
                                      .pMemoryBarriers = &memory_barrier_,
                                      .imageMemoryBarrierCount = static_cast<std::uint32_t>(image_barriers_.size()),
                                      .pImageMemoryBarriers = image_barriers_.data()};
    vkCmdPipelineBarrier2(commands, &dependency);
    memory_barrier_ = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2};
    image_barriers_.clear();
}

void BarrierBatch::flush_for_submit(VkCommandBuffer commands) {
    // The next submission may come from any command list, so its commands are unknown.
    memory_barrier_.srcStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    memory_barrier_.srcAccessMask = VK_ACCESS_2_MEMORY_WRITE_BIT;
    memory_barrier_.dstStageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_2_HOST_BIT;
    memory_barrier_.dstAccessMask =
        VK_ACCESS_2_MEMORY_READ_BIT | VK_ACCESS_2_MEMORY_WRITE_BIT | VK_ACCESS_2_HOST_READ_BIT;
    flush(commands);
}

}  // namespace relief::gpu

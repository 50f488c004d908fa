// Derives pipeline barriers, with the narrowest stages and accesses, from the sequence of recorded commands.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "vulkan/resources.hpp"

namespace relief::gpu {

enum class CommandType { transfer, compute, graphics };

/// How a command uses a texture. Between commands, every texture is in the `shader` state.
enum class TextureUsage { undefined, shader, attachment, copy_source, copy_destination };

/// Accumulates the barriers that the next command needs, which flush() records as one dependency. Layout transitions
/// order the accesses to attachments and copied textures. Memory barriers order those to buffers and storage images.
class BarrierBatch {
public:
    /// Declares a command that may access any buffer or storage image. It is ordered after all earlier commands,
    /// except for render passes after a pass that wrote no storage resource, and for transfers after a transfer.
    void add_command(CommandType type);
    /// Declares that the current render pass may write a storage resource.
    void mark_graphics_storage_access();
    /// Declares a transfer, which waits for earlier transfers only if their buffer ranges conflict. Either buffer may
    /// be null.
    void add_transfer(const Buffer& source, const Buffer& destination);

    /// A `level` or `layer` of nullopt selects all of them.
    void add_transition(const Texture& texture, TextureUsage old_usage, TextureUsage new_usage,
                        std::optional<int> level = {}, std::optional<int> layer = {});

    void flush(VkCommandBuffer commands);
    /// Ends a recording: makes all its writes visible to the host and to later submissions.
    void flush_for_submit(VkCommandBuffer commands);

private:
    using BufferRanges = std::unordered_multimap<VkBuffer, std::pair<std::size_t, std::size_t>>;

    /// [earlier][later]: whether a later command needs a barrier after the commands of the earlier type.
    std::array<std::array<bool, 3>, 3> needs_barrier_{};
    /// The ranges that transfers have accessed since the last barrier between transfers.
    BufferRanges transfer_reads_;
    BufferRanges transfer_writes_;
    VkMemoryBarrier2 memory_barrier_{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2};
    std::vector<VkImageMemoryBarrier2> image_barriers_;
};

/// The image layout of `texture` during `usage`.
VkImageLayout get_image_layout(const Texture& texture, TextureUsage usage);

}  // namespace relief::gpu

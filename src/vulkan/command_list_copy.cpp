// Transfer commands: uploads, downloads, copies and fills.
#include <format>
#include <stdexcept>

#include "vulkan/command_list.hpp"

namespace relief::gpu {
namespace {

std::size_t get_byte_count(const Texture& texture, const VkExtent3D& size) {
    return get_texel_size(texture.get_options().format) * size.width * size.height * texture.get_options().layer_count;
}

VkBufferImageCopy make_level_copy_region(const Texture& texture, int level, const Buffer& buffer) {
    return {.bufferOffset = buffer.get_offset(),
            .imageSubresource = {texture.get_aspect(), static_cast<std::uint32_t>(level), 0,
                                 static_cast<std::uint32_t>(texture.get_options().layer_count)},
            .imageExtent = texture.get_extent(level)};
}

}  // namespace

void CommandList::begin_transfer(const Buffer& source, const Buffer& destination) {
    get_handle();
    retain_resources({{}, source});
    retain_resources({{}, destination});
    barriers_.add_transfer(source, destination);
    barriers_.flush(command_buffer_);
}

void CommandList::copy(const Buffer& source, const Buffer& destination) {
    if (source.size() > destination.size()) {
        throw std::out_of_range(std::format("buffer copy of {} bytes exceeds the destination size of {}", source.size(),
                                            destination.size()));
    }
    if (source.size() == 0) return;
    begin_transfer(source, destination);
    const VkBufferCopy region{source.get_offset(), destination.get_offset(), source.size()};
    vkCmdCopyBuffer(command_buffer_, source.get_handle(), destination.get_handle(), 1, &region);
}

void CommandList::upload(const Buffer& destination, std::span<const std::byte> contents) {
    copy(allocate_transient(contents), destination);
}

void CommandList::fill(const Buffer& destination, std::uint32_t word) {
    begin_transfer({}, destination);
    vkCmdFillBuffer(command_buffer_, destination.get_handle(), destination.get_offset(), destination.size(), word);
}

Buffer CommandList::download(const Buffer& source) {
    Buffer result(get_device(), {.name = "readback", .size = source.size(), .memory = MemoryUsage::readback});
    copy(source, result);
    return result;
}

void CommandList::upload(const Texture& destination, std::span<const std::byte> texels, int level) {
    upload(destination, texels, {{}, {destination.get_extent(level).width, destination.get_extent(level).height}},
           level);
}

void CommandList::upload(const Texture& destination, std::span<const std::byte> texels, const VkRect2D& rect,
                         int level) {
    const Buffer source = allocate_transient(texels);
    VkBufferImageCopy region = make_level_copy_region(destination, level, source);
    region.imageOffset = {rect.offset.x, rect.offset.y, 0};
    region.imageExtent = {rect.extent.width, rect.extent.height, 1};
    if (const std::size_t expected_size = get_byte_count(destination, region.imageExtent);
        texels.size() != expected_size)
        throw std::length_error(std::format("texture upload has {} bytes, expected {}", texels.size(), expected_size));
    constexpr TextureUsage usage = TextureUsage::copy_destination;
    initialize_layout(destination);
    barriers_.add_transition(destination, TextureUsage::shader, usage, level);
    barriers_.flush(command_buffer_);
    vkCmdCopyBufferToImage(command_buffer_, source.get_handle(), destination.get_handle(),
                           get_image_layout(destination, usage), 1, &region);
    barriers_.add_transition(destination, usage, TextureUsage::shader, level);
    barriers_.flush(command_buffer_);
}

Buffer CommandList::download(const Texture& source, int level, std::optional<VkRect2D> rect) {
    VkBufferImageCopy region = make_level_copy_region(source, level, {});
    if (rect) {
        region.imageOffset = {rect->offset.x, rect->offset.y, 0};
        region.imageExtent = {rect->extent.width, rect->extent.height, 1};
    }
    Buffer result(get_device(), {"readback", get_byte_count(source, region.imageExtent), MemoryUsage::readback});
    constexpr TextureUsage usage = TextureUsage::copy_source;
    initialize_layout(source);
    barriers_.add_transition(source, TextureUsage::shader, usage, level);
    begin_transfer({}, result);
    vkCmdCopyImageToBuffer(command_buffer_, source.get_handle(), get_image_layout(source, usage), result.get_handle(),
                           1, &region);
    barriers_.add_transition(source, usage, TextureUsage::shader, level);
    barriers_.flush(command_buffer_);
    return result;
}

}  // namespace relief::gpu

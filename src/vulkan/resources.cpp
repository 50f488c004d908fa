#include "vulkan/resources.hpp"

#include <algorithm>
#include <bit>
#include <format>
#include <utility>

#include "relief/error.hpp"

namespace relief::gpu {
namespace {

bool is_depth_format(VkFormat format) {
    return format == VK_FORMAT_D32_SFLOAT || format == VK_FORMAT_D16_UNORM;
}

VkImageCreateInfo make_image_create_info(const TextureOptions& options) {
    VkImageUsageFlags usage =
        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    if (options.is_storage) usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (options.is_render_target) {
        usage |= is_depth_format(options.format) ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                                 : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    }
    const bool is_cube = options.type == TextureType::cube || options.type == TextureType::cube_array;
    return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            .flags = is_cube ? VkImageCreateFlags{VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT} : 0,
            .imageType = options.type == TextureType::texture_3d ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
            .format = options.format,
            .extent = {static_cast<std::uint32_t>(options.width), static_cast<std::uint32_t>(options.height), 1},
            .mipLevels = static_cast<std::uint32_t>(options.level_count),
            .arrayLayers = static_cast<std::uint32_t>(options.layer_count),
            .samples = static_cast<VkSampleCountFlagBits>(options.sample_count),
            .usage = usage};
}

void check_image_support(const Device& device, const VkImageCreateInfo& info, const std::string& name) {
    VkImageFormatProperties limits;
    if (vkGetPhysicalDeviceImageFormatProperties(device.get_handles().physical_device, info.format, info.imageType,
                                                 info.tiling, info.usage, info.flags, &limits) != VK_SUCCESS ||
        (limits.sampleCounts & info.samples) == 0) {
        throw Error(name, std::format("{} does not support textures with VkFormat={}, samples={}, usage={:#x}",
                                      device.get_info().name, std::to_underlying(info.format),
                                      std::to_underlying(info.samples), info.usage));
    }
    if (info.extent.width > limits.maxExtent.width || info.extent.height > limits.maxExtent.height ||
        info.arrayLayers > limits.maxArrayLayers) {
        throw Error(name, std::format("texture size {} x {} x {} exceeds the maximum for {} ({} x {} x {})",
                                      info.extent.width, info.extent.height, info.arrayLayers, device.get_info().name,
                                      limits.maxExtent.width, limits.maxExtent.height, limits.maxArrayLayers));
    }
    const VkDeviceSize texel_count =
        VkDeviceSize{info.extent.width} * info.extent.height * info.arrayLayers * info.samples;
    if (const VkDeviceSize byte_count = texel_count * get_texel_size(info.format);
        byte_count > limits.maxResourceSize) {
        throw_out_of_gpu_memory(std::format("texture \"{}\" of {} bytes exceeds maxResourceSize={}", name, byte_count,
                                            limits.maxResourceSize));
    }
}

VkImageViewType get_view_type(TextureType type) {
    constexpr VkImageViewType types[] = {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_VIEW_TYPE_CUBE,
                                         VK_IMAGE_VIEW_TYPE_CUBE_ARRAY, VK_IMAGE_VIEW_TYPE_3D};
    return types[static_cast<int>(type)];
}

}  // namespace

Buffer::Buffer(const Device& device, const BufferOptions& options)
    : object_(std::make_shared<Object>(device, "buffer", options.name)), size_(options.size) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = std::max<std::size_t>(options.size, 16),
                                  .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                           VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                           VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                           VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
    handle_ = object_->create(vkCreateBuffer, vkDestroyBuffer, info);
    object_->set_debug_name(VK_OBJECT_TYPE_BUFFER, handle_);

    mapped_ = object_->bind_memory({.buffer = handle_, .usage = options.memory});
}

Buffer Buffer::slice(std::size_t offset, std::size_t byte_count) const {
    if (offset + byte_count > size_) {
        throw std::out_of_range(
            std::format("slice with offset={}, size={} exceeds the buffer size of {}", offset, byte_count, size_));
    }
    Buffer subrange = *this;
    subrange.offset_ += offset;
    subrange.size_ = byte_count;
    return subrange;
}

Texture::Texture(const Device& device, const TextureOptions& options)
    : state_(std::make_shared<State>(device, "texture", options.name)) {
    State& state = *state_;
    state.options = options;
    const VkImageCreateInfo info = make_image_create_info(options);
    check_image_support(device, info, options.name);
    state.image = state.create(vkCreateImage, vkDestroyImage, info);
    state.set_debug_name(VK_OBJECT_TYPE_IMAGE, state.image);
    state.bind_memory({.image = state.image});

    VkImageViewCreateInfo view_info{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                    .image = state.image,
                                    .viewType = get_view_type(options.type),
                                    .format = options.format,
                                    .components = options.swizzle,
                                    .subresourceRange = {get_aspect(), 0, info.mipLevels, 0, info.arrayLayers}};
    state.full_view = state.create(vkCreateImageView, vkDestroyImageView, view_info);
    if (!options.is_render_target && !options.is_storage) return;

    const std::uint32_t layers_per_view = options.is_render_target ? 1 : info.arrayLayers;
    view_info.components = {};
    if (options.is_render_target) view_info.viewType = VK_IMAGE_VIEW_TYPE_2D;
    for (std::uint32_t layer = 0; layer < info.arrayLayers; layer += layers_per_view) {
        for (std::uint32_t level = 0; level < info.mipLevels; ++level) {
            view_info.subresourceRange = {get_aspect(), level, 1, layer, layers_per_view};
            state.subresource_views.push_back(state.create(vkCreateImageView, vkDestroyImageView, view_info));
        }
    }
}

VkExtent3D Texture::get_extent(int level) const {
    return {static_cast<std::uint32_t>(std::max(get_options().width >> level, 1)),
            static_cast<std::uint32_t>(std::max(get_options().height >> level, 1)), 1};
}

VkImageAspectFlags Texture::get_aspect() const {
    return is_depth_format(get_options().format) ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

VkImageLayout Texture::get_default_layout() const {
    return get_options().is_storage ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
}

VkImageView Texture::get_view(int level, int layer) const {
    return state_->subresource_views.at(layer * get_options().level_count + level);
}

int get_mip_count(int width, int height) {
    return static_cast<int>(std::bit_width(static_cast<unsigned>(std::max(width, height))));
}

std::size_t get_texel_size(VkFormat format) {
    // Uncompressed VkFormat values form contiguous ranges of equal texel size.
    struct FormatRange {
        VkFormat first;
        VkFormat last;
        std::size_t texel_size;
    };
    constexpr FormatRange ranges[] = {{VK_FORMAT_R8_UNORM, VK_FORMAT_R8_SRGB, 1},
                                      {VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8_SRGB, 2},
                                      {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_A2B10G10R10_SINT_PACK32, 4},
                                      {VK_FORMAT_R16_UNORM, VK_FORMAT_R16_SFLOAT, 2},
                                      {VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16_SFLOAT, 4},
                                      {VK_FORMAT_R16G16B16A16_UNORM, VK_FORMAT_R16G16B16A16_SFLOAT, 8},
                                      {VK_FORMAT_R32_UINT, VK_FORMAT_R32_SFLOAT, 4},
                                      {VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32_SFLOAT, 8},
                                      {VK_FORMAT_R32G32B32A32_UINT, VK_FORMAT_R32G32B32A32_SFLOAT, 16},
                                      {VK_FORMAT_D16_UNORM, VK_FORMAT_D16_UNORM, 2},
                                      {VK_FORMAT_D32_SFLOAT, VK_FORMAT_D32_SFLOAT, 4}};
    for (const FormatRange& range : ranges) {
        if (format >= range.first && format <= range.last) return range.texel_size;
    }
    throw Error(std::format("texture copies do not support VkFormat={}", std::to_underlying(format)));
}

Sampler::Sampler(const Device& device, const SamplerOptions& options)
    : object_(std::make_shared<Object>(device, "sampler", "sampler")) {
    const float max_anisotropy = std::min<float>(options.max_anisotropy, device.get_info().limits.maxSamplerAnisotropy);
    const VkSamplerCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = options.filter,
        .minFilter = options.filter,
        .mipmapMode = options.use_mipmaps ? options.mip_filter : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = options.address_u,
        .addressModeV = options.address_v,
        .anisotropyEnable = max_anisotropy > 1 ? VK_TRUE : VK_FALSE,
        .maxAnisotropy = max_anisotropy,
        .compareEnable = options.compare_op != VK_COMPARE_OP_NEVER ? VK_TRUE : VK_FALSE,
        .compareOp = options.compare_op,
        .maxLod = options.use_mipmaps ? VK_LOD_CLAMP_NONE : 0.25F};
    handle_ = object_->create(vkCreateSampler, vkDestroySampler, info);
}

}  // namespace relief::gpu

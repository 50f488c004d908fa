// Buffers, textures and samplers: reference-counted handles, which a CommandList retains until execution completes.
#pragma once

#include <span>

#include "shader/shader_compiler.hpp"
#include "vulkan/device.hpp"

namespace relief::gpu {

struct BufferOptions {
    std::string name;
    std::size_t size = 0;
    MemoryUsage memory = MemoryUsage::device;
};

/// Usable as a uniform, storage, vertex, index or indirect buffer.
class Buffer {
public:
    Buffer() = default;
    Buffer(const Device& device, const BufferOptions& options);

    explicit operator bool() const { return object_ != nullptr; }
    [[nodiscard]] VkBuffer get_handle() const { return handle_; }
    [[nodiscard]] std::size_t get_offset() const { return offset_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    /// A subrange that shares this buffer's memory, and is usable wherever a Buffer is. `offset` is in bytes.
    [[nodiscard]] Buffer slice(std::size_t offset, std::size_t byte_count) const;

    /// The mapped memory. Requires MemoryUsage::upload or MemoryUsage::readback.
    [[nodiscard]] std::span<std::byte> get_mapped_bytes() const { return {mapped_ + offset_, size_}; }

    template <typename T>
    [[nodiscard]] std::span<T> as_span() const {
        return {reinterpret_cast<T*>(get_mapped_bytes().data()), size_ / sizeof(T)};
    }

private:
    friend class CommandList;
    std::shared_ptr<Object> object_;
    VkBuffer handle_ = nullptr;
    std::byte* mapped_ = nullptr;
    std::size_t offset_ = 0;
    std::size_t size_ = 0;
};

struct TextureOptions {
    std::string name;
    int width = 1;
    int height = 1;
    VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
    int level_count = 1;
    int layer_count = 1;  ///< 6 for a cube map
    TextureType type = TextureType::texture_2d;
    int sample_count = 1;
    bool is_render_target = false;  ///< usable as a color or depth attachment
    bool is_storage = false;        ///< usable as a storage image
    VkComponentMapping swizzle{};
    bool is_reversed_z = false;  ///< of a depth attachment: it stores 1 at the near plane and 0 at the far plane
};

class Texture {
public:
    Texture() = default;
    /// Throws an Error if the device does not support this extent or format.
    Texture(const Device& device, const TextureOptions& options);

    explicit operator bool() const { return state_ != nullptr; }
    bool operator==(const Texture&) const = default;
    [[nodiscard]] const TextureOptions& get_options() const { return state_->options; }
    [[nodiscard]] VkImage get_handle() const { return state_->image; }
    [[nodiscard]] VkExtent3D get_extent(int level = 0) const;
    [[nodiscard]] VkImageAspectFlags get_aspect() const;

    /// The value that a depth attachment stores at the far plane.
    [[nodiscard]] float get_far_depth() const { return get_options().is_reversed_z ? 0 : 1; }
    /// Converts a value of a depth attachment to forward Z: 0 at the near plane and 1 at the far plane.
    [[nodiscard]] double to_forward_depth(double depth) const {
        return get_options().is_reversed_z ? 1 - depth : depth;
    }

    /// The image layout between commands. Every command restores it, so no layout tracking is needed.
    [[nodiscard]] VkImageLayout get_default_layout() const;

    /// Whether a recording that was not discarded has uploaded or rendered to it.
    [[nodiscard]] bool is_initialized() const { return state_ != nullptr && state_->is_layout_initialized; }

    /// A view of all mip levels and layers, for sampling.
    [[nodiscard]] VkImageView get_view() const { return state_->full_view; }

    /// A view of one mip level of a storage image, or of one level and one layer of a render target.
    [[nodiscard]] VkImageView get_view(int level, int layer) const;

private:
    friend class CommandList;
    struct State : Object {
        using Object::Object;
        TextureOptions options;
        VkImage image = nullptr;
        VkImageView full_view = nullptr;
        std::vector<VkImageView> subresource_views;
        bool is_layout_initialized = false;
    };
    std::shared_ptr<State> state_;
};

/// The number of levels in a full mip chain.
int get_mip_count(int width, int height);

/// Bytes per texel. Throws an Error if `format` is not supported for copies.
std::size_t get_texel_size(VkFormat format);

struct SamplerOptions {
    VkFilter filter = VK_FILTER_LINEAR;
    VkSamplerMipmapMode mip_filter = VK_SAMPLER_MIPMAP_MODE_LINEAR;
    VkSamplerAddressMode address_u = VK_SAMPLER_ADDRESS_MODE_REPEAT;
    VkSamplerAddressMode address_v = VK_SAMPLER_ADDRESS_MODE_REPEAT;
    int max_anisotropy = 1;  ///< clamped to maxSamplerAnisotropy
    bool use_mipmaps = true;
    VkCompareOp compare_op = VK_COMPARE_OP_NEVER;  ///< any other value enables depth comparison
    auto operator<=>(const SamplerOptions&) const = default;
};

class Sampler {
public:
    Sampler() = default;
    Sampler(const Device& device, const SamplerOptions& options);

    explicit operator bool() const { return object_ != nullptr; }
    [[nodiscard]] VkSampler get_handle() const { return handle_; }

private:
    friend class CommandList;
    std::shared_ptr<Object> object_;
    VkSampler handle_ = nullptr;
};

}  // namespace relief::gpu

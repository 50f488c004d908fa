// Command recording. Barriers are inserted automatically, so each copy, dispatch and pass sees all earlier writes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "vulkan/barriers.hpp"
#include "vulkan/pipeline.hpp"
#include "vulkan/resources.hpp"

namespace relief::gpu {

/// A resource bound by name: the type name of a block, or the variable name of a texture or sampler.
struct Binding {
    Binding() = default;
    Binding(std::string_view binding_name, Buffer bound_buffer) : name(binding_name), buffer(std::move(bound_buffer)) {}
    Binding(std::string_view binding_name, Sampler bound_sampler)
        : name(binding_name), sampler(std::move(bound_sampler)) {}
    Binding(std::string_view binding_name, Texture bound_texture, Sampler bound_sampler)
        : name(binding_name), texture(std::move(bound_texture)), sampler(std::move(bound_sampler)) {}
    /// `level` selects the mip level of a storage image.
    Binding(std::string_view binding_name, Texture bound_texture, int mip_level = 0)
        : name(binding_name), texture(std::move(bound_texture)), level(mip_level) {}

    std::string_view name;
    Buffer buffer;
    Texture texture;
    Sampler sampler;
    int level = 0;
};

struct PassOptions {
    Texture color;  ///< either attachment may be null
    Texture depth;
    int level = 0;
    int layer = 0;
    std::optional<std::array<float, 4>> clear_color;  ///< nullopt: load the existing contents
    std::optional<float> clear_depth;
    std::optional<VkRect2D> render_area;  ///< the render area, which also limits clears; nullopt: the whole attachment
};

template <typename Range>
std::span<const std::byte> as_bytes(const Range& range) {
    return std::as_bytes(std::span(std::data(range), std::size(range)));
}

/// A reusable command buffer. Not thread safe. Resources that it references stay alive until execution completes.
class CommandList {
public:
    explicit CommandList(const Device& device);
    CommandList(const CommandList&) = delete;
    CommandList& operator=(const CommandList&) = delete;
    ~CommandList();

    [[nodiscard]] const Device& get_device() const { return object_.get_device(); }

    /// Begins recording if necessary. For Vulkan commands that this class does not wrap, which need their own barriers.
    VkCommandBuffer get_handle();

    /// Host-visible memory that is valid for the current recording only, for uniforms and other per-frame data.
    Buffer allocate_transient(std::size_t byte_count);
    Buffer allocate_transient(std::span<const std::byte> contents);

    void upload(const Buffer& destination, std::span<const std::byte> contents);
    /// Uploads one mip level. `texels` holds every array layer in order, in tightly packed rows.
    void upload(const Texture& destination, std::span<const std::byte> texels, int level = 0);
    /// Uploads the rectangle `rect` of one mip level.
    void upload(const Texture& destination, std::span<const std::byte> texels, const VkRect2D& rect, int level = 0);
    void fill(const Buffer& destination, std::uint32_t word);
    void copy(const Buffer& source, const Buffer& destination);

    /// Returns a readback buffer whose contents are valid once execution completes.
    Buffer download(const Buffer& source);
    Buffer download(const Texture& source, int level = 0, std::optional<VkRect2D> rect = {});

    /// Throws if a pipeline slot has no binding of the same name. Unused bindings are ignored.
    void bind(const Pipeline& pipeline, const std::vector<Binding>& named_bindings);
    /// `bindings` must hold one entry per pipeline slot, in slot order.
    void bind_slots(const Pipeline& pipeline, std::span<const Binding> bindings);

    /// Sets the bound pipeline's push constants. This, set_mirrored(), dispatch() and the draws throw
    /// std::logic_error if no pipeline is bound. begin_pass() and end_pass() unbind it.
    template <typename Constants>
    void push_constants(const Constants& constants) {
        push_constant_bytes(&constants, sizeof constants);
    }

    void dispatch(std::uint32_t groups_x, std::uint32_t groups_y = 1, std::uint32_t groups_z = 1);

    /// Clip space has +Y up, as in Direct3D.
    void begin_pass(const PassOptions& pass);
    void end_pass();
    /// Both rectangles are in pixels. begin_pass() resets them to the whole attachment and the render area.
    void set_viewport(const VkRect2D& viewport, const VkRect2D& scissor);
    /// Flips the front-face winding until the next bind, for transforms with a negative determinant.
    void set_mirrored(bool mirrored);
    void set_mesh(std::span<const Buffer> vertex_streams, const Buffer& indices, std::uint32_t index_size = 4);
    void draw(std::uint32_t vertex_count, std::uint32_t instance_count = 1);
    void draw_indexed(std::uint32_t index_count, std::uint32_t instance_count = 1, std::uint32_t first_instance = 0,
                      std::uint32_t first_index = 0);

    /// Writes a timestamp after all earlier commands complete, and returns its index.
    int write_timestamp();
    /// GPU time between two timestamps of the last executed recording. Call it before recording again.
    [[nodiscard]] double get_elapsed_ms(int start_index, int end_index) const;

    /// Submits the recording without waiting. The semaphores synchronize with a swapchain, and may be null.
    void submit(VkSemaphore wait_semaphore = nullptr, VkSemaphore signal_semaphore = nullptr);
    void wait();
    /// submit(), then wait().
    void submit_and_wait();
    /// Discards an incomplete recording, for example after an exception.
    void discard();

private:
    static constexpr int timestamps_per_pool = 256;

    void begin_recording();
    void check_pipeline_bound(std::string_view function_name) const;
    void initialize_layout(const Texture& texture);
    void begin_transfer(const Buffer& source, const Buffer& destination);
    void transition_attachments(const PassOptions& pass, TextureUsage old_usage, TextureUsage new_usage);
    void write_descriptors(const Pipeline::State& pipeline, std::span<const Binding> bindings);
    void push_constant_bytes(const void* constants, std::size_t byte_count);
    VkDescriptorSet allocate_descriptor_set(VkDescriptorSetLayout layout);
    void retain_resources(const Binding& binding);

    Object object_;
    VkCommandPool command_pool_ = nullptr;
    VkCommandBuffer command_buffer_ = nullptr;
    VkFence fence_ = nullptr;
    enum class Phase { idle, recording, running } phase_ = Phase::idle;

    BarrierBatch barriers_;
    std::vector<std::shared_ptr<const Object>> retained_objects_;
    std::vector<std::shared_ptr<Texture::State>> initialized_textures_;
    Buffer transient_buffer_;
    std::size_t transient_offset_ = 0;
    std::vector<VkDescriptorPool> descriptor_pools_;
    std::size_t descriptor_pool_index_ = 0;
    // Scratch storage of write_descriptors(), reused to avoid heap allocations in each draw.
    std::vector<VkWriteDescriptorSet> descriptor_writes_;
    std::vector<VkDescriptorBufferInfo> buffer_descriptors_;
    std::vector<VkDescriptorImageInfo> image_descriptors_;
    std::vector<VkQueryPool> timestamp_pools_;
    int timestamp_count_ = 0;
    const Pipeline::State* bound_pipeline_ = nullptr;
    std::optional<PassOptions> active_pass_;
    // The current pass's state, to skip redundant commands.
    std::optional<VkFrontFace> front_face_;
    std::vector<std::pair<VkBuffer, VkDeviceSize>> vertex_streams_;
    std::tuple<VkBuffer, VkDeviceSize, std::uint32_t> index_buffer_;
};

}  // namespace relief::gpu

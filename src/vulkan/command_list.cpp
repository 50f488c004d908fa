// Command buffer lifecycle: transient memory, resource retention, timestamps and submission.
#include "vulkan/command_list.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <thread>

namespace relief::gpu {

CommandList::CommandList(const Device& device) : object_(device, "commands", "commands") {
    command_pool_ = object_.create(
        vkCreateCommandPool, vkDestroyCommandPool,
        {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = device.get_handles().queue_family});
    const VkCommandBufferAllocateInfo allocate_info{
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = command_pool_, .commandBufferCount = 1};
    check_result(vkAllocateCommandBuffers(device.get_handles().device, &allocate_info, &command_buffer_),
                 "vkAllocateCommandBuffers");
    fence_ = object_.create(vkCreateFence, vkDestroyFence, {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

CommandList::~CommandList() {
    discard();
}

VkCommandBuffer CommandList::get_handle() {
    if (phase_ != Phase::recording) begin_recording();
    return command_buffer_;
}

void CommandList::begin_recording() {
    wait();
    VkDevice vk_device = get_device().get_handles().device;
    for (VkDescriptorPool descriptor_pool : descriptor_pools_) vkResetDescriptorPool(vk_device, descriptor_pool, 0);
    descriptor_pool_index_ = 0;
    transient_offset_ = 0;
    timestamp_count_ = 0;
    const VkCommandBufferBeginInfo begin_info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                              .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check_result(vkBeginCommandBuffer(command_buffer_, &begin_info), "vkBeginCommandBuffer");
    phase_ = Phase::recording;
}

Buffer CommandList::allocate_transient(std::size_t byte_count) {
    constexpr std::size_t alignment = 256;  // the largest min*OffsetAlignment that Vulkan allows
    constexpr std::size_t max_suballocation_size = 1 << 18;
    get_handle();
    if (byte_count > max_suballocation_size) {
        Buffer dedicated_buffer(get_device(), {.name = "staging", .size = byte_count, .memory = MemoryUsage::upload});
        retained_objects_.push_back(dedicated_buffer.object_);
        return dedicated_buffer;
    }
    if (!transient_buffer_ || transient_offset_ + byte_count > transient_buffer_.size()) {
        retained_objects_.push_back(transient_buffer_.object_);
        const std::size_t new_size = std::max(2 * transient_buffer_.size(), max_suballocation_size);
        transient_buffer_ =
            Buffer(get_device(), {.name = "transient", .size = new_size, .memory = MemoryUsage::upload});
        transient_offset_ = 0;
    }
    const Buffer allocation = transient_buffer_.slice(transient_offset_, byte_count);
    transient_offset_ += (byte_count + alignment - 1) / alignment * alignment;
    return allocation;
}

Buffer CommandList::allocate_transient(std::span<const std::byte> contents) {
    Buffer allocation = allocate_transient(contents.size());
    std::ranges::copy(contents, allocation.get_mapped_bytes().begin());
    return allocation;
}

void CommandList::retain_resources(const Binding& binding) {
    if (binding.buffer) retained_objects_.push_back(binding.buffer.object_);
    if (binding.sampler) retained_objects_.push_back(binding.sampler.object_);
    if (binding.texture) initialize_layout(binding.texture);
}

void CommandList::initialize_layout(const Texture& texture) {
    get_handle();
    retained_objects_.push_back(texture.state_);
    if (texture.state_->is_layout_initialized) return;
    if (active_pass_) throw std::logic_error(texture.get_options().name + " is sampled before it is initialized");
    barriers_.add_transition(texture, TextureUsage::undefined, TextureUsage::shader);
    barriers_.flush(command_buffer_);
    texture.state_->is_layout_initialized = true;
    initialized_textures_.push_back(texture.state_);
}

int CommandList::write_timestamp() {
    get_handle();
    const std::size_t pool_index = timestamp_count_ / timestamps_per_pool;
    const std::uint32_t query_index = timestamp_count_ % timestamps_per_pool;
    if (pool_index == timestamp_pools_.size()) {
        timestamp_pools_.push_back(object_.create(vkCreateQueryPool, vkDestroyQueryPool,
                                                  {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                                   .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                                   .queryCount = timestamps_per_pool}));
    }
    if (query_index == 0)
        vkResetQueryPool(get_device().get_handles().device, timestamp_pools_[pool_index], 0, timestamps_per_pool);
    vkCmdWriteTimestamp(command_buffer_, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamp_pools_[pool_index],
                        query_index);
    return timestamp_count_++;
}

double CommandList::get_elapsed_ms(int start_index, int end_index) const {
    const auto read_ticks = [&](int index) {
        std::int64_t value = 0;
        check_result(
            vkGetQueryPoolResults(get_device().get_handles().device, timestamp_pools_.at(index / timestamps_per_pool),
                                  index % timestamps_per_pool, 1, sizeof value, &value, sizeof value,
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
            "vkGetQueryPoolResults");
        return value;
    };
    return static_cast<double>(read_ticks(end_index) - read_ticks(start_index)) *
           get_device().get_info().limits.timestampPeriod / 1e6;
}

void CommandList::submit(VkSemaphore wait_semaphore, VkSemaphore signal_semaphore) {
    barriers_.flush_for_submit(get_handle());
    constexpr VkPipelineStageFlags any_stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo submit_info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                   .waitSemaphoreCount = wait_semaphore != nullptr ? 1U : 0U,
                                   .pWaitSemaphores = &wait_semaphore,
                                   .pWaitDstStageMask = &any_stage,
                                   .commandBufferCount = 1,
                                   .pCommandBuffers = &command_buffer_,
                                   .signalSemaphoreCount = signal_semaphore != nullptr ? 1U : 0U,
                                   .pSignalSemaphores = &signal_semaphore};
    VkResult result = vkEndCommandBuffer(command_buffer_);
    const std::string_view function_name = result == VK_SUCCESS ? "vkQueueSubmit" : "vkEndCommandBuffer";
    if (result == VK_SUCCESS) result = get_device().submit(submit_info, fence_);
    if (result == VK_SUCCESS) {
        phase_ = Phase::running;
        initialized_textures_.clear();
    } else {
        discard();  // an ended command buffer accepts no more commands
    }
    check_result(result, function_name);
}

void CommandList::wait() {
    if (phase_ != Phase::running) return;
    // Spin first: a blocking wait adds 0.1 ms, which matters for short frames. Software drivers need the CPU core.
    const auto spin_deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (!get_device().get_info().is_software && std::chrono::steady_clock::now() < spin_deadline &&
           vkGetFenceStatus(get_device().get_handles().device, fence_) == VK_NOT_READY) {
        std::this_thread::yield();
    }
    const VkResult result = vkWaitForFences(get_device().get_handles().device, 1, &fence_, VK_TRUE, UINT64_MAX);
    if (result == VK_SUCCESS) phase_ = Phase::idle;
    discard();
    check_result(result, "vkWaitForFences");
}

void CommandList::submit_and_wait() {
    submit();
    wait();
}

void CommandList::discard() {
    if (phase_ == Phase::running) vkWaitForFences(get_device().get_handles().device, 1, &fence_, VK_TRUE, UINT64_MAX);
    vkResetFences(get_device().get_handles().device, 1, &fence_);
    vkResetCommandPool(get_device().get_handles().device, command_pool_, 0);
    for (const auto& texture : initialized_textures_) texture->is_layout_initialized = false;
    initialized_textures_.clear();
    retained_objects_.clear();
    barriers_ = {};
    active_pass_.reset();
    bound_pipeline_ = nullptr;
    phase_ = Phase::idle;
}

}  // namespace relief::gpu

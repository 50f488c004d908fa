// Descriptor binding, dispatches, render passes and draws.
#include <algorithm>
#include <format>
#include <stdexcept>
#include <utility>

#include "relief/error.hpp"
#include "vulkan/command_list.hpp"

namespace relief::gpu {
namespace {

VkRenderingAttachmentInfo make_attachment_info(const Texture& texture, const PassOptions& pass, bool clear) {
    return {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
            .imageView = texture ? texture.get_view(pass.level, pass.layer) : nullptr,
            .imageLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
            .loadOp = clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
            .storeOp = VK_ATTACHMENT_STORE_OP_STORE};
}

/// Whether `binding` holds the resources that a descriptor of `kind` needs. Drivers crash on unwritten descriptors.
bool is_binding_complete(const Binding& binding, ResourceKind kind) {
    if (kind == ResourceKind::uniform_block || kind == ResourceKind::storage_block) return bool(binding.buffer);
    if (kind == ResourceKind::sampler) return bool(binding.sampler);
    return binding.texture && (kind != ResourceKind::sampled_texture || binding.sampler);
}

VkDescriptorImageInfo make_descriptor_image_info(const Binding& binding, ResourceKind kind) {
    const Texture& texture = binding.texture;
    if (kind == ResourceKind::sampler) return {binding.sampler.get_handle()};
    return {binding.sampler.get_handle(),
            kind == ResourceKind::storage_image ? texture.get_view(binding.level, 0) : texture.get_view(),
            texture.get_default_layout()};
}

}  // namespace

VkDescriptorSet CommandList::allocate_descriptor_set(VkDescriptorSetLayout layout) {
    for (;; ++descriptor_pool_index_) {
        const bool is_new = descriptor_pool_index_ == descriptor_pools_.size();
        if (is_new) {
            constexpr std::uint32_t max_sets = 128;
            constexpr std::uint32_t descriptors_per_type = 8 * max_sets;
            constexpr VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_SAMPLER, descriptors_per_type},
                                                      {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, descriptors_per_type},
                                                      {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, descriptors_per_type},
                                                      {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, descriptors_per_type},
                                                      {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, descriptors_per_type},
                                                      {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, descriptors_per_type}};
            descriptor_pools_.push_back(object_.create(
                vkCreateDescriptorPool, vkDestroyDescriptorPool,
                {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, max_sets, std::size(sizes), sizes}));
        }
        const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                               descriptor_pools_[descriptor_pool_index_], 1, &layout};
        VkDescriptorSet set = nullptr;
        const VkResult result = vkAllocateDescriptorSets(get_device().get_handles().device, &info, &set);
        if (result == VK_SUCCESS) return set;
        if (is_new) check_result(result, "vkAllocateDescriptorSets");
    }
}

void CommandList::bind(const Pipeline& pipeline, const std::vector<Binding>& named_bindings) {
    std::vector<Binding> ordered_bindings;
    for (const ShaderResource& slot : pipeline.get_slots()) {
        auto found = std::ranges::find(named_bindings, slot.name, &Binding::name);
        if (found == named_bindings.end()) found = std::ranges::find(named_bindings, slot.alias, &Binding::name);
        ordered_bindings.push_back(found != named_bindings.end() ? *found : Binding());
    }
    bind_slots(pipeline, ordered_bindings);
}

void CommandList::bind_slots(const Pipeline& pipeline, std::span<const Binding> bindings) {
    const Pipeline::State& state = *pipeline.state_;
    get_handle();
    if (bound_pipeline_ != &state) {
        retained_objects_.push_back(pipeline.state_);
        vkCmdBindPipeline(command_buffer_, state.bind_point, state.handle);
        bound_pipeline_ = &state;
    }
    if (active_pass_) set_mirrored(false);
    if (state.has_fragment_storage) barriers_.mark_graphics_storage_access();
    if (!state.slots.empty()) write_descriptors(state, bindings);
}

void CommandList::write_descriptors(const Pipeline::State& pipeline, std::span<const Binding> bindings) {
    VkDescriptorSet set = pipeline.uses_push_descriptors ? nullptr : allocate_descriptor_set(pipeline.set_layout);
    descriptor_writes_.clear();
    buffer_descriptors_.resize(pipeline.slots.size());
    image_descriptors_.resize(pipeline.slots.size());
    for (std::uint32_t i = 0; i < pipeline.slots.size(); ++i) {
        const ShaderResource& slot = pipeline.slots[i];
        const Binding& binding = bindings[i];
        if (!is_binding_complete(binding, slot.kind))
            throw Error(pipeline.get_name(), "no resource is bound to '" + slot.name + "'");
        retain_resources(binding);
        if (binding.buffer) {
            buffer_descriptors_[i] = {binding.buffer.get_handle(), binding.buffer.get_offset(),
                                      std::max<std::size_t>(binding.buffer.size(), 4)};
        } else {
            image_descriptors_[i] = make_descriptor_image_info(binding, slot.kind);
        }
        for (std::uint32_t element = 0; element < slot.count; ++element) {
            descriptor_writes_.push_back({VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, i, element, 1,
                                          pipeline.bindings[i].descriptorType, &image_descriptors_[i],
                                          &buffer_descriptors_[i]});
        }
    }
    const DeviceHandles& handles = get_device().get_handles();
    if (pipeline.uses_push_descriptors) {
        handles.push_descriptor_set(command_buffer_, pipeline.bind_point, pipeline.layout, 0, descriptor_writes_.size(),
                                    descriptor_writes_.data());
        return;
    }
    vkUpdateDescriptorSets(handles.device, descriptor_writes_.size(), descriptor_writes_.data(), 0, nullptr);
    vkCmdBindDescriptorSets(command_buffer_, pipeline.bind_point, pipeline.layout, 0, 1, &set, 0, nullptr);
}

void CommandList::check_pipeline_bound(std::string_view function_name) const {
    if (bound_pipeline_ == nullptr)
        throw std::logic_error(std::format("CommandList::{}() requires a bound pipeline", function_name));
}

void CommandList::push_constant_bytes(const void* constants, std::size_t byte_count) {
    check_pipeline_bound("push_constants");
    const Pipeline::State& pipeline = *bound_pipeline_;
    const VkPushConstantRange& range = pipeline.push_constant_range;
    const std::uint32_t used_size = std::min<std::size_t>(byte_count, range.size);
    if (used_size > 0) vkCmdPushConstants(command_buffer_, pipeline.layout, range.stageFlags, 0, used_size, constants);
}

void CommandList::dispatch(std::uint32_t groups_x, std::uint32_t groups_y, std::uint32_t groups_z) {
    check_pipeline_bound("dispatch");
    barriers_.add_command(CommandType::compute);
    barriers_.flush(command_buffer_);
    vkCmdDispatch(command_buffer_, groups_x, groups_y, groups_z);
}

void CommandList::transition_attachments(const PassOptions& pass, TextureUsage old_usage, TextureUsage new_usage) {
    for (const Texture* texture : {&pass.color, &pass.depth}) {
        if (*texture) barriers_.add_transition(*texture, old_usage, new_usage, pass.level, pass.layer);
    }
    barriers_.flush(command_buffer_);
}

void CommandList::begin_pass(const PassOptions& pass) {
    for (const Texture* texture : {&pass.color, &pass.depth}) {
        if (*texture) initialize_layout(*texture);
    }
    barriers_.add_command(CommandType::graphics);
    transition_attachments(pass, TextureUsage::shader, TextureUsage::attachment);
    VkRenderingAttachmentInfo color = make_attachment_info(pass.color, pass, pass.clear_color.has_value());
    if (pass.clear_color) std::ranges::copy(*pass.clear_color, color.clearValue.color.float32);
    VkRenderingAttachmentInfo depth = make_attachment_info(pass.depth, pass, pass.clear_depth.has_value());
    depth.clearValue.depthStencil.depth = pass.clear_depth.value_or(1);

    const VkExtent3D size = (pass.color ? pass.color : pass.depth).get_extent(pass.level);
    const VkRect2D full_rect{{}, {size.width, size.height}};
    const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .renderArea = pass.render_area.value_or(full_rect),
                               .layerCount = 1,
                               .colorAttachmentCount = pass.color ? 1U : 0U,
                               .pColorAttachments = &color,
                               .pDepthAttachment = pass.depth ? &depth : nullptr};
    vkCmdBeginRendering(command_buffer_, &info);
    active_pass_ = pass;
    bound_pipeline_ = nullptr;
    front_face_.reset();
    vertex_streams_.clear();
    index_buffer_ = {};
    set_viewport(full_rect, info.renderArea);
}

void CommandList::end_pass() {
    vkCmdEndRendering(command_buffer_);
    const PassOptions pass = *std::exchange(active_pass_, std::nullopt);
    bound_pipeline_ = nullptr;
    transition_attachments(pass, TextureUsage::attachment, TextureUsage::shader);
}

void CommandList::set_viewport(const VkRect2D& viewport, const VkRect2D& scissor) {
    const auto height = static_cast<float>(viewport.extent.height);
    const VkViewport flipped{static_cast<float>(viewport.offset.x),
                             viewport.offset.y + height,
                             static_cast<float>(viewport.extent.width),
                             -height,
                             0,
                             1};
    vkCmdSetViewport(command_buffer_, 0, 1, &flipped);
    vkCmdSetScissor(command_buffer_, 0, 1, &scissor);
}

void CommandList::set_mirrored(bool mirrored) {
    check_pipeline_bound("set_mirrored");
    const bool clockwise = (bound_pipeline_->front_face == FrontFace::clockwise) != mirrored;
    const VkFrontFace front_face = clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE;
    if (std::exchange(front_face_, front_face) != front_face) vkCmdSetFrontFace(command_buffer_, front_face);
}

void CommandList::set_mesh(std::span<const Buffer> vertex_streams, const Buffer& indices, std::uint32_t index_size) {
    vertex_streams_.resize(vertex_streams.size());
    for (std::uint32_t i = 0; i < vertex_streams.size(); ++i) {
        const std::pair<VkBuffer, VkDeviceSize> stream(vertex_streams[i].get_handle(), vertex_streams[i].get_offset());
        if (std::exchange(vertex_streams_[i], stream) == stream) continue;
        retain_resources({{}, vertex_streams[i]});
        vkCmdBindVertexBuffers(command_buffer_, i, 1, &stream.first, &stream.second);
    }
    const decltype(index_buffer_) index_buffer(indices.get_handle(), indices.get_offset(), index_size);
    if (std::exchange(index_buffer_, index_buffer) == index_buffer) return;
    retain_resources({{}, indices});
    vkCmdBindIndexBuffer(command_buffer_, indices.get_handle(), indices.get_offset(),
                         index_size == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
}

void CommandList::draw(std::uint32_t vertex_count, std::uint32_t instance_count) {
    check_pipeline_bound("draw");
    vkCmdDraw(command_buffer_, vertex_count, instance_count, 0, 0);
}

void CommandList::draw_indexed(std::uint32_t index_count, std::uint32_t instance_count, std::uint32_t first_instance,
                               std::uint32_t first_index) {
    check_pipeline_bound("draw_indexed");
    vkCmdDrawIndexed(command_buffer_, index_count, instance_count, first_index, 0, first_instance);
}

}  // namespace relief::gpu

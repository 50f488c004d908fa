#include "vulkan/pipeline.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "relief/error.hpp"
#include "shader/shader_spirv.hpp"

namespace relief::gpu {
namespace {

/// Maps an enumerator to its Vulkan value. `values` must be in the enum's declaration order.
template <typename Value, std::size_t count, typename Enum>
Value map_enum(const Value (&values)[count], Enum enumerator) {
    return values[static_cast<std::size_t>(enumerator)];
}

/// A superset of the variable ids that instructions read or write. It excludes variables that are only declared.
std::set<std::uint32_t> find_used_pointers(const SpirvModule& module) {
    std::set<std::uint32_t> used;
    for (const auto& [op, operands] : module.instructions) {
        if (op == SpvOpLoad || op == SpvOpAccessChain || op == SpvOpInBoundsAccessChain || op == SpvOpArrayLength ||
            op == SpvOpImageTexelPointer || op == SpvOpCopyObject || op == SpvOpFunctionCall) {
            used.insert(operands.begin() + 2, op == SpvOpFunctionCall ? operands.end() : operands.begin() + 3);
        }
        if (op == SpvOpStore || op == SpvOpCopyMemory) used.insert(operands.begin(), operands.begin() + 2);
    }
    return used;
}

VkPipelineColorBlendAttachmentState make_blend_state(BlendMode blend) {
    struct BlendFactors {
        VkBlendFactor source, destination, source_alpha, destination_alpha;
    };
    constexpr VkBlendFactor zero = VK_BLEND_FACTOR_ZERO;
    constexpr VkBlendFactor one = VK_BLEND_FACTOR_ONE;
    constexpr VkBlendFactor one_minus_src_alpha = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA;
    const auto factors =
        map_enum<BlendFactors>({{one, zero, one, zero},
                                {VK_BLEND_FACTOR_SRC_ALPHA, one_minus_src_alpha, one, one_minus_src_alpha},
                                {one, one_minus_src_alpha, one, one_minus_src_alpha},
                                {one, one, zero, one},
                                {VK_BLEND_FACTOR_DST_COLOR, zero, zero, one}},
                               blend);
    return {.blendEnable = blend != BlendMode::none ? VK_TRUE : VK_FALSE,
            .srcColorBlendFactor = factors.source,
            .dstColorBlendFactor = factors.destination,
            .srcAlphaBlendFactor = factors.source_alpha,
            .dstAlphaBlendFactor = factors.destination_alpha,
            .colorWriteMask = 0xF};
}

VkPipelineRasterizationStateCreateInfo make_rasterization_state(const RenderState& state) {
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .polygonMode = state.wireframe ? VK_POLYGON_MODE_LINE : VK_POLYGON_MODE_FILL,
            .cullMode = map_enum<VkCullModeFlags>({VK_CULL_MODE_BACK_BIT, VK_CULL_MODE_FRONT_BIT, VK_CULL_MODE_NONE},
                                                  state.cull),
            .lineWidth = 1};
}

VkPipelineDepthStencilStateCreateInfo make_depth_stencil_state(const RenderState& state, bool is_reversed_z) {
    const VkCompareOp nearer = is_reversed_z ? VK_COMPARE_OP_GREATER : VK_COMPARE_OP_LESS;
    const VkCompareOp nearer_or_equal = is_reversed_z ? VK_COMPARE_OP_GREATER_OR_EQUAL : VK_COMPARE_OP_LESS_OR_EQUAL;
    const VkCompareOp farther = is_reversed_z ? VK_COMPARE_OP_LESS : VK_COMPARE_OP_GREATER;
    const VkCompareOp farther_or_equal = is_reversed_z ? VK_COMPARE_OP_LESS_OR_EQUAL : VK_COMPARE_OP_GREATER_OR_EQUAL;
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
            .depthTestEnable = state.depth_write || state.depth_test != DepthTest::always ? VK_TRUE : VK_FALSE,
            .depthWriteEnable = state.depth_write ? VK_TRUE : VK_FALSE,
            .depthCompareOp = map_enum({nearer_or_equal, nearer, VK_COMPARE_OP_EQUAL, farther, farther_or_equal,
                                        VK_COMPARE_OP_NOT_EQUAL, VK_COMPARE_OP_ALWAYS, VK_COMPARE_OP_NEVER},
                                       state.depth_test)};
}

std::vector<VkVertexInputAttributeDescription> select_used_attributes(const CompiledShader& vertex,
                                                                      const std::vector<VertexAttribute>& available) {
    std::vector<VkVertexInputAttributeDescription> used_attributes;
    for (const StageVariable& input : vertex.inputs) {
        const auto found = std::ranges::find(available, input.location, &VertexAttribute::location);
        if (found == available.end())
            throw Error(vertex.name, "the vertex layout has no attribute for " + input.semantic);
        used_attributes.push_back({found->location, found->stream, found->format, found->offset});
    }
    return used_attributes;
}

}  // namespace

VkPipelineShaderStageCreateInfo Pipeline::State::add_stage(const CompiledShader& shader) {
    const auto stage =
        map_enum({VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_FRAGMENT_BIT, VK_SHADER_STAGE_COMPUTE_BIT}, shader.stage);
    SpirvModule module(shader.spirv);
    const std::set<std::uint32_t> used = find_used_pointers(module);
    for (auto& [op, operands] : module.instructions) {
        if (op != SpvOpDecorate || operands[1] != SpvDecorationBinding || !used.contains(operands[0])) continue;
        const std::pair set_and_binding(module.find_decoration(operands[0], SpvDecorationDescriptorSet).value_or(0),
                                        operands[2]);
        const auto resource = std::ranges::find(shader.resources, set_and_binding, [](const auto& candidate) {
            return std::pair(candidate.set, candidate.binding);
        });
        if (resource == shader.resources.end()) {
            throw Error(shader.name, std::format("unsupported resource type at set={}, binding={}",
                                                 set_and_binding.first, set_and_binding.second));
        }
        operands[2] = slots.size();
        const auto type = map_enum({VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                    VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
                                    VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
                                   resource->kind);
        bindings.push_back({operands[2], type, resource->count, static_cast<VkShaderStageFlags>(stage)});
        slots.push_back(*resource);
        has_fragment_storage |= shader.stage == ShaderStage::fragment &&
                                (type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
    }
    for (auto& [op, operands] : module.instructions) {
        if (op == SpvOpDecorate && operands[1] == SpvDecorationDescriptorSet && used.contains(operands[0]))
            operands[2] = 0;
    }
    if (shader.push_constant_size > 0) push_constant_range.stageFlags |= stage;
    push_constant_range.size = std::max(push_constant_range.size, shader.push_constant_size);

    const std::vector<std::uint32_t> spirv = module.to_words();
    const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = spirv.size() * sizeof(std::uint32_t),
                                        .pCode = spirv.data()};
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = stage,
            .module = create(vkCreateShaderModule, vkDestroyShaderModule, info),
            .pName = "main"};
}

void Pipeline::State::create_layout() {
    std::uint32_t descriptor_count = 0;
    for (const ShaderResource& slot : slots) descriptor_count += slot.count;
    uses_push_descriptors = descriptor_count > 0 && descriptor_count <= get_device().get_info().max_push_descriptors;
    VkDescriptorSetLayoutCreateFlags flags = 0;
    if (uses_push_descriptors) flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
    set_layout = create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                        {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                         .flags = flags,
                         .bindingCount = static_cast<std::uint32_t>(bindings.size()),
                         .pBindings = bindings.data()});
    layout = create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                    {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                     .setLayoutCount = 1,
                     .pSetLayouts = &set_layout,
                     .pushConstantRangeCount = push_constant_range.size > 0 ? 1U : 0U,
                     .pPushConstantRanges = &push_constant_range});
}

Pipeline::Pipeline(const Device& device, const CompiledShader& compute_shader, const ComputeOptions& options)
    : state_(std::make_shared<State>(device, "pipeline", compute_shader.name)) {
    const std::vector<std::uint32_t>& constants = options.constants;
    std::vector<VkSpecializationMapEntry> entries(constants.size());
    for (std::uint32_t id = 0; id < constants.size(); ++id) entries[id] = {id, 4 * id, 4};
    const VkSpecializationInfo specialization{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                              4 * constants.size(), constants.data()};
    VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                     .stage = state_->add_stage(compute_shader)};
    if (!constants.empty()) info.stage.pSpecializationInfo = &specialization;
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required_size{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = options.full_subgroup_width};
    if (options.full_subgroup_width > 0) {
        // local_size_x must be a multiple of every subgroup size that the driver may select.
        const DeviceInfo& device_info = device.get_info();
        info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
        if (device_info.max_subgroup_size <= options.full_subgroup_width) {
            info.stage.flags |= VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
        } else if (device_info.can_select_subgroup_size &&
                   device_info.min_subgroup_size <= options.full_subgroup_width) {
            info.stage.pNext = &required_size;
        } else {
            throw Error(compute_shader.name, std::format("{} has no subgroup size of at most {}", device_info.name,
                                                         options.full_subgroup_width));
        }
    }
    state_->create_layout();
    info.layout = state_->layout;
    state_->bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
    const VkResult result = vkCreateComputePipelines(device.get_handles().device, device.get_handles().pipeline_cache,
                                                     1, &info, nullptr, &state_->handle);
    state_->set_debug_name(VK_OBJECT_TYPE_PIPELINE,
                           state_->adopt(result, "vkCreateComputePipelines", state_->handle, vkDestroyPipeline));
}

Pipeline::Pipeline(const Device& device, const ShaderProgram& program, const GraphicsOptions& options)
    : state_(std::make_shared<State>(device, "pipeline", program.fragment.name)) {
    const VkPipelineShaderStageCreateInfo stages[] = {state_->add_stage(program.vertex),
                                                      state_->add_stage(program.fragment)};
    state_->create_layout();
    state_->front_face = options.state.front_face;

    const auto attributes = select_used_attributes(program.vertex, options.attributes);
    std::vector<VkVertexInputBindingDescription> streams(options.vertex_strides.size());
    for (std::uint32_t i = 0; i < streams.size(); ++i) streams[i] = {i, options.vertex_strides[i]};
    const VkPipelineVertexInputStateCreateInfo input{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = static_cast<std::uint32_t>(streams.size()),
        .pVertexBindingDescriptions = streams.data(),
        .vertexAttributeDescriptionCount = static_cast<std::uint32_t>(attributes.size()),
        .pVertexAttributeDescriptions = attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, .topology = options.topology};
    const VkPipelineViewportStateCreateInfo viewport{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
    const auto raster = make_rasterization_state(options.state);
    const VkPipelineMultisampleStateCreateInfo multisample{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = static_cast<VkSampleCountFlagBits>(options.sample_count)};
    const auto depth = make_depth_stencil_state(options.state, options.is_reversed_z);
    const std::uint32_t color_attachment_count = options.color_format == VK_FORMAT_UNDEFINED ? 0 : 1;
    const auto attachment = make_blend_state(options.state.blend);
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = color_attachment_count,
                                                    .pAttachments = &attachment};
    const VkDynamicState dynamic_states[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                                             VK_DYNAMIC_STATE_FRONT_FACE};
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                                   std::size(dynamic_states), dynamic_states};
    const VkPipelineRenderingCreateInfo formats{VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                nullptr,
                                                0,
                                                color_attachment_count,
                                                &options.color_format,
                                                options.depth_format};
    const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            &formats,
                                            0,
                                            std::size(stages),
                                            stages,
                                            &input,
                                            &assembly,
                                            nullptr,
                                            &viewport,
                                            &raster,
                                            &multisample,
                                            &depth,
                                            &blend,
                                            &dynamic,
                                            state_->layout};
    const VkResult result = vkCreateGraphicsPipelines(device.get_handles().device, device.get_handles().pipeline_cache,
                                                      1, &info, nullptr, &state_->handle);
    state_->set_debug_name(VK_OBJECT_TYPE_PIPELINE,
                           state_->adopt(result, "vkCreateGraphicsPipelines", state_->handle, vkDestroyPipeline));
}

}  // namespace relief::gpu

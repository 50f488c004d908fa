// Pipelines, with layouts derived from shader reflection.
#pragma once

#include <cstdint>

#include "shader/shader_compiler.hpp"
#include "vulkan/device.hpp"

namespace relief::gpu {

struct VertexAttribute {
    std::uint32_t location = 0;
    VkFormat format = VK_FORMAT_UNDEFINED;
    std::uint32_t offset = 0;
    std::uint32_t stream = 0;
};

struct GraphicsOptions {
    RenderState state;
    std::vector<VertexAttribute> attributes;    ///< attributes that the vertex shader does not read are ignored
    std::vector<std::uint32_t> vertex_strides;  ///< bytes per vertex, for each stream
    VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    VkFormat color_format = VK_FORMAT_UNDEFINED;  ///< VK_FORMAT_UNDEFINED: no attachment
    VkFormat depth_format = VK_FORMAT_UNDEFINED;
    int sample_count = 1;
    bool is_reversed_z = false;  ///< mirrors state.depth_test, so that DepthTest::less still means nearer
};

struct ComputeOptions {
    std::vector<std::uint32_t> constants;  ///< element i is the specialization constant with constant_id i
    /// For a shader that assumes that every lane of a subgroup is active: its local_size_x, a power of two. Otherwise
    /// 0.
    std::uint32_t full_subgroup_width = 0;
};

/// A reference-counted handle. Construction is thread safe.
class Pipeline {
public:
    Pipeline() = default;
    Pipeline(const Device& device, const CompiledShader& compute_shader, const ComputeOptions& options = {});
    Pipeline(const Device& device, const ShaderProgram& program, const GraphicsOptions& options);

    explicit operator bool() const { return state_ != nullptr; }
    [[nodiscard]] const std::string& get_name() const { return state_->get_name(); }

    /// The resources that the stages statically use. Bindings are remapped so that slot i is set 0, binding i.
    [[nodiscard]] const std::vector<ShaderResource>& get_slots() const { return state_->slots; }

private:
    friend class CommandList;
    struct State : Object {
        using Object::Object;
        VkPipelineShaderStageCreateInfo add_stage(const CompiledShader& shader);
        void create_layout();

        std::vector<ShaderResource> slots;
        std::vector<VkDescriptorSetLayoutBinding> bindings;
        bool uses_push_descriptors = false;
        bool has_fragment_storage = false;  ///< whether draws may write a buffer or a storage image
        VkPushConstantRange push_constant_range{};
        VkDescriptorSetLayout set_layout = nullptr;
        VkPipelineLayout layout = nullptr;
        VkPipelineBindPoint bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
        FrontFace front_face = FrontFace::counter_clockwise;
        VkPipeline handle = nullptr;
    };
    std::shared_ptr<State> state_;
};

}  // namespace relief::gpu

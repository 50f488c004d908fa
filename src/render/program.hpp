// A vertex and fragment shader pair, with its cache of pipeline variants.
#pragma once

#include <map>
#include <tuple>

#include "render/layer.hpp"

namespace relief::render {

/// The pass state that a pipeline depends on.
struct PipelineTarget {
    VkFormat color_format = VK_FORMAT_UNDEFINED;
    VkFormat depth_format = VK_FORMAT_UNDEFINED;
    int sample_count = 1;
    bool is_reversed_z = false;
    Defines defines;  ///< added to the fragment shader's
    auto operator<=>(const PipelineTarget&) const = default;
};

PipelineTarget make_pipeline_target(const gpu::PassOptions& pass, Defines defines = {});

/// Compiles variants on demand. Not thread safe.
class Program {
public:
    Program(gpu::Device device, ShaderSource vertex, ShaderSource fragment, VertexLayout layout);
    /// A fullscreen-triangle program. `fragment_file` is a file name in shaders/passes.
    Program(gpu::Device device, const std::string& fragment_file);

    /// Supplies the variant with no additional defines, so that its source files are not read again.
    void set_base_variant(ShaderProgram compiled) { compiled_[{}] = std::move(compiled); }

    const gpu::Pipeline& get_pipeline(const PipelineTarget& target, const RenderState& state);
    [[nodiscard]] bool has_pipeline(const PipelineTarget& target, const RenderState& state) const {
        return pipelines_.contains(std::tie(target, state));
    }

    /// The complete set of defines for the fragment shader.
    [[nodiscard]] Defines get_defines(const PipelineTarget& target) const;

private:
    gpu::Device device_;
    ShaderSource vertex_;
    ShaderSource fragment_;
    VertexLayout layout_;
    std::map<Defines, ShaderProgram> compiled_;
    std::map<std::tuple<PipelineTarget, RenderState>, gpu::Pipeline, std::less<>> pipelines_;
};

ShaderSource make_builtin_source(const std::string& file, ShaderStage stage, Defines defines = {});

/// The render state for fullscreen passes.
inline constexpr RenderState fullscreen_state{
    .cull = CullMode::none, .depth_test = DepthTest::always, .depth_write = false};

}  // namespace relief::render

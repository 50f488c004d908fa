#include "render/program.hpp"

namespace relief::render {

PipelineTarget make_pipeline_target(const gpu::PassOptions& pass, Defines defines) {
    const auto get_format = [](const gpu::Texture& texture) {
        return texture ? texture.get_options().format : VK_FORMAT_UNDEFINED;
    };
    return {get_format(pass.color), get_format(pass.depth),
            (pass.color ? pass.color : pass.depth).get_options().sample_count,
            pass.depth && pass.depth.get_options().is_reversed_z, std::move(defines)};
}

ShaderSource make_builtin_source(const std::string& file, ShaderStage stage, Defines defines) {
    return {.file = file, .stage = stage, .defines = std::move(defines), .embedded = true};
}

Program::Program(gpu::Device device, ShaderSource vertex, ShaderSource fragment, VertexLayout layout)
    : device_(std::move(device)),
      vertex_(std::move(vertex)),
      fragment_(std::move(fragment)),
      layout_(std::move(layout)) {}

Program::Program(gpu::Device device, const std::string& fragment_file)
    : Program(std::move(device), make_builtin_source("passes/screen.vert", ShaderStage::vertex),
              make_builtin_source("passes/" + fragment_file, ShaderStage::fragment), {}) {}

Defines Program::get_defines(const PipelineTarget& target) const {
    Defines merged = fragment_.defines;
    merged.insert(target.defines.begin(), target.defines.end());
    return merged;
}

const gpu::Pipeline& Program::get_pipeline(const PipelineTarget& target, const RenderState& state) {
    if (const auto found = pipelines_.find(std::tie(target, state)); found != pipelines_.end()) return found->second;
    if (!compiled_.contains(target.defines)) {
        ShaderSource fragment = fragment_;
        fragment.defines = get_defines(target);
        compiled_.emplace(target.defines, compile_program(vertex_, fragment));
    }
    const gpu::Pipeline pipeline(device_, compiled_.at(target.defines),
                                 {.state = state,
                                  .attributes = layout_.attributes,
                                  .vertex_strides = layout_.vertex_strides,
                                  .color_format = target.color_format,
                                  .depth_format = target.depth_format,
                                  .sample_count = target.sample_count,
                                  .is_reversed_z = target.is_reversed_z});
    return pipelines_.emplace(std::tuple(target, state), pipeline).first->second;
}

}  // namespace relief::render

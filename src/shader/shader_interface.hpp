// Location assignment and linking for stage inputs and outputs.
#pragma once

#include "shader/shader_reflection.hpp"
#include "shader/shader_spirv.hpp"

namespace relief {

/// Assigns locations in `module`, and fills `shader.inputs` and `shader.outputs`. Its name and stage must be set.
void assign_locations(SpirvModule& module, const ShaderReflection& reflection, CompiledShader& shader);

/// Remaps each fragment input to the location of its vertex output, and each vertex input to its mesh attribute.
void link_stages(ShaderProgram& program, bool standard_vertex_shader);

}  // namespace relief

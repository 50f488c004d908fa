// Translates GLSL and HLSL to SPIR-V with glslang.
#pragma once

#include <cstdint>

#include "shader/hlsl_dialect.hpp"
#include "shader/shader_files.hpp"

namespace relief {

/// A module before location assignment, with the source metadata that SPIR-V cannot represent.
struct TranslatedShader {
    std::vector<std::uint32_t> spirv;
    std::map<std::string, std::vector<float>> defaults;
    std::map<std::string, SamplerState> sampler_states;
};

TranslatedShader translate_glsl(const ShaderSource& source, ShaderFiles& files);

/// Contains all HLSL-specific compilation. The result must be passed through legalize_spirv().
TranslatedShader translate_hlsl(const ShaderSource& source, ShaderFiles& files);

}  // namespace relief

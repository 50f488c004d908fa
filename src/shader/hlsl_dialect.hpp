// Source rewrites for the Direct3D 9 and 10 HLSL features that glslang does not support.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/render_state.hpp"
#include "shader/shader_spirv.hpp"

namespace relief {

struct SamplerState {
    SamplerOverrides overrides;
    std::string texture;
};

struct AdaptedHlsl {
    std::string text;
    std::map<std::string, SamplerState> sampler_states;
};

/// Rewrites preprocessed HLSL, preserving line numbers: removes techniques, state blocks and Direct3D 9 `texture`
/// declarations, infers each `sampler`'s type from its use, and moves uniform initializers into constants.
AdaptedHlsl adapt_hlsl(std::string_view source);

/// glslang's fmod and % take the sign of the divisor, whereas HLSL specifies the sign of the dividend.
void fix_remainder_signs(SpirvModule& module);

}  // namespace relief

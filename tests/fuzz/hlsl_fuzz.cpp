// Fuzzes the translation of Direct3D HLSL dialects that runs before glslang.
#include "fuzzing.hpp"
#include "pipeline/shader_sources/shader_tokens.hpp"
#include "shader/hlsl_dialect.hpp"

namespace relief::fuzz {

void fuzz_one_input(std::string_view bytes) {
    require(ShaderTokens(bytes).get_text() == bytes);
    adapt_hlsl(bytes);
}

}  // namespace relief::fuzz

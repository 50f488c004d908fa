// Fuzzes the passes that adapt the tracer's source to an engine.
#include <array>

#include "fuzzing.hpp"
#include "pipeline/export/shader_passes.hpp"
#include "pipeline/shader_sources/shader_tokens.hpp"

namespace relief::fuzz {

void fuzz_one_input(std::string_view bytes) {
    constexpr std::array<std::string_view, 1> names{"a.h"};
    const std::string source = exporting::expand_includes({{"a.h", bytes}, {"b.h", "float b() {}"}}, names);
    const auto [structs, remainder] = exporting::separate_structs(source);
    require(ShaderTokens(structs).size() + ShaderTokens(remainder).size() == ShaderTokens(source).size());
    require(exporting::add_context_arguments(source).size() >= source.size());
}

}  // namespace relief::fuzz

// Preserves the initializers of uniforms, which glslang discards.
#pragma once

#include <string>
#include <string_view>

#include "pipeline/shader_sources/shader_tokens.hpp"

namespace relief {

/// Moved into a constant with this prefix, an initializer is folded, and its value can be read.
inline constexpr std::string_view default_prefix = "relief_default_";

/// Removes the initializers from the declaration between `begin` and its semicolon at `end`. Returns declarations of
/// constants that hold their values, each starting with `qualifier`.
std::string extract_defaults(ShaderTokens& tokens, std::size_t begin, std::size_t end, std::string_view qualifier);

}  // namespace relief

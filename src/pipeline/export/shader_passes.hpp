// Token-level transformations of the tracer's source. They do not depend on its formatting, and preserve its comments.
// They run before the engine's preprocessor, so each throws an Error for a construct that it would transform wrongly.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/embedded.hpp"

namespace relief::exporting {

/// Concatenates the files `names` with their #include "FILE" directives expanded, each file once. Include guards are
/// removed: Unreal compiles a node once per pin group, and a guard would empty the second copy.
std::string expand_includes(const EmbeddedFiles& files, std::span<const std::string_view> names);

/// Prepends RELIEF_PARAMETERS to the parameters of each function that `source` declares, and RELIEF_ARGUMENTS to the
/// arguments of each call to one of them.
std::string add_context_arguments(std::string_view source);

struct SeparatedSource {
    std::string structs;
    std::string remainder;
};

/// Separates the struct definitions at file scope from the rest of `source`. Both keep their order.
SeparatedSource separate_structs(std::string_view source);

}  // namespace relief::exporting

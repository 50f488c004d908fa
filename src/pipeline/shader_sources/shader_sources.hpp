#pragma once

#include "base/embedded.hpp"

namespace relief {

/// The embedded contents of shaders/.
const EmbeddedFiles& built_in_shaders();

}  // namespace relief

#pragma once

#include "material/effect_compiler.hpp"

namespace relief::render {

/// Compiles and validates user effects exactly as the renderer does. Needs no device.
EffectCompiler make_effect_compiler();

}  // namespace relief::render

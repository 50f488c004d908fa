#pragma once

#include <string>

#include "base/embedded.hpp"
#include "pipeline/export/export.hpp"

namespace relief {

/// The embedded contents of engines/.
const EmbeddedFiles& engine_templates();

}  // namespace relief

namespace relief::exporting {

/// The files of engines/ and shaders/, by the names that #include uses.
EmbeddedFiles get_tracer_files();

/// engines/common/spot.h with all its includes expanded, in the shader dialect of `engine`.
std::string generate_tracer_source(Engine engine, const EmbeddedFiles& files = get_tracer_files());

}  // namespace relief::exporting

#include "pipeline/export/shader_text.hpp"

#include <initializer_list>

#include "pipeline/export/quoting.hpp"
#include "pipeline/export/shader_passes.hpp"
#include "pipeline/shader_sources/shader_sources.hpp"

namespace relief::exporting {

EmbeddedFiles get_tracer_files() {
    EmbeddedFiles files = engine_templates();
    files.insert(built_in_shaders().begin(), built_in_shaders().end());
    return files;
}

std::string generate_tracer_source(Engine engine, const EmbeddedFiles& files) {
    const auto expand = [&](std::initializer_list<std::string_view> names) { return expand_includes(files, names); };
    const auto add_hlsl_aliases = [&](const std::string& text) {
        return expand({"common/aliases.hlsl"}) + text + expand({"common/end_aliases.hlsl"});
    };
    std::string source =
        engine == Engine::godot ? expand({"common/spot.h", "relief/ggx.h"}) : expand({"common/spot.h"});
    switch (engine) {
    case Engine::three:  // embedded in a JavaScript template literal
        return replace_all(replace_all(source, "\\", "\\\\"), "`", "\\`");
    case Engine::hlsl:
        return add_hlsl_aliases(source);
    case Engine::unity:
        return add_hlsl_aliases(add_context_arguments(source));
    case Engine::unreal: {
        // The functions become methods, preceded by the structs that they use and the aliases that those need.
        const auto [structs, functions] = separate_structs(add_context_arguments(source));
        return add_hlsl_aliases(expand({"relief/trace_dialect.h"}) + structs + "\nstruct ReliefTracer {\n" + functions +
                                "};\n");
    }
    default:
        return source;
    }
}

}  // namespace relief::exporting

#include "material/effect.hpp"

namespace relief {

std::pair<ShaderSource, ShaderSource> make_pass_sources(const Pass& pass, Defines defines) {
    defines.insert(pass.defines.begin(), pass.defines.end());
    ShaderSource vertex{.file = "standard/effect.vert", .stage = ShaderStage::vertex, .embedded = true};
    if (pass.vertex) vertex = {pass.vertex->file, ShaderStage::vertex, pass.vertex->entry_point, defines};
    return {vertex, {pass.fragment.file, ShaderStage::fragment, pass.fragment.entry_point, defines}};
}

}  // namespace relief

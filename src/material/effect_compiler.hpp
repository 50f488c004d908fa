// The interface through which layers without a shader compiler compile and validate user effects.
#pragma once

#include <cstdint>
#include <functional>

#include "material/resolved_material.hpp"

namespace relief {

struct ShaderBinary {
    std::vector<std::uint32_t> spirv;
    std::vector<std::filesystem::path> dependencies;  ///< the files on disk that were read
};

struct PassBinaries {
    ShaderBinary vertex;
    ShaderBinary fragment;
};

/// Both callbacks must be thread safe.
struct EffectCompiler {
    /// `defines` override `pass.defines`.
    std::function<PassBinaries(const Pass& pass, const Defines& defines)> compile_pass;
    /// Throws for the first parameter or map that the material's user effect does not declare, or whose value is
    /// invalid. Textures are not accessed.
    std::function<void(const ResolvedMaterial& material)> validate_material;
};

}  // namespace relief

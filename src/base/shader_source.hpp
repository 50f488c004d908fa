// The description of one shader to compile. It needs no compiler, so that lower layers can create it.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/embedded.hpp"

namespace relief {

/// Preprocessor macros, by name.
using Defines = std::map<std::string, std::string>;

enum class ShaderStage { vertex, fragment, compute };

struct ShaderSource {
    /// The extension selects the language: .hlsl .fx .hlsli .vsh .psh are HLSL, .spv is SPIR-V, all others GLSL.
    std::filesystem::path file;
    ShaderStage stage = ShaderStage::fragment;
    std::string entry_point = "main";
    Defines defines;
    /// `file` is a name in `library` or the built-in shaders, not a file on disk.
    bool embedded = false;
    /// #include search order: the including file's directory, then `library`, then the built-in shaders.
    const EmbeddedFiles* library = nullptr;
};

}  // namespace relief

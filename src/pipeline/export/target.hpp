// Per-engine texture formats, chosen to survive each engine's import.
#pragma once

#include "pipeline/export/export.hpp"

namespace relief::exporting {

enum class ConeMapFormat {
    rg16f,          ///< RG16F with mips: WebGL 2 and Godot cannot filter 16-bit integer formats
    rgba16f,        ///< RGBA16F with mips: Unreal has no uncompressed two-channel setting
    rg16,           ///< RG16 with mips
    png_and_atlas,  ///< 8-bit PNG, which import preserves, with the mips in a separate atlas
};

struct Target {
    ConeMapFormat cone_format;
    std::string_view cone_file;
    NormalMapConvention normal_convention = NormalMapConvention::opengl;
    bool uses_block_compression = false;  ///< the engine block-compresses the other maps
    bool needs_powers_of_two = false;     ///< required for mips
    bool has_global_names = false;        ///< file names are global, so they get a per-material prefix
    std::string_view sidecar_extension;   ///< extension of a texture's import settings file
};

constexpr Target get_target(Engine engine) {
    switch (engine) {
    case Engine::three:
        return {.cone_format = ConeMapFormat::rg16f, .cone_file = "cone.ktx2"};
    case Engine::godot:  // its DDS loader rounds odd mip sizes up, and then rejects the file
        return {.cone_format = ConeMapFormat::rg16f,
                .cone_file = "cone.dds",
                .uses_block_compression = true,
                .needs_powers_of_two = true,
                .sidecar_extension = ".import"};
    case Engine::ogre:
        return {.cone_format = ConeMapFormat::rg16, .cone_file = "cone.dds", .has_global_names = true};
    case Engine::unity:
        return {.cone_format = ConeMapFormat::png_and_atlas,
                .cone_file = "cone.png",
                .uses_block_compression = true,
                .sidecar_extension = ".meta"};
    case Engine::unreal:
        return {.cone_format = ConeMapFormat::rgba16f,
                .cone_file = "cone.dds",
                .normal_convention = NormalMapConvention::directx,
                .uses_block_compression = true,
                .needs_powers_of_two = true};
    case Engine::glsl:
        return {.cone_format = ConeMapFormat::rg16, .cone_file = "cone.ktx2"};
    case Engine::hlsl:
        break;
    }
    return {.cone_format = ConeMapFormat::rg16, .cone_file = "cone.dds"};
}

}  // namespace relief::exporting

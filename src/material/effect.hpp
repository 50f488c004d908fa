// The data model of an effect file. docs/effects.md lists the keys.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "base/render_state.hpp"
#include "base/shader_source.hpp"
#include "image/names.hpp"
#include "material/param.hpp"
#include "relief/material.hpp"

namespace relief {

/// An entry of a file's `maps` table.
struct MapEntry : SamplerOverrides {
    std::vector<std::filesystem::path> files;              ///< one file, or six cube faces: +X, −X, +Y, −Y, +Z, −Z
    std::optional<Channel> channel;                        ///< the source channel of a single-channel map
    std::optional<NormalMapConvention> normal_convention;  ///< for a normal map; nullopt: detected from its pixels
    std::optional<bool> invert;       ///< whether white is low in a height map; nullopt: detected as in a bake
    bool detects_convention = false;  ///< this replaces a baked normal map, so OpenGL is not its default convention
    std::optional<SourceFile> archive_entry;           ///< files[0], if it is in a ZIP archive
    std::shared_ptr<const std::string> embedded_data;  ///< contents of files[0], if it is in a model or ZIP archive
    SourceLocation location;
};

using MapEntries = std::map<std::string, MapEntry, std::less<>>;

struct ShaderFile {
    std::filesystem::path file;
    std::string entry_point = "main";
    SourceLocation location;
};

struct Pass {
    std::optional<ShaderFile> vertex;  ///< nullopt: the standard vertex shader
    ShaderFile fragment;
    Defines defines;
    RenderState state;
    bool per_light = false;  ///< drawn once for each light
};

/// The vertex and fragment sources of a user effect's pass. The vertex shader defaults to the standard one. `defines`
/// override `pass.defines`.
std::pair<ShaderSource, ShaderSource> make_pass_sources(const Pass& pass, Defines defines);

struct Effect {
    std::filesystem::path file;
    std::vector<Pass> passes;  ///< at least one
    Params params;             ///< defaults, which override the shaders' initializers
    MapEntries maps;           ///< per-map sampler overrides and, where `files` is not empty, default textures
    SamplerOverrides sampler_overrides;  ///< applies to all maps
};

}  // namespace relief

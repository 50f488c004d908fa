// Material export for other engines. docs/engines.md specifies each target's output. All functions are thread safe.
#pragma once

#include <expected>
#include <functional>

#include "base/names.hpp"
#include "pipeline/bake/batch_scope.hpp"
#include "relief/material.hpp"

namespace relief {

enum class Engine { three, godot, ogre, unity, unreal, glsl, hlsl };

template <>
inline constexpr auto enum_names<Engine> =
    std::to_array<std::string_view>({"three", "godot", "ogre", "unity", "unreal", "glsl", "hlsl"});

/// Calls find_materials() with baked materials included. `options.excluded_directory` is the output directory.
std::vector<MaterialSource> find_export_sources(const std::filesystem::path& path, FindOptions options = {},
                                                const Progress& progress = {},
                                                std::vector<std::string>* warnings = nullptr);

struct ExportOptions {
    Engine engine = Engine::three;
    BakeOptions bake;    ///< overrides the material file's settings; `layout` and `format` are ignored
    bool plain = false;  ///< write only a height map, for the engine's built-in parallax
    bool self_shadows = true;
    bool true_depth = false;
};

/// A texture's memory use in the engine on a desktop GPU, including mips.
struct TextureMemory {
    std::string file;
    int width = 0;
    int height = 0;
    std::size_t bytes = 0;
};

struct ExportReport : DetectedParameters {
    std::vector<std::filesystem::path> files;
    std::vector<TextureMemory> textures;
    std::vector<std::string> warnings;  ///< for the user, one sentence each
};

/// Writes the material to `output_directory`. Writes nothing on failure.
ExportReport export_material(const MaterialSource& source, const std::filesystem::path& output_directory,
                             const ExportOptions& options, const Progress& progress = {}, BatchScope scope = {});

/// Receives each material's report or error message as soon as it is known.
using ExportCallback = std::function<void(const MaterialSource&, const std::expected<ExportReport, std::string>&)>;

/// Exports each source to a subdirectory of its name, continuing after errors. Returns the messages of
/// BatchScope::commit().
std::vector<std::string> export_batch(const std::vector<MaterialSource>& sources,
                                      const std::filesystem::path& output_directory, BatchScope scope,
                                      const ExportOptions& options, const ExportCallback& on_result,
                                      const Progress& progress = {});

}  // namespace relief

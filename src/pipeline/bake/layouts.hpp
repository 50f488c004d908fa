// Encodes the output files of each layout in memory.
#pragma once

#include "material/loaded_source.hpp"

namespace relief {

struct OutputFile {
    std::filesystem::path name;
    std::string bytes;
};

/// The cone map and the other maps, followed by material.toml.
std::vector<OutputFile> encode_material(const LoadedSource& loaded, DetectedSurface surface, const BakeOptions& options,
                                        const Progress& progress);

/// The single texture of any layout except OutputLayout::material.
OutputFile encode_packed(const LoadedSource& loaded, DetectedSurface surface, const BakeOptions& options,
                         const Progress& progress);

/// Appends the extension of `options.format` to `stem`.
std::string make_file_name(const std::string& stem, const BakeOptions& options);

/// Generates mips if the format supports them.
OutputFile encode_texture(const std::string& stem, Image image, ColorSpace color_space, const BakeOptions& options);

}  // namespace relief

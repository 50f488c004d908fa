// Lists the images and material files in a directory, a zip, or a tree of both.
#pragma once

#include "relief/material.hpp"

namespace relief {

/// Keyed by directory, which is relative to the source and contains no "..". A zip counts as a directory.
using SourceDirectories = std::map<std::filesystem::path, std::vector<SourceFile>>;

struct MaterialFile {
    std::filesystem::path path;
    std::filesystem::path directory;  ///< relative to the source
};

struct SourceTree {
    SourceDirectories directories;
    std::vector<MaterialFile> material_files;
    std::vector<std::filesystem::path> archived_material_files;  ///< in ZIP archives, where they cannot be read
};

inline bool has_relief_source(const MaterialSource& material) {
    return material.maps.contains(TextureSlot::normal) || material.maps.contains(TextureSlot::height);
}

bool is_zip(const std::filesystem::path& path);

/// Whether the directory contains a material.toml that a bake wrote.
bool is_baked_material_directory(const std::filesystem::path& directory);

/// Whether a file with this name in such a directory counts as a baked map.
bool is_baked_map_name(const std::filesystem::path& name);

/// Skips hidden files, `excluded_directory` and the images that Relief wrote. A zip or subdirectory that cannot be
/// listed is returned as a file, whose read() throws the error.
SourceTree list_source_files(const std::filesystem::path& source, const std::filesystem::path& excluded_directory);

}  // namespace relief

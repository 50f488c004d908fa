// The part of find_materials() that reads material files, and lets them replace the materials found by file name.
#pragma once

#include "material/source_files.hpp"

namespace relief {

/// A material found by the names of its maps.
struct DiscoveredMaterial {
    MaterialSource source;
    std::vector<SourceFile> relief_files;  ///< every candidate for its height and normal slots
    bool is_only_in_directory = true;
};

/// Returns `name`, with a numeric suffix if `name_counts` has it already. The keys are lowercase, because file systems
/// may ignore case.
std::string make_unique_name(const std::string& name, std::map<std::string, int>& name_counts);

/// Returns the parent of a directory named "textures", whose name says nothing about its material.
std::filesystem::path strip_textures_directory(const std::filesystem::path& directory);

/// Throws if `file` is invalid, has no relief, or is baked although `options` exclude baked materials.
MaterialSource read_material_source(const std::filesystem::path& file, const FindOptions& options,
                                    const Progress& progress);

/// Returns the materials of `files`, and those of `discovered` that no file replaces. Appends a message to `warnings`
/// for each file that it skips.
std::vector<MaterialSource> merge_material_files(std::vector<DiscoveredMaterial> discovered,
                                                 const std::vector<MaterialFile>& files, const FindOptions& options,
                                                 const Progress& progress, std::vector<std::string>& warnings);

}  // namespace relief

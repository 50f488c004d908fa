// Builds an asset list into a self-contained output directory. docs/building.md describes the rules.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "material/effect_compiler.hpp"
#include "relief/progress.hpp"

namespace relief {

struct BuildOptions {
    std::filesystem::path output_directory;  ///< if empty, the list's `output` key applies
    std::filesystem::path depfile;           ///< if not empty, receives a Makefile rule listing the manifest's inputs
    EffectCompiler effect_compiler;          ///< if unset, an asset with a user effect fails
    bool force = false;                      ///< see OutputOptions
};

struct BuildReport {
    std::filesystem::path manifest;  ///< exists only after a build without errors
    int built_count = 0;             ///< counts listed assets, not their dependencies
    int unchanged_count = 0;
    std::vector<std::string> failed_assets;
    std::vector<std::string> errors;         ///< each contains a file name and a message
    std::vector<std::string> warnings;       ///< as LoadedScene::warnings, for the assets that were built
    std::vector<std::string> written_files;  ///< the files that changed, relative to the output directory
};

/// Continues after an asset fails. Throws an Error only if the list or the output directory is invalid.
BuildReport build_assets(const std::filesystem::path& list, const BuildOptions& options = {},
                         const Progress& progress = {});

}  // namespace relief

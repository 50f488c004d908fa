// Build steps: convert each kind of source asset to files that load_scene() reads without baking.
#pragma once

#include "pipeline/build/asset_list.hpp"
#include "pipeline/build/build.hpp"
#include "pipeline/build/build_graph.hpp"

namespace relief {

/// The settings that all steps share. The paths are absolute.
struct BuildSettings {
    std::filesystem::path source_directory;  ///< the asset list's directory, whose layout the output directory mirrors
    std::filesystem::path output_directory;
    EffectCompiler effect_compiler;
    Progress progress;
};

/// Assets with equal keys build the same outputs.
std::string make_cache_key(const Asset& asset);

/// Returns the path of the asset's main output file, relative to the output directory.
std::string build_asset(const Asset& asset, BuildStep& step, const BuildSettings& settings);

}  // namespace relief

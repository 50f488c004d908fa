// The asset list, which is the input of `relief build`. docs/building.md describes the format.
#pragma once

#include "material/dependency_tracker.hpp"

namespace relief {

enum class AssetKind { unknown, toml, texture, model, material };

struct Asset {
    std::filesystem::path file;
    AssetKind kind = AssetKind::unknown;
    MapEntry texture;  ///< import settings, for AssetKind::texture
    SourceLocation location;
};

/// Returns the list's `output` directory, relative to the list's own directory.
std::filesystem::path get_output_directory(const TomlValue& list);

struct AssetList {
    std::vector<Asset> assets;
    std::vector<std::string> errors;  ///< one for each glob pattern that matches nothing
};

/// Expands glob patterns, excluding `output_directory`, and adds each searched directory to `tracker`.
AssetList read_assets(const TomlValue& list, const std::filesystem::path& output_directory, DependencyTracker& tracker);

}  // namespace relief

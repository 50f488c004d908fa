// The material.toml of a baked material: its text, and how a rebake merges into an edited one.
#pragma once

#include "base/output_transaction.hpp"
#include "pipeline/bake/layouts.hpp"

namespace relief {

/// Returns the parameters that every baked material has.
Params make_baked_params(float depth, WrapModes edge);

/// Also includes the parameters of the source's material file.
Params make_baked_params(const LoadedSource& source, const DetectedParameters& detected);

/// Each map's key is the stem of its file name.
std::string format_material_file(const std::vector<std::string>& map_names, Params params);

/// The file while a bake renames its maps, so that a kill cannot leave a loadable mix of old and new maps.
std::string make_unfinished_material_file(const std::optional<std::string>& edited);

/// A parameter that `options` set to a new value overrides an edit of that parameter.
MergeOptions make_material_merge_options(const std::string& generated, const std::filesystem::path& file,
                                         const SurfaceOptions& options);

}  // namespace relief

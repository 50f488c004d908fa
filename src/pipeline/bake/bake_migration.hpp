// Adopts the outputs of release 0.1.0, which wrote no manifest. Where it cannot be proved that a file is unedited, the
// file is either kept as an edit or backed up before it is replaced.
#pragma once

#include "base/output_manifest.hpp"
#include "pipeline/bake/layouts.hpp"

namespace relief {

/// What a format 1 `.relief-batch` says about one material.
struct LegacyBatchEntry {
    float depth = 0;
    std::map<std::string, bool> is_file_unedited;  ///< by file name: whether its size and time are as recorded
};

/// `outputs` are the maps of the new bake. `entry` may be null.
void adopt_legacy_material(OutputManifest& manifest, const std::string& owner, const LoadedSource& source,
                           const std::vector<OutputFile>& outputs, const DetectedParameters& parameters,
                           const SurfaceOptions& options, const LegacyBatchEntry* entry);

/// For the single texture of the other layouts.
void adopt_legacy_texture(OutputManifest& manifest, const std::string& owner, const OutputFile& output,
                          const LegacyBatchEntry* entry);

}  // namespace relief

// The steps that a batch shares with a single bake.
#pragma once

#include <span>

#include "pipeline/bake/bake_migration.hpp"

namespace relief {

void validate_options(const BakeOptions& options);

/// Protects the source files of every material in a job.
OutputOptions make_output_options(std::span<const MaterialSource> sources, bool force);

/// The manifest owner of the bake whose last output is `output_name`. Single textures of many materials share a
/// directory, so each has an owner of its own.
std::string get_bake_owner(OutputLayout layout, const std::filesystem::path& output_name);

struct BakeResult {
    BakeReport report;
    std::vector<std::string> hashes;  ///< of the generated contents of `report.files`
};

/// `options` must be valid. `legacy_entry` may be null.
BakeResult bake_material(const MaterialSource& source, OutputManifest& manifest, const BakeOptions& options,
                         const LegacyBatchEntry* legacy_entry, const Progress& progress);

}  // namespace relief

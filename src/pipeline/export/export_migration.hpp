#pragma once

#include "base/output_manifest.hpp"

namespace relief::exporting {

/// Adopts the files that release 0.1.0 listed in `.relief-export`, if the directory has that record. `owner` is the
/// current export's.
void adopt_legacy_export(OutputManifest& manifest, const std::string& owner);

/// Call it once the manifest has been committed.
void remove_legacy_export_record(const OutputManifest& manifest);

}  // namespace relief::exporting

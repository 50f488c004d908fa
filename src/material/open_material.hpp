// Produces a MaterialDesc from a path.
#pragma once

#include "material/dependency_tracker.hpp"
#include "material/material_desc.hpp"

namespace relief {

/// Reads a material file, or the one material in a directory, ZIP archive or single map. In a directory, a material
/// file takes precedence over the maps that it references. Base materials are applied.
MaterialDesc open_material(const std::filesystem::path& source, const SourceLocation& referenced_from,
                           DependencyTracker& tracker, const Progress& progress);

/// For an inline table: amends the material that its `file` key names, if it has one.
MaterialDesc apply_base_material(const MaterialDesc& material, DependencyTracker& tracker, const Progress& progress);

/// Returns null for the standard effect.
std::shared_ptr<const Effect> load_effect(const MaterialDesc& material, DependencyTracker& tracker);

}  // namespace relief

// Reduces a material to what baking and export can represent: the standard effect, with one map per TextureSlot.
#pragma once

#include "material/resolved_material.hpp"

namespace relief {

/// Resolves `material` for the standard effect, with relief whatever its `method`, and with `orm` split into its three
/// slots. Of a user effect's maps and parameters, it keeps those that the standard effect accepts.
ResolvedMaterial resolve_for_baking(MaterialDesc material);

/// Returns the files of a result of resolve_for_baking(). A cone map occupies the height slot.
std::map<TextureSlot, MapSource> get_slot_maps(const ResolvedMaterial& material);

/// Returns the keys of `material` that have no effect on the slot maps and parameters of resolve_for_baking().
std::vector<std::string> list_dropped_keys(const MaterialDesc& material);

/// Applies FindOptions::overrides.
MaterialDesc override_slots(MaterialDesc material, std::map<TextureSlot, MapSource> overrides);

}  // namespace relief

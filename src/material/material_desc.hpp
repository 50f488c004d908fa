// A material as its file, directory, ZIP archive or model describes it. docs/scenes.md lists the keys.
#pragma once

#include "material/effect.hpp"
#include "material/toml_value.hpp"

namespace relief {

struct MaterialDesc {
    SourceLocation location;
    std::optional<std::filesystem::path> effect;  ///< nullopt: the standard effect
    MapEntries maps;
    Params params;
    Defines defines;

    /// The level-of-detail variant for entities that are farther than `distance` from the camera.
    struct FarVariant {
        float distance = 0;
        std::optional<std::filesystem::path> effect;
        Params params;  ///< override the parameters inherited from the near variant
        Defines defines;
        SourceLocation location;
        bool has_effect_key = false;  ///< if false, `effect` is the near variant's
    };
    std::optional<FarVariant> far;
    std::optional<bool> occlusion_from_height;  ///< derive occlusion from the heights, as `relief bake` does

    /// The material that this one amends: the `file` key. open_material() and apply_base_material() clear it.
    std::optional<std::filesystem::path> base;
    bool has_effect_key = false;  ///< if false, the effect of `base` applies
};

/// Returns `base` with each key that `overrides` sets replaced, and with the location of `overrides`.
MaterialDesc amend_material(MaterialDesc base, const MaterialDesc& overrides);

/// Returns the far variant of `near`. Inherited maps and parameters get line 0, so the far effect need not declare
/// them. Precondition: `near.far` is set.
MaterialDesc make_far_material(const MaterialDesc& near);

/// Converts discovered maps. `source` is the location for error messages.
MapEntries to_map_entries(const std::map<TextureSlot, MapSource>& maps, const std::filesystem::path& source);

/// Returns the material that `relief bake` would write, but referencing the source maps instead of baked ones.
MaterialDesc describe_source_maps(const std::map<TextureSlot, MapSource>& maps, const std::filesystem::path& source);

// Readers throw an Error with the file and line. They resolve the paths in a file, but do not open them.

MaterialDesc read_material(const TomlValue& table);
Effect read_effect(const TomlValue& file);
MapEntry read_map(const TomlValue& value);

/// Throws if the `format` key is present and differs from file_format_version.
void check_format_version(const TomlValue& file);

}  // namespace relief

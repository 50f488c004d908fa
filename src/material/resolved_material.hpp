// A material with every map, channel, convention and default decided. Baking, export, the asset build, the renderer and
// the viewer all consume this. Resolving reads no file: what depends on texels is decided by ReliefRecipe's consumer.
#pragma once

#include "material/material_desc.hpp"

namespace relief {

struct Texture;

/// `color_space` is set. The shader determines the unset sampler settings.
struct ResolvedMap : MapEntry {
    bool is_normal_map = false;              ///< convert to the OpenGL convention, and decode a packed encoding
    bool has_default_channel = false;        ///< `channel` is R only because the effect reads one channel
    bool has_depth_name = false;             ///< for a height map: white is low, unless the normal map contradicts it
    std::shared_ptr<const Texture> texture;  ///< set by load_scene()
};

/// The inputs of a cone map. Heights come from the first of `cone`, `height` and `normal` that is set.
struct ReliefRecipe {
    std::optional<ResolvedMap> cone;
    std::optional<ResolvedMap> height;
    std::optional<ResolvedMap> normal;
    std::optional<WrapModes> edge;  ///< nullopt: from the cone map's metadata, or detected from the pixels
    std::optional<ConeKind> kind;   ///< nullopt: from the cone map's metadata, or relaxed
    bool with_occlusion = false;

    /// Return the arguments of bake_surface(). An image is null if and only if its map is unset.
    [[nodiscard]] SurfaceMaps make_surface_maps(const Image* height_image, const Image* normal_image) const;
    [[nodiscard]] SurfaceOptions make_surface_options() const;
};

/// With the standard effect, or an effect file that declares a "cone" map:
/// - `relief` is set if the material has a height or cone map, or has a normal map and a method that requires heights.
///   `maps` then contains "cone", with no files, and not "height". Its texture is rg16: R is height, and G is the cone
///   ratio of the kind that `method` requires. Loading it adds the detected `depth` and `edge` to `params`.
/// - The texture of "normal" uses the OpenGL convention (Y up), and single-channel maps are in R.
struct ResolvedMaterial {
    std::string name;
    SourceLocation location;
    std::shared_ptr<const Effect> effect;  ///< null: the standard effect
    Params params;                         ///< the values that the material or its effect file sets
    Defines defines;
    std::map<std::string, ResolvedMap, std::less<>> maps;
    std::optional<ReliefRecipe> relief;

    std::shared_ptr<const ResolvedMaterial> far;  ///< used for entities beyond far_distance; set by load_scene()
    float far_distance = 0;

    /// Returns the value or default of a standard parameter, as normalize_parameter() does.
    [[nodiscard]] Param get_param(std::string_view parameter_name) const;

    /// Whether the map takes its normal map convention from the detection that bakes `relief`.
    [[nodiscard]] bool depends_on_relief(std::string_view map_name) const {
        return map_name == "normal" && relief && relief->normal;
    }
};

/// `effect` is the contents of `material.effect`, or null for the standard effect. In that case, throws for the first
/// unknown name or invalid value; a user effect is validated against its compiled shaders. Ignores `material.far`.
/// `requires_relief` sets ResolvedMaterial::relief even if `method` uses no heights. Precondition: `base` is unset.
ResolvedMaterial resolve_material(const MaterialDesc& material, std::shared_ptr<const Effect> effect,
                                  bool requires_relief = false);

/// For a texture outside any material. Its file name determines the default color space.
ResolvedMap resolve_standalone_map(MapEntry map);
ResolvedMap resolve_environment_map(MapEntry map);

/// Throws for the first user-specified entry whose name is not in `known_names`.
template <typename Entries>
void check_known_names(const Entries& entries, const std::string& entry_kind,
                       const std::vector<std::string>& known_names) {
    for (const auto& [name, entry] : entries) {
        if (entry.location.line > 0) entry.location.check_known_name(entry_kind, name, known_names);
    }
}

}  // namespace relief

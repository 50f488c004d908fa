// Converts image files to textures. Each step is cached by the content hash of its inputs, and is thread safe.
#pragma once

#include "material/dependency_tracker.hpp"
#include "material/resolved_material.hpp"
#include "pipeline/assets/texture.hpp"
#include "relief/cone.hpp"

namespace relief {

/// Inputs with the same files and import settings have equal keys.
std::string make_cache_key(const ResolvedMap& map);
std::string make_cache_key(const ReliefRecipe& recipe);

std::shared_ptr<const Texture> load_texture(const ResolvedMap& map, DependencyTracker& tracker);

struct ConeMapInfo {
    ConeOptions options;
    std::optional<float> depth;  ///< estimated from source maps; a cone map file does not store it
    std::optional<NormalMapConvention>
        normal_convention;  ///< of the recipe's normal map; detection may have used the height map
};

struct ReliefTextures : ConeMapInfo {
    std::shared_ptr<const Texture> cone_map;
    std::shared_ptr<const Texture> occlusion;  ///< null unless with_occlusion is set and the surface is not flat
};

ReliefTextures load_relief(const ReliefRecipe& recipe, DependencyTracker& tracker, const Progress& progress);

/// Adds the detected `depth` and `edge` to the parameters of `material`, unless it sets them.
void add_detected_params(ResolvedMaterial& material, const ConeMapInfo& info);

/// Encode KTX2 files from which load_texture() and load_relief() read identical texels at every mip level.
std::string encode_texture(const Texture& texture);
std::string encode_relief(const ReliefTextures& relief);

}  // namespace relief

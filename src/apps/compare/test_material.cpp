#include "apps/compare/test_material.hpp"

#include <format>

#include "heightfield/trace/method.hpp"
#include "material/open_material.hpp"
#include "material/slot_material.hpp"
#include "pipeline/assets/texture_packing.hpp"
#include "pipeline/assets/texture_steps.hpp"
#include "scene/scene_files.hpp"

namespace relief {
namespace {

ConeMap make_conservative_map(ConeMap map, const Progress& progress) {
    map.options.kind = ConeKind::conservative;
    map.cones = find_cones(map.heights, map.options, progress);
    return map;
}

/// Every baked material's file is named material.toml, so such a material takes the name of its directory.
std::string get_material_name(const std::filesystem::path& material) {
    const std::filesystem::path path = std::filesystem::absolute(material).lexically_normal();
    const bool has_generic_name = !path.has_filename() || path.filename() == "material.toml";
    return (has_generic_name ? path.parent_path() : path).filename().string();
}

}  // namespace

TestMaterial::TestMaterial(std::string material_name, ConeMap relaxed_map, float relief_depth, const Progress& progress)
    : name(std::move(material_name)),
      relaxed(std::move(relaxed_map)),
      conservative(make_conservative_map(relaxed, progress)),
      depth(relief_depth) {}

TestMaterial load_test_material(const std::filesystem::path& material, std::optional<float> depth,
                                const Progress& progress) {
    DependencyTracker sources;
    if (has_toml_extension(material) && detect_file_kind(sources.read_toml(material, {})) != FileKind::material) {
        throw Error(material, "is not a material; pass one of the materials that it references");
    }
    MaterialDesc source = open_material(material, {}, sources, progress);
    source.params["method"] = {std::string(to_string(Method::relaxed)), source.location};
    source.occlusion_from_height = false;
    ResolvedMaterial resolved = resolve_for_baking(source);
    if (!resolved.relief) throw Error(material, "has no height, cone or normal map, so there is nothing to trace");

    const ReliefTextures relief = load_relief(*resolved.relief, sources, progress);
    add_detected_params(resolved, relief);
    if (!depth && resolved.params.contains("depth")) depth = resolved.params.at("depth").as_float();
    if (depth.value_or(0) <= 0) throw Error(material, "has depth 0, at which all methods agree; set --depth");
    // The exact ray caster visits every cell along a ray, so its cost is proportional to `depth`.
    if (!(*depth <= 1)) {
        throw Error(material, std::format("cannot be compared at a depth over 1 (depth={}); set --depth", *depth));
    }

    TestMaterial test_material(get_material_name(material),
                               std::move(to_cone_maps(*relief.cone_map, relief.options).front()), *depth, progress);
    if (resolved.maps.contains("color"))
        test_material.color = to_images(*load_texture(resolved.maps.at("color"), sources));
    return test_material;
}

}  // namespace relief

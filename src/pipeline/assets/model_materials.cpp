#include "pipeline/assets/model_materials.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "pipeline/assets/sidecar_height_map_finder.hpp"

namespace relief {
namespace {

/// No model format specifies the depth of a bump map.
constexpr float bump_depth = 0.005F;

/// Returns a virtual path, MODEL/NAME, from which a build derives its output names. Strips directories from the image
/// name, because FBX stores the path from the authoring machine.
std::filesystem::path make_embedded_image_path(const std::filesystem::path& model, const ModelImage& image) {
    const std::string name = image.name.substr(image.name.find_last_of("/\\:") + 1);
    const std::size_t start = name.find_first_not_of(" .");
    return model / (start == std::string::npos ? "image" : name.substr(start));
}

/// Whether `model` is glTF, and `overrides` neither supplies heights nor selects a method that ignores them.
bool allows_sidecar_height_map(const std::filesystem::path& model, const MaterialDesc& overrides) {
    const std::string extension = to_lower(model.extension().string());
    if ((extension != ".gltf" && extension != ".glb") || overrides.maps.contains("height") ||
        overrides.maps.contains("cone"))
        return false;
    const auto method = overrides.params.find("method");
    return method == overrides.params.end() ||
           (method->second.as_string() != "normal" && method->second.as_string() != "flat");
}

/// Converts a ModelMaterial to a material for the standard effect. Values in `overrides` take precedence.
class MaterialConverter {
public:
    MaterialConverter(const std::shared_ptr<const Model>& model, std::filesystem::path file, MaterialDesc overrides)
        : model_(model), file_(std::move(file)), material_(std::move(overrides)) {}

    MaterialDesc convert(const ModelMaterial& source) {
        // By default, a model's normal map or bump map only perturbs normals. Relief mapping is opt-in.
        if (!material_.maps.contains("height") && !material_.maps.contains("cone")) {
            const bool has_bump = source.height_map && source.height_map->is_bump;
            if (!source.height_map || has_bump) set_default_param("method", "normal");
            if (has_bump) set_default_param("depth", std::vector{bump_depth * std::abs(source.normal_scale)});
        }
        set_default_param("shading", source.unlit ? "unlit" : "pbr");
        set_default_param("color", std::vector{source.color.r, source.color.g, source.color.b, source.color.a});
        set_default_param("emission", std::vector{source.emission.r, source.emission.g, source.emission.b});
        set_default_param("metallic", std::vector{source.metallic});
        set_default_param("roughness", std::vector{source.roughness});
        set_default_param("normal_scale", std::vector{source.normal_scale});
        set_default_param("alpha", std::array{"opaque", "test", "blend"}[static_cast<int>(source.alpha_mode)]);
        set_default_param("alpha_cutoff", std::vector{source.alpha_cutoff});
        set_default_param("double_sided", source.double_sided);
        set_default_param("vertex_color", true);
        add_map("color", source.color_map);
        if (MapEntry* normal = add_map("normal", source.normal_map))
            normal->normal_convention = NormalMapConvention::opengl;
        // Most models pack occlusion into this map's R channel. Otherwise R is undefined, and occlusion_strength is 0.
        add_map("orm", source.metallic_roughness_map);
        if (source.occlusion_map != source.metallic_roughness_map) add_map("occlusion", source.occlusion_map);
        const bool has_occlusion = source.occlusion_map || material_.maps.contains("occlusion");
        set_default_param("occlusion_strength", std::vector{has_occlusion ? source.occlusion_strength : 0});
        add_map("emission", source.emission_map);
        add_map("roughness", source.roughness_map);
        add_map("metallic", source.metallic_map);
        add_map("opacity", source.opacity_map);
        add_map("height", source.height_map);
        return material_;
    }

private:
    void set_default_param(const std::string& name, Param::Value value) {
        const auto* numbers = std::get_if<std::vector<float>>(&value);
        if (numbers != nullptr && !std::ranges::all_of(*numbers, [](float number) { return std::isfinite(number); }))
            SourceLocation{file_}.fail(std::format("material parameter '{}' is not finite", name));
        material_.params.emplace(name, Param{std::move(value), {file_, 0, name}});
    }

    /// Decomposes the matrix as in KHR_texture_transform: uv' = offset + rotation × (scale × uv).
    void set_transform(const glm::mat3x2& texture_from_uv) {
        if (texture_from_uv == glm::mat3x2(1)) return;
        const glm::vec2 u = texture_from_uv[0];
        const float angle = std::atan2(-u.y, u.x);
        set_default_param(
            "uv_scale", std::vector{glm::length(u), glm::dot(texture_from_uv[1], {std::sin(angle), std::cos(angle)})});
        set_default_param("uv_rotation", std::vector{glm::degrees(angle)});
        set_default_param("uv_offset", std::vector{texture_from_uv[2].x, texture_from_uv[2].y});
    }

    MapEntry* add_map(const std::string& name, const std::optional<ModelTexture>& texture) {
        if (!texture) return nullptr;
        if (!texture->second_uv) set_transform(texture->texture_from_uv);
        if (material_.maps.contains(name)) return nullptr;
        if (texture->second_uv) {
            std::string& list = material_.defines["SECOND_UV"];
            list += (list.empty() ? "" : " | ") + name + "_bit";
        }
        const ModelImage& image = model_->images[texture->image];
        MapEntry& map = material_.maps[name];
        map.location = {file_, 0, name};
        map.files = {image.file.empty() ? make_embedded_image_path(file_, image) : image.file};
        if (image.file.empty()) map.embedded_data = {model_, &image.bytes};
        map.u = texture->sampler.wrap_modes.u;
        map.v = texture->sampler.wrap_modes.v;
        if (texture->sampler.nearest) map.filter = TextureFilter::nearest;
        return &map;
    }

    const std::shared_ptr<const Model>& model_;
    std::filesystem::path file_;
    MaterialDesc material_;
};

}  // namespace

std::vector<MaterialReference> resolve_model_materials(const Entity& entity, const std::shared_ptr<const Model>& model,
                                                       DependencyTracker& tracker) {
    std::vector<std::string> names;
    for (const ModelMaterial& material : model->materials) names.push_back(material.name);
    for (const auto& [name, reference] : entity.materials) reference.location.check_known_name("material", name, names);

    const bool has_model_materials = is_model_file(entity.mesh);
    SidecarHeightMapFinder height_map_finder(*model, entity.mesh, tracker);
    std::vector<bool> has_uvs(model->materials.size(), true);
    for (const Mesh& mesh : model->meshes) has_uvs[mesh.material] = has_uvs[mesh.material] && mesh.has_uvs;
    std::vector<MaterialReference> references;
    for (const ModelMaterial& model_material : model->materials) {
        const auto assignment = entity.materials.find(model_material.name);
        MaterialReference reference =
            assignment != entity.materials.end()
                ? assignment->second
                : entity.material.value_or(MaterialReference{MaterialDesc{{entity.mesh}}, entity.location});
        MaterialDesc* table = std::get_if<MaterialDesc>(&reference.source);
        if (has_model_materials && table != nullptr && !table->effect && !table->base) {
            if (!model_material.undefined_reason.empty())
                tracker.add_warning(entity.mesh,
                                    "using the default white material because " + model_material.undefined_reason);
            const bool allows_sidecar = has_uvs[references.size()] && allows_sidecar_height_map(entity.mesh, *table);
            if (const auto height_file = allows_sidecar ? height_map_finder.find(model_material) : std::nullopt) {
                table->maps["height"].files = {*height_file};
                table->maps["height"].location = {entity.mesh, 0, "height"};
                tracker.add_warning(entity.mesh, std::format("material '{}' uses height map {}", model_material.name,
                                                             height_file->string()));
            }
            *table = MaterialConverter(model, entity.mesh, std::move(*table)).convert(model_material);
        }
        references.push_back(std::move(reference));
    }
    return references;
}

}  // namespace relief

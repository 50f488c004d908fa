// The steps that build a listed asset, a scene and an entity.
#include "pipeline/build/build_steps.hpp"

#include <format>

#include "base/archive.hpp"
#include "geometry/shapes.hpp"
#include "material/open_material.hpp"
#include "pipeline/assets/mesh_file.hpp"
#include "pipeline/assets/model_materials.hpp"
#include "pipeline/assets/model_steps.hpp"
#include "pipeline/build/builder.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

/// Returns unique UTF-8 names. A model's material names may be duplicated, empty or in a legacy code page.
std::vector<std::string> make_unique_slot_names(const Model& model) {
    std::vector<std::string> names;
    std::set<std::string> used_names;
    for (const ModelMaterial& material : model.materials) {
        std::string name = is_valid_toml(format_toml_key(material.name) + " = 0") ? material.name : "material";
        while (!used_names.insert(name).second) name += std::format(" {}", names.size());
        names.push_back(name);
    }
    return names;
}

}  // namespace

fs::path AssetBuilder::build(const Asset& asset) {
    step_.tracker.require_file(asset.file, asset.location);
    switch (asset.kind) {
    case AssetKind::toml:
        return build_toml_file(asset.file, asset.location);
    case AssetKind::material:
        return build_material_source(asset.file, asset.location);
    case AssetKind::texture:
        return build_texture(resolve_standalone_map(asset.texture)).files[0];
    case AssetKind::model:
        return write_toml(
            get_output_path(asset.file) += ".entity.toml",
            build_entity({.mesh = asset.file, .location = asset.location, .mesh_location = asset.location}));
    case AssetKind::unknown:
        break;
    }
    asset.location.fail(
        std::format("{} is not a scene, entity, material, effect, model or image; for a shader, list its effect",
                    asset.file.filename().string()));
}

fs::path AssetBuilder::build_toml_file(const fs::path& file, const SourceLocation& referenced_from) {
    const TomlValue toml = step_.tracker.read_toml(file, referenced_from);
    switch (detect_file_kind(toml)) {
    case FileKind::material:
        return build_material_source(file, referenced_from);
    case FileKind::effect:
        return build_effect(file, {}, referenced_from);
    case FileKind::entity:
        return write_toml(get_output_path(file), build_entity(read_entity(toml, step_.tracker.make_toml_loader())));
    case FileKind::scene:
        break;
    }
    Scene scene = read_scene(toml, step_.tracker.make_toml_loader());
    if (scene.city) scene.city = build_city(*scene.city, toml.get_required("city").get_location());
    parallel_each_continue_on_error(scene.entities.size() + 1, [&](std::size_t i) {
        if (i < scene.entities.size()) {
            scene.entities[i] = build_entity(scene.entities[i]);
        } else if (scene.environment) {
            scene.environment = build_texture(resolve_environment_map(*scene.environment));
        }
    });
    return write_toml(get_output_path(file), scene);
}

/// `relief city` has already built the file, so it is only copied.
fs::path AssetBuilder::build_city(const fs::path& file, const SourceLocation& referenced_from) {
    return add_file_dependency("city" + serialize(file.lexically_normal()), [&](AssetBuilder& builder) {
        return builder.write(get_output_path(file), builder.step_.tracker.read(file, referenced_from));
    });
}

fs::path AssetBuilder::build_mesh_file(const Entity& entity) {
    const std::string import_settings = serialize(entity.crease_angle.value_or(-1), entity.clockwise);
    return add_file_dependency(
        "mesh" + serialize(entity.mesh.lexically_normal()) + import_settings, [&](AssetBuilder& builder) {
            const auto model =
                load_model(ModelRecipe::from_entity(entity), entity.mesh_location, builder.step_.tracker);
            const std::string suffix = entity.crease_angle || entity.clockwise ? make_hash_suffix(import_settings) : "";
            return builder.write(get_output_path(entity.mesh) += suffix + ".mesh",
                                 encode_mesh_file(*model, make_unique_slot_names(*model)));
        });
}

/// Builds the mesh and materials. Returns, serialized: is_shape, the mesh path, the slot names and the material paths.
std::string AssetBuilder::build_mesh_and_materials(const Entity& entity, const std::string& suffix) {
    const auto model = load_model(ModelRecipe::from_entity(entity), entity.mesh_location, step_.tracker);
    const std::vector<MaterialReference> references = resolve_model_materials(entity, model, step_.tracker);
    const bool is_shape = parse_enum<Shape>(entity.mesh.string()).has_value();
    fs::path mesh = entity.mesh;
    std::vector<fs::path> materials(references.size());
    parallel_each_continue_on_error(references.size() + 1, [&](std::size_t i) {
        if (i == references.size()) {
            if (!is_shape) mesh = build_mesh_file(entity);
        } else if (const auto* file = std::get_if<fs::path>(&references[i].source)) {
            materials[i] = build_material_source(*file, references[i].location);
        } else {
            const fs::path stem = is_shape ? settings_.output_directory / entity.mesh : get_output_path(entity.mesh);
            materials[i] =
                write_toml(fs::path(stem) += std::format("{}.{}.material.toml", suffix, i),
                           build_material(apply_base_material(std::get<MaterialDesc>(references[i].source),
                                                              step_.tracker, settings_.progress.without_reporting())));
        }
    });
    for (fs::path& material_path : materials) material_path = make_output_relative(material_path);
    return serialize(is_shape, is_shape ? mesh.string() : make_output_relative(mesh), make_unique_slot_names(*model),
                     materials);
}

Entity AssetBuilder::build_entity(const Entity& source) {
    Entity untransformed = source;
    untransformed.name.clear();
    untransformed.transform = {};
    const std::string entity_key = to_toml(untransformed, settings_.source_directory);
    const std::string result = add_dependency("entity" + entity_key, [&](AssetBuilder& builder) {
        return builder.build_mesh_and_materials(source, make_hash_suffix(entity_key));
    });
    bool is_shape = false;
    Entity built{.name = source.name, .transform = source.transform};
    std::vector<std::string> slots;
    std::vector<fs::path> materials;
    deserialize(result, is_shape, built.mesh, slots, materials);
    if (!is_shape) built.mesh = settings_.output_directory / built.mesh;
    for (std::size_t i = 0; i < slots.size(); ++i) {
        MaterialReference& reference = slots.size() == 1 ? built.material.emplace() : built.materials[slots[i]];
        reference.source = settings_.output_directory / materials[i];
    }
    return built;
}

std::string make_cache_key(const Asset& asset) {
    return "asset" + serialize(asset.kind, asset.file) + make_cache_key(ResolvedMap{asset.texture});
}

std::string build_asset(const Asset& asset, BuildStep& step, const BuildSettings& settings) {
    AssetBuilder builder(step, settings);
    return builder.make_output_relative(builder.build(asset));
}

}  // namespace relief

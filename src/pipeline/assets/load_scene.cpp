// Loading has three phases: models, material files and textures. Models and textures are deduplicated and loaded in
// parallel.
#include <algorithm>
#include <atomic>
#include <format>
#include <utility>

#include <glm/geometric.hpp>

#include "base/archive.hpp"
#include "base/parallel.hpp"
#include "material/open_material.hpp"
#include "pipeline/assets/loaded_scene.hpp"
#include "pipeline/assets/model_materials.hpp"
#include "pipeline/assets/model_steps.hpp"
#include "pipeline/assets/preview_scene.hpp"
#include "pipeline/assets/texture_steps.hpp"
#include "scene/scene_files.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_instances = 4'000'000;
constexpr float max_extent = 1e15F;  // in meters; keeps squared distances finite

/// Deduplicates steps by key and defers them, so that the caller can run them in parallel.
template <typename Key, typename Result>
class StepBatch {
public:
    /// The returned reference holds the result once the step has run.
    const Result& add(const Key& key, std::function<Result()> step) {
        const auto [entry, is_new] = results_.try_emplace(key);
        if (is_new) steps_.push_back([&result = entry->second, step = std::move(step)] { result = step(); });
        return entry->second;
    }

    /// Returns the steps added since the previous call.
    std::vector<std::function<void()>> take_steps() { return std::exchange(steps_, {}); }

private:
    std::map<Key, Result> results_;
    std::vector<std::function<void()>> steps_;
};

/// A material whose textures have not been loaded yet.
struct PendingMaterial {
    std::shared_ptr<ResolvedMaterial> material;
    std::map<std::string, const std::shared_ptr<const Texture>*> textures;
    const ReliefTextures* relief = nullptr;
};

/// References to the same material have equal keys.
std::string make_cache_key(const MaterialReference& reference) {
    if (const auto* file = std::get_if<fs::path>(&reference.source)) return "file " + file->string();
    const auto& material = std::get<MaterialDesc>(reference.source);
    std::string cache_key = to_toml(material, "");
    for (const auto& [name, map] : material.maps) cache_key += serialize(map.embedded_data.get());
    return cache_key;
}

class SceneLoader {
public:
    SceneLoader(DependencyTracker& tracker, const LoadOptions& options) : tracker_(tracker), options_(options) {}

    /// Leaves LoadedScene::camera at its default.
    LoadedScene load(Scene scene) {
        LoadedScene loaded{
            .lighting = std::move(scene.lighting), .entities = std::move(scene.entities), .layer_file = scene.city};
        const auto models = load_models(loaded.entities);
        std::size_t instance_count = 0;
        for (std::size_t i = 0; i < models.size(); ++i) {
            instance_count += (*models[i])->instances.size();
            if (instance_count <= max_instances) continue;
            loaded.entities[i].location.fail(
                std::format("mesh instance count {} exceeds the maximum of {}", instance_count, max_instances));
        }
        loaded.instances.reserve(instance_count);
        for (std::size_t i = 0; i < models.size(); ++i) add_instances(loaded, static_cast<int>(i), *models[i]);
        const std::shared_ptr<const Texture>* environment = nullptr;
        if (scene.environment) environment = &request_texture(resolve_environment_map(*scene.environment));
        std::vector<std::function<void()>> steps = reliefs_.take_steps();
        std::ranges::move(textures_.take_steps(), std::back_inserter(steps));
        run_steps(steps, "loading textures");
        for (PendingMaterial& pending : pending_) {
            if (!pending.material->depends_on_relief("normal")) continue;
            ResolvedMap& normal = pending.material->maps.at("normal");
            normal.normal_convention = pending.relief->normal_convention;
            pending.textures["normal"] = &request_texture(normal);
        }
        run_steps(textures_.take_steps(), "loading normal maps");
        for (PendingMaterial& pending : pending_) finish_material(pending);
        if (environment != nullptr) loaded.environment = *environment;
        for (const Instance& instance : loaded.instances) check_uvs(instance, loaded.entities[instance.entity]);
        return loaded;
    }

private:
    void run_steps(const std::vector<std::function<void()>>& steps, std::string_view stage) {
        std::atomic<int> completed_count = 0;
        parallel_each(static_cast<int>(steps.size()), [&](int i) {
            options_.progress.update(stage, static_cast<float>(completed_count) / steps.size());
            steps[i]();
            ++completed_count;
        });
    }

    std::vector<const std::shared_ptr<const Model>*> load_models(const std::vector<Entity>& entities) {
        std::vector<const std::shared_ptr<const Model>*> models;
        for (const Entity& entity : entities) {
            const auto step = [&] {
                return load_model(ModelRecipe::from_entity(entity), entity.mesh_location, tracker_);
            };
            models.push_back(&models_.add(ModelRecipe::from_entity(entity), step));
        }
        run_steps(models_.take_steps(), "loading meshes");
        return models;
    }

    void add_instances(LoadedScene& scene, int index, const std::shared_ptr<const Model>& model) {
        const Entity& entity = scene.entities[index];
        std::string assignment_key = serialize(model.get(), entity.material ? make_cache_key(*entity.material) : "");
        for (const auto& [name, reference] : entity.materials)
            assignment_key += serialize(name, make_cache_key(reference));
        const auto [materials, is_new] = material_assignments_.try_emplace(assignment_key);
        if (is_new) {
            for (const MaterialReference& reference : resolve_model_materials(entity, model, tracker_)) {
                materials->second.push_back(
                    get_or_load_material(reference, model->materials[materials->second.size()].name));
            }
        }
        const glm::mat4 world_from_model = entity.transform.world_from_object();
        Aabb world_bounds{glm::vec3(0), glm::vec3(0)};
        world_bounds.extend(model->bounds, world_from_model);
        if (!(glm::distance(world_bounds.min, world_bounds.max) < max_extent))
            entity.location.fail(std::format("bounds of {} exceed the maximum extent of {} meters",
                                             entity.mesh.filename().string(), max_extent));
        for (const MeshInstance& mesh_instance : model->instances) {
            const Mesh& mesh = model->meshes[mesh_instance.mesh];
            scene.instances.push_back({{model, &mesh},
                                       materials->second[mesh.material],
                                       world_from_model * mesh_instance.model_from_mesh,
                                       index});
        }
    }

    std::shared_ptr<const ResolvedMaterial> get_or_load_material(const MaterialReference& reference,
                                                                 const std::string& model_material_name) {
        std::shared_ptr<const ResolvedMaterial>& material = materials_[make_cache_key(reference)];
        if (material) return material;
        const auto* file = std::get_if<fs::path>(&reference.source);
        MaterialDesc source = file != nullptr ? open_material(*file, reference.location, tracker_, options_.progress)
                                              : apply_base_material(std::get<MaterialDesc>(reference.source), tracker_,
                                                                    options_.progress);
        const std::string name = file != nullptr ? file->string() : model_material_name;
        if (options_.edit_material) options_.edit_material(source, name);
        material = begin_material(source, name);
        return material;
    }

    std::shared_ptr<const Effect> get_or_load_effect(const MaterialDesc& material) {
        if (!material.effect) return nullptr;
        std::shared_ptr<const Effect>& effect = effects_[*material.effect];
        if (!effect) effect = load_effect(material, tracker_);
        return effect;
    }

    const std::shared_ptr<const Texture>& request_texture(const ResolvedMap& map) {
        return textures_.add(make_cache_key(map), [this, map] { return load_texture(map, tracker_); });
    }

    std::shared_ptr<const ResolvedMaterial> begin_material(const MaterialDesc& source, const std::string& name) {
        PendingMaterial pending{
            std::make_shared<ResolvedMaterial>(resolve_material(source, get_or_load_effect(source)))};
        ResolvedMaterial& material = *pending.material;
        material.name = name;
        for (const auto& [map_name, map] : material.maps) {
            if (!map.files.empty() && !material.depends_on_relief(map_name))
                pending.textures[map_name] = &request_texture(map);
        }
        if (material.relief) {
            const auto step = [this, recipe = *material.relief] {
                return load_relief(recipe, tracker_, options_.progress);
            };
            pending.relief = &reliefs_.add(make_cache_key(*material.relief), step);
        }
        if (source.far) {
            material.far = begin_material(make_far_material(source), name + ", far");
            material.far_distance = source.far->distance;
        }
        return pending_.emplace_back(std::move(pending)).material;
    }

    /// Also releases the embedded source files, which can be as large as the textures.
    static void finish_material(PendingMaterial& pending) {
        ResolvedMaterial& material = *pending.material;
        for (const auto& [name, texture] : pending.textures) material.maps.at(name).texture = *texture;
        for (auto& [name, map] : material.maps) map.embedded_data.reset();
        if (pending.relief == nullptr) return;
        for (auto* map : {&material.relief->cone, &material.relief->height, &material.relief->normal}) {
            if (*map) (*map)->embedded_data.reset();
        }
        material.maps.at("cone").texture = pending.relief->cone_map;
        if (pending.relief->occlusion) {
            ResolvedMap& occlusion = material.maps["occlusion"];
            occlusion.color_space = ColorSpace::linear;
            occlusion.location = {material.location.file, 0, "maps.occlusion"};
            occlusion.texture = pending.relief->occlusion;
        }
        add_detected_params(material, *pending.relief);
    }

    static void check_uvs(const Instance& instance, const Entity& entity) {
        const ResolvedMaterial& material = *instance.material;
        if (instance.mesh->has_uvs || !material.maps.contains("cone")) return;
        if (const auto size = material.params.find("tile_size");
            size != material.params.end() && size->second.as_floats(2)[0] != 0)
            return;
        throw Error(entity.mesh,
                    std::format("mesh '{}' has no UVs, which relief mapping of {} requires; add UVs, or set "
                                "the material's tile_size",
                                instance.mesh->name, material.name));
    }

    DependencyTracker& tracker_;
    const LoadOptions& options_;
    StepBatch<ModelRecipe, std::shared_ptr<const Model>> models_;
    StepBatch<std::string, std::shared_ptr<const Texture>> textures_;
    StepBatch<std::string, ReliefTextures> reliefs_;
    std::map<fs::path, std::shared_ptr<const Effect>> effects_;
    std::map<std::string, std::shared_ptr<const ResolvedMaterial>> materials_;
    /// The materials of a model's slots, shared by all entities with the same model and material assignment.
    std::map<std::string, std::vector<std::shared_ptr<const ResolvedMaterial>>> material_assignments_;
    std::vector<PendingMaterial> pending_;
};

LoadedScene load_with_camera(Scene scene, DependencyTracker& tracker, const LoadOptions& options) {
    const std::optional<Camera> camera = scene.camera;
    LoadedScene loaded = SceneLoader(tracker, options).load(std::move(scene));
    const Aabb bounds = compute_bounds(loaded.instances);
    loaded.camera = camera ? *camera : make_framing_camera(bounds, options.aspect);
    fit_far_plane(loaded.camera, bounds);
    return loaded;
}

LoadedScene load_input(const fs::path& input, DependencyTracker& tracker, const LoadOptions& options) {
    const auto load_single_entity = [&](const Entity& entity) {
        return load_with_camera({.lighting = make_studio_lighting(), .entities = {entity}}, tracker, options);
    };
    std::error_code error_code;
    if (is_mesh_source(input) && !fs::is_directory(input, error_code))
        return load_single_entity({.mesh = input, .location = {input}});
    if (const auto city = find_city_scene(input)) return load_input(*city, tracker, options);

    if (std::set<std::string>{".geojson", ".osm", ".pbf"}.contains(to_lower(input.extension().string())))
        throw Error(input,
                    "contains building footprints; convert it with `relief city`, then open the output directory");

    MaterialReference material{input};
    if (has_toml_extension(input)) {
        const TomlValue file = tracker.read_toml(input, {});
        const FileKind kind = detect_file_kind(file);
        if (kind == FileKind::scene) {
            Scene scene = read_scene(file, tracker.make_toml_loader());
            if (scene.city) tracker.require_file(*scene.city, file.get_required("city").get_location());
            return load_with_camera(std::move(scene), tracker, options);
        }
        if (kind == FileKind::entity) return load_single_entity(read_entity(file, tracker.make_toml_loader()));
        if (kind == FileKind::effect) material.source = MaterialDesc{.location = {input}, .effect = input};
    }
    LoadedScene loaded = load_single_entity({.mesh = "quad", .material = material, .location = {input}});
    setup_material_preview(loaded, options.aspect);
    return loaded;
}

}  // namespace

LoadedScene load_scene(const fs::path& input, const LoadOptions& options) {
    DependencyTracker tracker;
    const auto report_dependencies = [&] {
        if (options.dependencies == nullptr) return;
        for (const auto& [file, stamp] : tracker.get_files()) options.dependencies->insert(file);
    };
    try {
        LoadedScene scene = load_input(input, tracker, options);
        report_dependencies();
        scene.warnings = tracker.get_warnings();
        return scene;
    } catch (...) {
        report_dependencies();
        throw;
    }
}

}  // namespace relief

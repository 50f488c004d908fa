#include "apps/viewer/document.hpp"

#include <algorithm>

#include "apps/viewer/scene_edits.hpp"
#include "base/files.hpp"
#include "base/paths.hpp"
#include "city/runtime/city_layer.hpp"
#include "material/dependency_tracker.hpp"
#include "material/names.hpp"
#include "material/toml_writer.hpp"
#include "pipeline/assets/preview_scene.hpp"

namespace relief::viewer {
namespace fs = std::filesystem;
namespace {

/// Returns the inline material tables that have a `file` key.
std::vector<const MaterialDesc*> find_amending_tables(const std::vector<Entity>& entities) {
    std::vector<const MaterialDesc*> tables;
    const auto add_reference = [&](const MaterialReference& reference) {
        const auto* table = std::get_if<MaterialDesc>(&reference.source);
        if (table != nullptr && table->base) tables.push_back(table);
    };
    for (const Entity& entity : entities) {
        if (entity.material) add_reference(*entity.material);
        for (const auto& [name, reference] : entity.materials) add_reference(reference);
    }
    return tables;
}

}  // namespace

void Document::open(const fs::path& input, float aspect, InputGenerator generator) {
    request_ = {.input = input, .aspect = aspect, .shape = request_.shape, .split = request_.split};
    contents_ = last_rendered_ = nullptr;
    error_.reset();
    camera_to_save_.reset();
    loader_.open(request_, std::move(generator));
}

void Document::set_contents(std::shared_ptr<const LoadedDocument> next) {
    const LoadedScene& scene = next->variants[0].loaded;
    const bool uses_file_camera =
        !contents_ || (!is_same_view(scene.camera, get_loaded_scene().camera) &&
                       (scene.camera.location.line > 0 || is_same_view(camera, get_loaded_scene().camera)));
    if (uses_file_camera) camera = scene.camera;
    // Merge `saved_lighting_` too: `next` may have been read before the latest save was written.
    lighting = contents_ ? merge_lighting(get_loaded_scene().lighting, lighting, scene.lighting) : scene.lighting;
    saved_lighting_ =
        contents_ ? merge_lighting(get_loaded_scene().lighting, saved_lighting_, scene.lighting) : scene.lighting;

    for (auto& [id, edits] : request_.edits) {
        const auto source = next->materials.find(id);
        if (source == next->materials.end()) continue;
        std::erase_if(edits, [&](const auto& entry) {
            return entry.second.file_value != find_param_value(source->second, entry.first);
        });
    }
    std::erase_if(request_.edits,
                  [&](const auto& entry) { return entry.second.empty() || !next->materials.contains(entry.first); });

    const auto& layers = next->variants[0].prepared.layers;
    bounds_ = scene.instances.empty() && !layers.empty() ? Aabb() : compute_bounds(scene.instances);
    for (const auto& layer : layers) bounds_.extend(layer->get_bounds(), glm::mat4(1));
    contents_ = std::move(next);
}

std::optional<LoadResult> Document::update() {
    std::optional<LoadResult> result = loader_.take_result();
    if (!result || result->input != request_.input) return std::nullopt;
    error_.reset();
    if (result->contents) {
        set_contents(result->contents);
    } else {
        error_ = result->error;
    }
    return result;
}

void Document::on_rendered(const std::optional<LoadError>& error) {
    if (!error) {
        last_rendered_ = contents_;
        return;
    }
    error_ = error;
    if (last_rendered_) set_contents(last_rendered_);
}

render::PreparedScene Document::get_scene(std::size_t variant_index) const {
    render::PreparedScene scene = contents_->variants[variant_index].prepared;
    scene.camera = camera;
    scene.lighting = lighting;
    render::set_city_options(scene, city_options);
    return scene;
}

void Document::set_param(const ResolvedMaterial& material, const std::string& name, const Param::Value& value) {
    const MaterialId id(material);
    const ParamEdit edit{round_param_value(value), find_param_value(contents_->materials.at(id), name)};
    request_.edits[id][name] = edit;
    if (edit.value == edit.file_value) request_.edits[id].erase(name);
    if (request_.edits[id].empty()) request_.edits.erase(id);
    loader_.submit_request(request_);
}

const Param::Value* Document::find_edited_param(const ResolvedMaterial& material, const std::string& name) const {
    const auto edits = request_.edits.find(MaterialId(material));
    return edits != request_.edits.end() && edits->second.contains(name) ? &edits->second.at(name).value : nullptr;
}

void Document::set_shape(Shape shape) {
    request_.shape = shape;
    reset_camera();
    loader_.submit_request(request_);
}

void Document::set_split(const std::optional<std::array<Method, 2>>& methods) {
    request_.split = methods;
    loader_.submit_request(request_);
}

bool Document::needs_new_file(const MaterialId& id) const {
    const auto is_embedded = [](const auto& entry) { return entry.second.embedded_data != nullptr; };
    return contents_->is_standalone_material && !has_toml_extension(id.file) &&
           std::ranges::none_of(contents_->materials.at(id).maps, is_embedded);
}

bool Document::can_save(const MaterialId& id) const {
    // One TOML table may override all of a model's materials, so writing a value there would change the others too.
    const auto shares_table = [&](const auto& entry) {
        return entry.first.file == id.file && entry.first.key == id.key && entry.first != id;
    };
    return has_toml_extension(id.file) ? id.key.empty() || std::ranges::none_of(contents_->materials, shares_table)
                                       : needs_new_file(id);
}

std::set<Document::TomlTable> Document::find_material_tables(const MaterialId& id) const {
    std::set<TomlTable> tables{{id.file, id.key}};
    // Entities with identical inline material tables share one ResolvedMaterial.
    for (const Instance& instance : get_loaded_scene().instances) {
        const Entity& entity = get_loaded_scene().entities[instance.entity];
        const auto* inline_material =
            entity.material && entity.materials.empty() ? std::get_if<MaterialDesc>(&entity.material->source) : nullptr;
        if (inline_material != nullptr && MaterialId(*instance.material) == id)
            tables.emplace(inline_material->location.file, inline_material->location.key);
    }
    // A table that amends a material file is independent of the model, so equal tables are shared in every slot.
    const std::vector<const MaterialDesc*> amendments = find_amending_tables(get_loaded_scene().entities);
    const auto edited = std::ranges::find_if(amendments, [&](const MaterialDesc* table) {
        return table->location.file == id.file && table->location.key == id.key;
    });
    if (edited == amendments.end()) return tables;
    const std::string edited_text = to_toml(**edited, "");
    for (const MaterialDesc* table : amendments) {
        if (to_toml(*table, "") == edited_text) tables.emplace(table->location.file, table->location.key);
    }
    return tables;
}

bool Document::is_modified() const {
    if (!contents_) return false;
    const auto is_savable = [&](const auto& entry) { return can_save(entry.first); };
    return std::ranges::any_of(request_.edits, is_savable) ||
           (is_scene() && (camera_to_save_ || !make_lighting_edits(saved_lighting_, lighting).empty()));
}

PathSet Document::save() {
    std::map<fs::path, std::vector<TomlEdit>> files;
    for (const auto& [id, edits] : request_.edits) {
        if (needs_new_file(id)) return {save_as_material(id)};
        if (!can_save(id)) continue;
        for (const auto& [file, key] : find_material_tables(id)) {
            const std::string table = key.empty() ? "params." : key + ".params.";
            for (const auto& [name, edit] : edits) files[file].push_back({table + name, edit.value});
        }
    }
    if (is_scene()) {
        std::vector<TomlEdit>& edits = files[*contents_->scene_file];
        std::ranges::copy(make_lighting_edits(saved_lighting_, lighting), std::back_inserter(edits));
        if (camera_to_save_)
            std::ranges::copy(make_camera_edits(get_loaded_scene().camera, *camera_to_save_),
                              std::back_inserter(edits));
    }
    PathSet written;
    for (const auto& [file, edits] : files) {
        if (edits.empty()) continue;
        save_edits(file, edits);
        written.insert(file);
    }
    std::erase_if(request_.edits, [&](const auto& entry) { return can_save(entry.first); });
    saved_lighting_ = lighting;
    camera_to_save_.reset();
    reload();
    return written;
}

fs::path Document::save_as_material(const MaterialId& id) {
    MaterialDesc material = contents_->materials.at(id);
    for (const auto& [name, edit] : request_.edits.at(id)) material.params[name] = {edit.value};
    const fs::path maps_path = fs::weakly_canonical(id.file);
    const fs::path stem =
        fs::is_directory(maps_path) ? maps_path / maps_path.filename() : maps_path.parent_path() / maps_path.stem();
    const fs::path file = make_unused_path(stem, std::string(material_file_extension));
    write_file(file, to_toml(material, file.parent_path()));
    request_.input = file;
    request_.edits.clear();
    reload();
    return file;
}

void Document::revert() {
    request_.edits.clear();
    lighting = saved_lighting_;
    camera_to_save_.reset();
    loader_.submit_request(request_);
}

}  // namespace relief::viewer

#include "apps/viewer/loader.hpp"

#include <algorithm>
#include <utility>

#include "apps/viewer/preview_shape.hpp"
#include "material/standard_schema.hpp"

namespace relief::viewer {
using namespace std::chrono_literals;
namespace {

/// A partially written file fails to load, so an error is reported only if no further change follows within this time.
constexpr auto error_delay = 120ms;

bool affects_baking(const std::string& name) {
    const ParameterSpec* spec = find_standard_parameter(name);
    return spec != nullptr && spec->affects_baking;
}

/// Line 0 marks the value as set by the program, so it is not an error if the effect no longer has the parameter.
Param make_override_param(const Param::Value& value, const SourceLocation& material, const std::string& name) {
    return {value, {material.file, 0, "params." + name}};
}

/// The camera, entities and lights have a TOML key in their source location only if they came from a scene file.
std::optional<std::filesystem::path> find_scene_file(const LoadedScene& scene) {
    if (!scene.camera.location.key.empty()) return scene.camera.location.file;
    if (!scene.entities.empty() && !scene.entities[0].location.key.empty()) return scene.entities[0].location.file;
    const std::vector<Light>& lights = scene.lighting.lights;
    return !lights.empty() && !lights[0].location.key.empty() ? std::optional(lights[0].location.file) : std::nullopt;
}

void apply_edits(const MaterialEdits& edits, const std::map<MaterialId, MaterialDesc>& sources, LoadedScene& scene) {
    std::map<const ResolvedMaterial*, std::shared_ptr<ResolvedMaterial>> copies;
    const auto make_edited_copy = [&](const ResolvedMaterial& material) -> std::shared_ptr<ResolvedMaterial> {
        const MaterialId id(material);
        if (!edits.contains(id) || !sources.contains(id)) return nullptr;
        const auto copy = std::make_shared<ResolvedMaterial>(material);
        for (const auto& [name, edit] : edits.at(id)) {
            if (affects_baking(name) || edit.file_value != find_param_value(sources.at(id), name)) continue;
            copy->params[name] = make_override_param(edit.value, material.location, name);
        }
        return copy;
    };
    for (Instance& instance : scene.instances) {
        const auto [copy, is_new] = copies.try_emplace(instance.material.get());
        if (is_new) copy->second = make_edited_copy(*instance.material);
        if (copy->second) instance.material = copy->second;
    }
}

}  // namespace

std::optional<Param::Value> find_param_value(const MaterialDesc& material, std::string_view name) {
    const auto found = material.params.find(name);
    return found != material.params.end() ? std::optional(found->second.value) : std::nullopt;
}

Loader::Loader(render::Renderer& renderer, std::function<void()> wake)
    : renderer_(renderer),
      wake_(std::move(wake)),
      watcher_([this](const PathSet& changed) { on_files_changed(changed); }),
      worker_([this] { run_worker(); }) {}

Loader::~Loader() {
    {
        const std::scoped_lock lock(mutex_);
        is_stopping_ = cancel_ = true;
    }
    work_available_.notify_one();
    worker_.join();
}

void Loader::open(LoadRequest request, InputGenerator generator) {
    const std::scoped_lock lock(mutex_);
    generator_ = std::move(generator);
    enqueue(std::move(request), true);
}

void Loader::submit_request(LoadRequest request, bool reread) {
    const std::scoped_lock lock(mutex_);
    enqueue(std::move(request), reread);
}

void Loader::enqueue(LoadRequest request, bool reread) {
    if (reread || request.input != request_.input) must_reread_ = cancel_ = true;
    request_ = std::move(request);
    is_pending_ = true;
    if (!status_) status_ = {"loading", 0, std::chrono::steady_clock::now()};
    work_available_.notify_one();
}

void Loader::on_files_changed(const PathSet& changed) {
    const std::scoped_lock lock(mutex_);
    // After a failure, any change triggers a retry: the fix may be an unwatched file, such as a missing include.
    if (changed.empty() && !has_failed_) return;
    changed_.insert(changed.begin(), changed.end());
    is_pending_ = true;
    work_available_.notify_one();
}

std::optional<LoadResult> Loader::take_result() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(result_, std::nullopt);
}

std::optional<LoadStatus> Loader::get_status() const {
    const std::scoped_lock lock(mutex_);
    return status_;
}

Progress Loader::make_progress() {
    const auto report = [this](std::string_view stage, float fraction) {
        const std::scoped_lock lock(mutex_);
        status_ = {std::string(stage), fraction, status_->start_time};
    };
    return {report, &cancel_};
}

/// Runs `generator_`. Returns false if there is none.
bool Loader::generate_input() {
    std::unique_lock lock(mutex_);
    const InputGenerator generator = generator_;
    lock.unlock();
    if (!generator) return false;
    generator(make_progress());
    std::this_thread::sleep_for(2 * file_clock_lag);  // else the watcher reports the new files as changed
    return true;
}

Loader::CachedScene Loader::read_scene(const LoadRequest& request, std::optional<Method> method) {
    CachedScene cached_scene{request.edits, method};
    for (auto& [id, edits] : cached_scene.baked_edits)
        std::erase_if(edits, [](const auto& entry) { return !affects_baking(entry.first); });
    std::erase_if(cached_scene.baked_edits, [](const auto& entry) { return entry.second.empty(); });
    for (const CachedScene& existing : cached_scenes_) {
        if (existing.baked_edits == cached_scene.baked_edits && existing.method == method) return existing;
    }
    LoadOptions options{request.aspect, make_progress(), &scene_files_};
    options.edit_material = [&](MaterialDesc& material, const std::string& name) {
        const MaterialId id(material.location, name);
        const MaterialDesc& source = cached_scene.materials[id] = material;
        if (const auto found = cached_scene.baked_edits.find(id); found != cached_scene.baked_edits.end()) {
            for (const auto& [key, edit] : found->second) {
                if (edit.file_value == find_param_value(source, key))
                    material.params[key] = make_override_param(edit.value, material.location, key);
            }
        }
        if (method && !material.effect)
            material.params["method"] =
                make_override_param(std::string(to_string(*method)), material.location, "method");
    };
    cached_scene.scene = load_scene(request.input, options);
    cached_scene.scene.camera.aspect.reset();
    return cached_scene;
}

std::shared_ptr<const LoadedDocument> Loader::build_document(const LoadRequest& request) {
    std::vector<CachedScene> cached_scenes;
    cached_scenes.push_back(read_scene(request, request.split ? std::optional(request.split->front()) : std::nullopt));
    if (request.split && !cached_scenes[0].materials.empty())
        cached_scenes.push_back(read_scene(request, request.split->back()));
    cached_scenes_ = std::move(cached_scenes);
    const auto contents = std::make_shared<LoadedDocument>(find_scene_file(cached_scenes_[0].scene));
    contents->materials = cached_scenes_[0].materials;
    contents->is_standalone_material = is_standalone_material(cached_scenes_[0].scene);
    for (const CachedScene& cached_scene : cached_scenes_) {
        SceneVariant& variant = contents->variants.emplace_back(cached_scene.scene);
        apply_edits(request.edits, cached_scene.materials, variant.loaded);
        if (contents->is_standalone_material) set_preview_shape(variant.loaded, request.shape, request.aspect);
        variant.prepared = renderer_.prepare(variant.loaded);
    }
    shader_files_ = contents->variants[0].prepared.shader_files;
    return contents;
}

std::optional<LoadResult> Loader::try_load(const LoadRequest& request) {
    auto start = std::chrono::system_clock::now();
    LoadResult result{.input = request.input, .start_time = std::chrono::steady_clock::now()};
    // A failed load may not have reached every dependency, so the previous ones stay watched.
    const PathSet old_files = scene_files_;
    if (cached_scenes_.empty()) scene_files_ = {request.input};
    try {
        if (generate_input()) start = std::chrono::system_clock::now();
        result.contents = build_document(request);
    } catch (const Cancelled&) {
        return std::nullopt;
    } catch (const std::exception& error) {
        result.error = make_load_error(error);
        scene_files_.insert(old_files.begin(), old_files.end());
        if (result.error.location) shader_files_.insert(result.error.location->file);
    }
    PathSet files = scene_files_;
    files.insert(shader_files_.begin(), shader_files_.end());
    watcher_.watch(files, start);
    return result;
}

void Loader::run_worker() {
    std::unique_lock lock(mutex_);
    PathSet changed;
    while (true) {
        work_available_.wait(lock, [&] { return is_pending_ || is_stopping_; });
        if (is_stopping_) return;
        const bool is_shaders_only =
            std::ranges::all_of(changed_, [&](const auto& entry) { return shader_files_.contains(entry); });
        const bool must_reread = std::exchange(must_reread_, false) || !is_shaders_only || has_failed_;
        changed.merge(std::exchange(changed_, {}));
        const LoadRequest request = request_;
        is_pending_ = cancel_ = false;
        if (!status_) status_ = {"reloading", 0, std::chrono::steady_clock::now()};
        lock.unlock();

        if (!changed.empty()) wake_();
        if (must_reread) cached_scenes_.clear();
        std::optional<LoadResult> result = try_load(request);

        lock.lock();
        if (!result) continue;
        if (!cancel_) generator_ = nullptr;  // if cancelled, it belongs to a newer request
        has_failed_ = !result->contents;
        const auto has_new_changes = [&] { return !changed_.empty() || is_stopping_; };
        if (has_failed_ && !changed.empty() && work_available_.wait_for(lock, error_delay, has_new_changes)) continue;
        result->changed = std::exchange(changed, {});
        result_ = std::move(result);
        if (!is_pending_) status_.reset();
        wake_();
    }
}

}  // namespace relief::viewer

// Loads, bakes and uploads a scene on a worker thread, and reloads it whenever a file or the request changes.
#pragma once

#include <condition_variable>

#include "apps/viewer/file_watcher.hpp"
#include "apps/viewer/load_error.hpp"
#include "geometry/shapes.hpp"
#include "heightfield/trace/method.hpp"
#include "render/renderer.hpp"

namespace relief::viewer {

/// Identifies a material across reloads.
struct MaterialId {
    MaterialId(const SourceLocation& origin, std::string material_name)
        : file(origin.file), key(origin.key), name(std::move(material_name)) {}
    explicit MaterialId(const ResolvedMaterial& material) : MaterialId(material.location, material.name) {}
    auto operator<=>(const MaterialId&) const = default;

    std::filesystem::path file;
    std::string key;
    std::string name;
};

/// A value set in the panel. It is discarded when the file's value differs from `file_value`, so the later change wins.
struct ParamEdit {
    Param::Value value;
    std::optional<Param::Value> file_value;
    bool operator==(const ParamEdit&) const = default;
};

using MaterialEdits = std::map<MaterialId, std::map<std::string, ParamEdit>>;

std::optional<Param::Value> find_param_value(const MaterialDesc& material, std::string_view name);

struct LoadRequest {
    std::filesystem::path input;
    float aspect = 1;
    MaterialEdits edits;
    Shape shape = Shape::quad;                   ///< preview mesh for a standalone material
    std::optional<std::array<Method, 2>> split;  ///< left and right method, applied to every material
};

/// Generates an input's files before they are loaded.
using InputGenerator = std::function<void(const Progress&)>;

struct SceneVariant {
    LoadedScene loaded;
    render::PreparedScene prepared;
};

struct LoadedDocument {
    std::optional<std::filesystem::path> scene_file;
    std::vector<SceneVariant> variants;            ///< two in split view, otherwise one
    std::map<MaterialId, MaterialDesc> materials;  ///< as read from their files, without edits
    bool is_standalone_material = false;
};

struct LoadResult {
    std::filesystem::path input;
    std::shared_ptr<const LoadedDocument> contents;  ///< null if the load failed
    LoadError error;
    PathSet changed;  ///< the files whose change triggered the load
    std::chrono::steady_clock::time_point start_time;
};

struct LoadStatus {
    std::string stage;
    float fraction = 0;
    std::chrono::steady_clock::time_point start_time;
};

class Loader {
public:
    /// `wake` is called from the worker thread when a reload starts and when take_result() has a result.
    Loader(render::Renderer& renderer, std::function<void()> wake);
    Loader(const Loader&) = delete;
    Loader& operator=(const Loader&) = delete;
    ~Loader();

    /// Discards cached scenes and cancels the load in progress. `generator` may be empty; it runs once.
    void open(LoadRequest request, InputGenerator generator);
    /// Replaces any pending request. Files are read again only if they changed or `reread` is true.
    void submit_request(LoadRequest request, bool reread = false);
    void check_files() { watcher_.request_check(); }

    /// Returns the latest result and clears it.
    std::optional<LoadResult> take_result();
    [[nodiscard]] std::optional<LoadStatus> get_status() const;

private:
    /// The scene as read from its files, for one combination of the parameters that affect baking.
    struct CachedScene {
        MaterialEdits baked_edits;
        std::optional<Method> method;
        LoadedScene scene;
        std::map<MaterialId, MaterialDesc> materials;
    };

    void on_files_changed(const PathSet& changed);
    void enqueue(LoadRequest request, bool reread);
    Progress make_progress();
    bool generate_input();
    void run_worker();
    std::optional<LoadResult> try_load(const LoadRequest& request);
    std::shared_ptr<const LoadedDocument> build_document(const LoadRequest& request);
    CachedScene read_scene(const LoadRequest& request, std::optional<Method> method);

    render::Renderer& renderer_;
    std::function<void()> wake_;

    std::vector<CachedScene> cached_scenes_;  // these three members are accessed only by the worker thread
    PathSet scene_files_;
    PathSet shader_files_;

    mutable std::mutex mutex_;
    std::condition_variable work_available_;
    LoadRequest request_;
    InputGenerator generator_;
    bool is_pending_ = false;
    bool must_reread_ = false;
    bool has_failed_ = false;
    bool is_stopping_ = false;
    PathSet changed_;
    std::optional<LoadResult> result_;
    std::optional<LoadStatus> status_;
    std::atomic<bool> cancel_ = false;

    FileWatcher watcher_;
    std::thread worker_;
};

}  // namespace relief::viewer

// The open document: the last successful load plus the user's unsaved edits. Independent of the window.
#pragma once

#include "apps/viewer/loader.hpp"
#include "city/format/view_options.hpp"

namespace relief::viewer {

class Document {
public:
    Document(render::Renderer& renderer, std::function<void()> wake) : loader_(renderer, std::move(wake)) {}

    /// Discards the current document and starts loading `input`. `aspect` is used to frame an input with no camera.
    void open(const std::filesystem::path& input, float aspect, InputGenerator generator = {});
    /// Applies a finished load, if there is one, and returns its result.
    std::optional<LoadResult> update();
    void reload() { loader_.submit_request(request_, true); }
    void check_files() { loader_.check_files(); }
    /// Reports the result of rendering get_contents(). On `error`, reverts to the last contents that rendered.
    void on_rendered(const std::optional<LoadError>& error);

    [[nodiscard]] const std::filesystem::path& get_input() const { return request_.input; }
    /// Null until the first successful load.
    [[nodiscard]] const std::shared_ptr<const LoadedDocument>& get_contents() const { return contents_; }
    [[nodiscard]] const std::optional<LoadError>& get_error() const { return error_; }
    [[nodiscard]] std::optional<LoadStatus> get_load_status() const { return loader_.get_status(); }
    /// Returns the scene of one variant with the current `camera`, `lighting` and `city_options`.
    [[nodiscard]] render::PreparedScene get_scene(std::size_t variant_index) const;
    [[nodiscard]] const Aabb& get_bounds() const { return bounds_; }

    void set_param(const ResolvedMaterial& material, const std::string& name, const Param::Value& value);
    /// Returns null if the parameter has no unsaved edit.
    [[nodiscard]] const Param::Value* find_edited_param(const ResolvedMaterial& material,
                                                        const std::string& name) const;

    [[nodiscard]] Shape get_shape() const { return request_.shape; }
    void set_shape(Shape shape);
    [[nodiscard]] const std::optional<std::array<Method, 2>>& get_split() const { return request_.split; }
    void set_split(const std::optional<std::array<Method, 2>>& methods);

    /// Whether there is a scene file to save the camera and lights in.
    [[nodiscard]] bool is_scene() const { return contents_ && contents_->scene_file; }
    [[nodiscard]] bool can_save(const MaterialId& id) const;
    /// Makes the next save() write the current camera. Camera motion alone does not modify the document.
    void mark_camera_for_save() { camera_to_save_ = camera; }
    void reset_camera() { camera = get_loaded_scene().camera; }
    [[nodiscard]] bool is_modified() const;
    /// Returns the files written. For maps with no material file, creates one in their directory and opens it.
    PathSet save();
    void revert();

    Camera camera;
    Lighting lighting;
    city::ViewOptions city_options;  ///< not saved

private:
    using TomlTable = std::pair<std::filesystem::path, std::string>;  ///< a TOML table's file and key

    [[nodiscard]] std::set<TomlTable> find_material_tables(const MaterialId& id) const;
    [[nodiscard]] const LoadedScene& get_loaded_scene() const { return contents_->variants[0].loaded; }
    [[nodiscard]] bool needs_new_file(const MaterialId& id) const;
    std::filesystem::path save_as_material(const MaterialId& id);
    void set_contents(std::shared_ptr<const LoadedDocument> next);

    LoadRequest request_;
    std::shared_ptr<const LoadedDocument> contents_;
    std::shared_ptr<const LoadedDocument> last_rendered_;
    std::optional<LoadError> error_;
    Aabb bounds_;
    Lighting saved_lighting_;
    std::optional<Camera> camera_to_save_;
    Loader loader_;
};

}  // namespace relief::viewer

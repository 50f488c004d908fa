#include "pipeline/assets/model_steps.hpp"

#include <algorithm>
#include <chrono>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "geometry/import/raw_model.hpp"
#include "geometry/shapes.hpp"
#include "pipeline/assets/derived_data_cache.hpp"
#include "pipeline/assets/mesh_file.hpp"

namespace relief {
namespace fs = std::filesystem;

void fields(auto& archive, ModelImage& value) {
    archive(value.name, value.file, value.bytes);
}
void fields(auto& archive, ModelMaterial& value) {
    archive(value.name, value.color, value.emission, value.metallic, value.roughness, value.normal_scale,
            value.occlusion_strength, value.alpha_mode, value.alpha_cutoff, value.double_sided, value.unlit,
            value.color_map, value.normal_map, value.metallic_roughness_map, value.occlusion_map, value.emission_map,
            value.roughness_map, value.metallic_map, value.opacity_map, value.height_map, value.undefined_reason);
}
void fields(auto& archive, Model& value) {
    archive(value.meshes, value.instances, value.materials, value.images, value.bounds, value.source_files);
}

namespace {

bool is_mesh_file(const fs::path& file) {
    return to_lower(file.extension().string()) == ".mesh";
}

ImportOptions make_import_options(const ModelRecipe& recipe) {
    return {.crease_degrees = recipe.crease_angle,
            .replace_normals = recipe.crease_angle.has_value(),
            .winding = recipe.clockwise ? Winding::clockwise : Winding::counter_clockwise};
}

/// The external files that a model references. They are known only after importing it.
struct ExternalFiles {
    std::vector<fs::path> read_files;
    std::vector<fs::path> images;

    static ExternalFiles from_model(const Model& model) {
        ExternalFiles external_files{.read_files = {model.source_files.begin() + 1, model.source_files.end()}};
        for (const ModelImage& image : model.images) {
            if (!image.file.empty()) external_files.images.push_back(image.file);
        }
        return external_files;
    }

    /// The fingerprint changes whenever an import would give a different model: a file that was read has changed or
    /// been deleted, or a missing file is now found, possibly in another directory or letter case.
    [[nodiscard]] std::string compute_fingerprint(const fs::path& model) const {
        std::string fingerprint;
        std::error_code error_code;
        std::set<fs::path> directories{model.parent_path()};
        for (const fs::path& file : read_files) {
            if (!fs::is_regular_file(file, error_code)) continue;
            fingerprint += hash_bytes(read_file(file));
            if (to_lower(file.extension().string()) == ".mtl") directories.insert(file.parent_path());
        }
        for (const std::vector<fs::path>* files : {&read_files, &images}) {
            for (const fs::path& file : *files) {
                if (fs::is_regular_file(file, error_code)) continue;
                for (const fs::path& directory : directories)
                    fingerprint += serialize(mesh_import::resolve_file_reference(directory, file.string()));
            }
        }
        return fingerprint;
    }
};

/// Uses two cache entries. A small one, keyed by the model file's content, stores its ExternalFiles and their
/// fingerprint. These then form the key of the entry that stores the model.
std::shared_ptr<const Model> import_cached(const ModelRecipe& recipe, const std::string& model_key,
                                           DependencyTracker& tracker) {
    const std::string list_key = make_versioned_key("files of " + model_key);
    ExternalFiles external_files;
    std::string fingerprint;
    const auto add_external_dependencies = [&] {
        for (const fs::path& file : external_files.read_files) {
            tracker.add_dependency(file);
            if (stat_file(file) == FileStat()) tracker.add_dependency(get_parent_directory(recipe.mesh));
        }
    };
    const std::optional<std::string> list = read_cache_entry(list_key);
    if (list) deserialize(*list, external_files.read_files, external_files.images, fingerprint);
    add_external_dependencies();
    std::optional<Model> imported;
    if (!list || fingerprint != external_files.compute_fingerprint(recipe.mesh)) {
        const auto start_time = std::chrono::system_clock::now().time_since_epoch();
        imported = import_model(recipe.mesh, make_import_options(recipe));
        external_files = ExternalFiles::from_model(*imported);
        add_external_dependencies();
        fingerprint = external_files.compute_fingerprint(recipe.mesh);
        write_cache_entry(list_key, serialize(external_files.read_files, external_files.images, fingerprint));
        // If a file changed during the import, the fingerprint may cover newer bytes than were imported: import again.
        const auto is_newer = [&](const fs::path& file) {
            return std::chrono::nanoseconds(stat_file(file).change_time_ns) >= start_time;
        };
        if (std::ranges::any_of(external_files.read_files, is_newer)) imported.reset();
    }
    const std::string key = model_key + serialize(external_files.read_files, external_files.images) + fingerprint;
    return get_or_create_shared<Model>(key, [&] {
        const std::string bytes = get_or_build(key, [&] {
            if (!imported) imported = import_model(recipe.mesh, make_import_options(recipe));
            return serialize(*imported);
        });
        if (!imported) deserialize(bytes, imported.emplace());
        return std::move(*imported);
    });
}

}  // namespace

bool is_mesh_source(const fs::path& name) {
    return parse_enum<Shape>(name.string()) || is_mesh_file(name) || is_model_file(name);
}

std::shared_ptr<const Model> load_model(const ModelRecipe& recipe, const SourceLocation& referenced_from,
                                        DependencyTracker& tracker) {
    const std::string key = "model" + serialize(recipe.mesh, recipe.crease_angle.value_or(-1), recipe.clockwise);
    const std::optional<Shape> shape = parse_enum<Shape>(recipe.mesh.string());
    if ((shape || is_mesh_file(recipe.mesh)) && (recipe.crease_angle || recipe.clockwise)) {
        referenced_from.fail("'normals' and 'winding' apply only to model files; for a smooth box, use \"soft-box\"");
    }
    if (shape) return get_or_create_shared<Model>(key, [&] { return make_single_mesh_model(make_shape(*shape)); });

    const std::string bytes = tracker.read(recipe.mesh, referenced_from);
    const std::string model_key = key + serialize(fs::absolute(recipe.mesh), hash_bytes(bytes));
    if (!is_mesh_file(recipe.mesh)) return import_cached(recipe, model_key, tracker);
    return get_or_create_shared<Model>(model_key, [&] { return decode_mesh_file(bytes, recipe.mesh); });
}

}  // namespace relief

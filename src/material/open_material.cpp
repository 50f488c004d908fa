#include "material/open_material.hpp"

#include <algorithm>
#include <format>

#include "material/names.hpp"
#include "material/toml_writer.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

/// A map may later be added to any subdirectory of `path`.
void add_subdirectory_dependencies(const fs::path& path, DependencyTracker& tracker) {
    std::error_code error_code;
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error_code)) {
        if (!entry.is_directory(error_code) || entry.path().filename().string().starts_with('.')) continue;
        tracker.add_dependency(entry.path());
        if (!entry.is_symlink(error_code)) add_subdirectory_dependencies(entry.path(), tracker);
    }
}

/// Among several materials, selects the file that the viewer saves for `directory`. Returns null if there is none.
const MaterialSource* select_material(const std::vector<MaterialSource>& found, const fs::path& directory) {
    if (found.size() == 1) return found.data();
    const fs::path saved_file = directory / fs::weakly_canonical(directory).filename() += material_file_extension;
    const auto saved = std::ranges::find(found, saved_file, &MaterialSource::material_file);
    return saved != found.end() ? &*saved : nullptr;
}

bool has_source_maps(const fs::path& directory, const Progress& progress) try {
    return !find_materials(directory, {.material_files = MaterialFiles::none}, progress).empty();
} catch (const Error&) {
    return false;
}

class MaterialOpener {
public:
    MaterialOpener(DependencyTracker& tracker, const Progress& progress) : tracker_(tracker), progress_(progress) {}

    MaterialDesc open_source(const fs::path& source, const SourceLocation& referenced_from) {
        tracker_.require_file(source, referenced_from);
        std::error_code error_code;
        // `file = "."` amends the source maps, even after they have been baked into the same directory.
        const bool is_own_directory =
            !open_files_.empty() && fs::equivalent(get_parent_directory(open_files_.back()), source, error_code);
        if (fs::exists(source / material_file_name, error_code) &&
            !(is_own_directory && has_source_maps(source, progress_)))
            return open_file(source / material_file_name, referenced_from);
        return has_toml_extension(source) ? open_file(source, referenced_from) : open_maps(source, referenced_from);
    }

    MaterialDesc apply_base(const MaterialDesc& material) {
        return material.base ? amend_material(open_source(*material.base, material.location), material) : material;
    }

private:
    MaterialDesc open_file(const fs::path& file, const SourceLocation& referenced_from) {
        const TomlValue toml = tracker_.read_toml(file, referenced_from);
        if (toml["fragment"] || toml["pass"]) {
            toml.get_location().fail(std::format("is an effect, not a material; write material.effect = {}",
                                                 to_toml(file.filename().string())));
        }
        const fs::path normal_path = file.lexically_normal();
        if (std::ranges::contains(open_files_, normal_path))
            referenced_from.fail(std::format("circular reference to {}", normal_path.string()));
        if (std::ssize(open_files_) >= max_reference_depth) {
            referenced_from.fail(
                std::format("material file nesting exceeds the maximum depth of {}", max_reference_depth));
        }
        open_files_.push_back(normal_path);
        return apply_base(read_material(toml));
    }

    MaterialDesc open_maps(const fs::path& source, const SourceLocation& referenced_from) {
        add_subdirectory_dependencies(source, tracker_);
        // A material file may amend the maps of its own directory, where a search would find that file again.
        const FindOptions options{.material_files = open_files_.empty() ? MaterialFiles::unbaked : MaterialFiles::none};
        std::vector<MaterialSource> found = find_materials(source, options, progress_);
        if (select_material(found, source) == nullptr) {
            const std::string message = std::format("contains {} materials, such as {} and {}", found.size(),
                                                    found[0].name.string(), found[1].name.string());
            // Several saved variants of one set of maps leave the maps themselves as the directory's material.
            found = has_source_maps(source, progress_)
                        ? find_materials(source, {.material_files = MaterialFiles::none}, progress_)
                        : found;
            if (found.size() > 1) throw Error(source, message + "; bake them, then select one");
            tracker_.add_warning(source, message + "; using its maps without any of them");
        }
        const MaterialSource& selected = *select_material(found, source);
        if (!selected.material_file.empty()) return open_file(selected.material_file, referenced_from);
        if (!selected.errors.empty()) throw Error(selected.errors.front());
        for (const auto& [slot, map] : selected.maps) tracker_.add_dependency(map.file.path);
        MaterialDesc material = describe_source_maps(selected.maps, source);
        for (auto& [name, map] : material.maps) {
            if (map.archive_entry) map.embedded_data = std::make_shared<const std::string>(map.archive_entry->read());
        }
        return material;
    }

    DependencyTracker& tracker_;
    const Progress& progress_;
    std::vector<fs::path> open_files_;  ///< each amends the next
};

}  // namespace

MaterialDesc open_material(const fs::path& source, const SourceLocation& referenced_from, DependencyTracker& tracker,
                           const Progress& progress) {
    return MaterialOpener(tracker, progress).open_source(source, referenced_from);
}

MaterialDesc apply_base_material(const MaterialDesc& material, DependencyTracker& tracker, const Progress& progress) {
    return MaterialOpener(tracker, progress).apply_base(material);
}

std::shared_ptr<const Effect> load_effect(const MaterialDesc& material, DependencyTracker& tracker) {
    if (!material.effect) return nullptr;
    auto effect = std::make_shared<const Effect>(read_effect(tracker.read_toml(*material.effect, material.location)));
    for (const Pass& pass : effect->passes) {
        if (pass.vertex) tracker.require_file(pass.vertex->file, pass.vertex->location);
        tracker.require_file(pass.fragment.file, pass.fragment.location);
    }
    return effect;
}

}  // namespace relief

#include "pipeline/bake/bake_migration.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include "base/hash.hpp"
#include "image/image_file.hpp"
#include "material/cone_file.hpp"
#include "material/names.hpp"
#include "material/source_files.hpp"
#include "material/toml_value.hpp"
#include "pipeline/bake/material_file.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

bool is_recorded_as_unedited(const LegacyBatchEntry* entry, const std::string& name) {
    return entry != nullptr && entry->is_file_unedited.contains(name) && entry->is_file_unedited.at(name);
}

fs::file_time_type get_write_time(const fs::path& path) {
    std::error_code error_code;
    return fs::last_write_time(path, error_code);
}

fs::path get_stem(const OutputFile& file) {
    return file.name.stem();
}

/// Recognizes a baked material whose marker comment was deleted, by the lines that every bake wrote.
bool has_baked_layout(const fs::path& directory) try {
    const std::string text = read_file(directory / material_file_name);
    return std::ranges::all_of(
        std::array{"format = 1", "effect = \"standard\"", "cone = \"cone.", "method = ", "edge = "},
        [&](const char* line) { return text.contains(line); });
} catch (const Error&) {
    return false;
}

class LegacyMaterial {
public:
    LegacyMaterial(OutputManifest& manifest, const std::string& owner, const LoadedSource& source,
                   const std::vector<OutputFile>& outputs, const LegacyBatchEntry* entry)
        : manifest_(manifest), owner_(owner), source_(source), outputs_(outputs), entry_(entry) {
        std::error_code error_code;
        for (const fs::path& path : fs::directory_iterator(manifest.get_directory(), error_code)) {
            if (is_baked_map_name(path.filename()) && fs::is_regular_file(path))
                maps_[path.filename()] = read_file(path);
        }
    }

    void adopt_maps() {
        for (const auto& [name, bytes] : maps_) {
            // A map of a slot that the new bake lacks may be one that the user added.
            const auto output = std::ranges::find(outputs_, name.stem(), get_stem);
            if (is_recorded_as_unedited(entry_, name.string()) ||
                (output != outputs_.end() && is_reproduced(bytes, *output))) {
                manifest_.adopt(owner_, name.string(), {hash_bytes(bytes)});
            } else if (output != outputs_.end() ? is_probably_outdated(name) : is_from_same_bake(name)) {
                manifest_.adopt_unverified(owner_, name.string());
            } else if (output != outputs_.end() && output->name == name) {
                manifest_.adopt(owner_, name.string(), {hash_bytes(output->bytes)});  // so it counts as edited
            }
        }
    }

    /// Reconstructs the text that the earlier bake generated, as the base of the merge.
    void adopt_material_file(const DetectedParameters& parameters, const SurfaceOptions& options) {
        const std::string name(material_file_name);
        const fs::path path = manifest_.get_directory() / name;
        const std::string text = read_file(path);
        if (is_recorded_as_unedited(entry_, name) || text == make_unfinished_material_file(std::nullopt)) {
            return manifest_.adopt(owner_, name, {hash_bytes(text)});
        }
        // A slot's earlier map is the adopted file that the text names, else the one that the new bake writes too.
        std::vector<std::string> map_names;
        for (const OutputFile& output : outputs_) {
            const auto is_named = [&](const auto& map) {
                return map.first.stem() == output.name.stem() && manifest_.contains(map.first.string()) &&
                       text.contains('"' + map.first.string() + '"');
            };
            const auto named = std::ranges::find_if(maps_, is_named);
            const auto found = named != maps_.end() ? named : maps_.find(output.name);
            if (found != maps_.end()) map_names.push_back(found->first.string());
        }
        for (const auto& [map_name, bytes] : maps_) {
            if (manifest_.contains(map_name.string()) && !std::ranges::contains(outputs_, map_name.stem(), get_stem))
                map_names.push_back(map_name.string());
        }
        // Without a record, a detected depth cannot be told from an edit, so only --depth replaces it.
        float depth = entry_ != nullptr ? entry_->depth : parameters.depth;
        WrapModes edge = parameters.edge;
        try {
            const TomlValue file = TomlValue::parse(text, path);
            if (options.depth && entry_ == nullptr)
                depth = file.get_required("params").get_required("depth").to_param().as_float();
            const fs::path cone_path = file.get_required("maps").get_required("cone").to_path();
            edge = parse_cone_metadata(read_image(cone_path), cone_path).edge.value_or(edge);
        } catch (const Error&) {
            edge = parameters.edge;  // the user restructured the file; its values then count as edits
        }
        const std::string base = format_material_file(map_names, make_baked_params(depth, edge));
        manifest_.adopt(owner_, name, {hash_bytes(base), base});
    }

private:
    [[nodiscard]] bool is_reproduced(const std::string& bytes, const OutputFile& output) const {
        return bytes == output.bytes ||
               std::ranges::any_of(source_.files, [&](const auto& file) { return file.second.bytes == bytes; });
    }

    /// A bake wrote its files within moments: the cone map first, and material.toml last.
    [[nodiscard]] bool is_from_same_bake(const fs::path& name) const {
        if (entry_ != nullptr)
            return entry_->is_file_unedited.contains(name.string()) && has_relief_encoding(maps_.at(name), name);
        const fs::path& directory = manifest_.get_directory();
        const auto write_time = get_write_time(directory / name);
        const auto cone_time = get_write_time(directory / outputs_.front().name);
        const auto last_time = get_write_time(directory / material_file_name);
        return cone_time <= write_time && write_time <= last_time &&
               last_time < cone_time + std::chrono::milliseconds(250) && is_listed_in_bake_order(name);
    }

    /// Copying a directory makes all its times close, so the map must also be listed where a bake would list it.
    [[nodiscard]] bool is_listed_in_bake_order(const fs::path& name) const {
        const std::string text = read_file(manifest_.get_directory() / material_file_name);
        const std::size_t offset = text.find('"' + name.string() + '"');
        return text.find("\"cone.") < offset && offset < text.find("\"occlusion.") && text.contains("\"occlusion.");
    }

    /// Whether a map differs from the new one because the sources or options changed, and not because of an edit.
    [[nodiscard]] bool is_probably_outdated(const fs::path& name) const {
        const fs::path& directory = manifest_.get_directory();
        if (has_relief_encoding(maps_.at(name), name)) return true;
        const auto write_time = get_write_time(directory / name);
        const auto& source_maps = source_.maps;
        const auto slot = parse_enum<TextureSlot>(name.stem().string());
        if (slot && source_maps.contains(*slot) && get_write_time(source_maps.at(*slot).file.path) > write_time)
            return true;
        // The heights changed, and the map is as old as the cone map: it is a copy from another source.
        const OutputFile& cone = outputs_.front();
        return slot && maps_.contains(cone.name) && maps_.at(cone.name) != cone.bytes &&
               write_time < get_write_time(directory / cone.name) + std::chrono::seconds(1);
    }

    OutputManifest& manifest_;
    const std::string& owner_;
    const LoadedSource& source_;
    const std::vector<OutputFile>& outputs_;
    const LegacyBatchEntry* entry_;
    std::map<fs::path, std::string> maps_;  ///< the contents of the files that are named like baked maps
};

}  // namespace

void adopt_legacy_material(OutputManifest& manifest, const std::string& owner, const LoadedSource& source,
                           const std::vector<OutputFile>& outputs, const DetectedParameters& parameters,
                           const SurfaceOptions& options, const LegacyBatchEntry* entry) {
    const std::string name(material_file_name);
    if (manifest.contains(name)) return;
    const bool is_recorded = entry != nullptr && entry->is_file_unedited.contains(name);
    if (!is_recorded && !is_baked_material_directory(manifest.get_directory()) &&
        !has_baked_layout(manifest.get_directory()))
        return;
    LegacyMaterial material(manifest, owner, source, outputs, entry);
    material.adopt_maps();
    if (std::error_code error_code; fs::exists(manifest.get_directory() / name, error_code)) {
        material.adopt_material_file(parameters, options);
    }
}

void adopt_legacy_texture(OutputManifest& manifest, const std::string& owner, const OutputFile& output,
                          const LegacyBatchEntry* entry) {
    const std::string name = output.name.string();
    const fs::path path = manifest.get_directory() / name;
    if (std::error_code error_code; manifest.contains(name) || !fs::is_regular_file(path, error_code)) return;
    const std::string bytes = read_file(path);
    if (bytes == output.bytes || is_recorded_as_unedited(entry, name)) {
        manifest.adopt(owner, name, {hash_bytes(bytes)});
    } else if (entry != nullptr && entry->is_file_unedited.contains(name)) {
        has_relief_encoding(bytes, name) ? manifest.adopt_unverified(owner, name)
                                         : manifest.adopt(owner, name, {hash_bytes(output.bytes)});
    }
}

}  // namespace relief

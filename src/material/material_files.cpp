#include "material/material_files.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "material/names.hpp"
#include "material/open_material.hpp"
#include "material/slot_material.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

/// "rocks" for rocks/material.toml and for rocks.material.toml.
fs::path get_material_name(const fs::path& file) {
    if (file.filename() == material_file_name) return fs::weakly_canonical(fs::absolute(file)).parent_path().filename();
    return to_lower(file.stem().extension().string()) == ".material" ? file.stem().stem() : file.stem();
}

fs::path to_canonical_path(const fs::path& file) {
    std::error_code error_code;
    return fs::weakly_canonical(fs::absolute(file), error_code);
}

bool is_bake_output(const fs::path& file) {
    return file.filename() == material_file_name && is_baked_material_directory(get_parent_directory(file));
}

/// If this throws after it has read the file, `source.description` is set.
void read_description(MaterialSource& source, const FindOptions& options, const Progress& progress) {
    DependencyTracker tracker;
    source.description = std::make_shared<const MaterialDesc>(
        override_slots(open_material(source.material_file, {}, tracker, progress), options.overrides));
    source.maps = get_slot_maps(resolve_for_baking(*source.description));
}

class MaterialFileMerger {
public:
    MaterialFileMerger(std::vector<DiscoveredMaterial> discovered, const FindOptions& options, const Progress& progress,
                       std::vector<std::string>& warnings)
        : discovered_(std::move(discovered)), options_(options), progress_(progress), warnings_(warnings) {
        for (std::size_t index = 0; index < discovered_.size(); ++index) {
            const DiscoveredMaterial& material = discovered_[index];
            index_by_name_[to_lower(material.source.name.generic_string())] = index;
            if (material.is_only_in_directory) index_by_directory_[material.source.directory] = index;
            for (const SourceFile& file : material.relief_files)
                index_by_file_[to_canonical_path(file.get_display_path())] = index;
        }
    }

    /// Returns the reason if the file is skipped.
    std::optional<std::string> add_file(const MaterialFile& file) {
        const bool is_directory_material = file.path.filename() == material_file_name && !file.directory.empty();
        MaterialSource source{
            .name = is_directory_material ? file.directory : file.directory / get_material_name(file.path),
            .directory = file.directory,
            .material_file = file.path};
        const bool accepts_baked = options_.material_files == MaterialFiles::all;
        bool is_baked = is_bake_output(file.path);
        try {
            if (accepts_baked || !is_baked) read_description(source, options_, progress_);
        } catch (const Error& error) {
            source.errors.emplace_back(error.what());
        }
        // The maps of a bake's output or of an unreadable file cannot tell which sources it stands for.
        const bool matches_by_location = is_baked || !source.description;
        const std::set<std::size_t> matches = matches_by_location ? match_by_location(source) : match_by_maps(source);
        is_baked = is_baked || (source.description && source.description->maps.contains("cone"));
        if (is_baked && !accepts_baked) {
            return matches.empty() || !matches_by_location ? std::optional("it is already baked") : std::nullopt;
        }
        if (source.errors.empty() && !has_relief_source(source)) return "it has no cone, height or normal map";
        // A map that is given by a flag selects one material.
        const auto gives_file = [](const auto& entry) { return !entry.second.file.path.empty(); };
        if (matches.empty() && !discovered_.empty() && std::ranges::any_of(options_.overrides, gives_file))
            return std::nullopt;
        if (is_baked && matches_by_location && !matches.empty()) {
            warnings_.push_back(std::format("{}: is used in place of the source maps of '{}'", file.path.string(),
                                            discovered_[*matches.begin()].source.name.generic_string()));
        }
        replaced_.insert(matches.begin(), matches.end());
        files_.push_back({std::move(source), matches.empty() ? std::nullopt : std::optional(*matches.begin())});
        return std::nullopt;
    }

    std::vector<MaterialSource> take_materials() {
        std::vector<MaterialSource> materials;
        std::map<std::string, int> name_counts;
        for (std::size_t index = 0; index < discovered_.size(); ++index) {
            if (replaced_.contains(index)) continue;
            name_counts[to_lower(discovered_[index].source.name.generic_string())] = 1;
            materials.push_back(discovered_[index].source);
        }
        // Saving a material next to its maps must not rename its outputs, unless the maps have several materials.
        std::map<std::size_t, int> file_counts;
        for (const AcceptedFile& file : files_) {
            if (file.replaced_index) ++file_counts[*file.replaced_index];
        }
        for (auto& [source, replaced_index] : files_) {
            if (replaced_index && file_counts.at(*replaced_index) == 1) {
                const MaterialSource& replaced = discovered_[*replaced_index].source;
                if (strip_textures_directory(replaced.directory) == strip_textures_directory(source.directory)) {
                    source.name = replaced.name;
                    source.directory = replaced.directory;
                }
            }
            source.name = make_unique_name(source.name.generic_string(), name_counts);
            materials.push_back(std::move(source));
        }
        return materials;
    }

private:
    struct AcceptedFile {
        MaterialSource source;
        std::optional<std::size_t> replaced_index;
    };

    [[nodiscard]] std::set<std::size_t> match_by_location(const MaterialSource& source) const {
        if (const auto found = index_by_name_.find(to_lower(source.name.generic_string()));
            found != index_by_name_.end())
            return {found->second};
        const auto found = index_by_directory_.find(source.directory);
        return found == index_by_directory_.end() ? std::set<std::size_t>() : std::set{found->second};
    }

    [[nodiscard]] std::set<std::size_t> match_by_maps(const MaterialSource& source) const {
        std::set<std::size_t> matches;
        for (const auto& [name, map] : source.description->maps) {
            for (const fs::path& file : map.files) {
                if (const auto found = index_by_file_.find(to_canonical_path(file)); found != index_by_file_.end())
                    matches.insert(found->second);
            }
        }
        return matches;
    }

    std::vector<DiscoveredMaterial> discovered_;
    const FindOptions& options_;
    const Progress& progress_;
    std::vector<std::string>& warnings_;
    std::map<std::string, std::size_t> index_by_name_;
    std::map<fs::path, std::size_t> index_by_directory_;
    std::map<fs::path, std::size_t> index_by_file_;
    std::set<std::size_t> replaced_;
    std::vector<AcceptedFile> files_;
};

}  // namespace

std::string make_unique_name(const std::string& name, std::map<std::string, int>& name_counts) {
    std::string unique_name = name;
    while (!name_counts.emplace(to_lower(unique_name), 1).second)
        unique_name = std::format("{}-{}", name, ++name_counts[to_lower(name)]);
    return unique_name;
}

fs::path strip_textures_directory(const fs::path& directory) {
    return to_lower(directory.filename().string()) == "textures" ? directory.parent_path() : directory;
}

MaterialSource read_material_source(const fs::path& file, const FindOptions& options, const Progress& progress) {
    MaterialSource source{.name = get_material_name(file), .material_file = file};
    read_description(source, options, progress);
    if (options.material_files != MaterialFiles::all && source.description->maps.contains("cone"))
        throw Error(file, "is already baked");
    if (!has_relief_source(source)) throw Error(file, "has no cone, height or normal map, so it has no relief");
    return source;
}

std::vector<MaterialSource> merge_material_files(std::vector<DiscoveredMaterial> discovered,
                                                 const std::vector<MaterialFile>& files, const FindOptions& options,
                                                 const Progress& progress, std::vector<std::string>& warnings) {
    if (files.empty()) {
        for (DiscoveredMaterial& material : discovered) material.relief_files.clear();  // indexing them costs I/O
    }
    MaterialFileMerger merger(std::move(discovered), options, progress, warnings);
    for (const MaterialFile& file : files) {
        progress.throw_if_cancelled();
        if (const std::optional<std::string> reason = merger.add_file(file))
            warnings.push_back(std::format("{}: skipped, because {}", file.path.string(), *reason));
    }
    return merger.take_materials();
}

}  // namespace relief

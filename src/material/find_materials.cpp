#include <algorithm>
#include <array>
#include <format>

#include "base/parallel.hpp"
#include "base/paths.hpp"
#include "material/dependency_tracker.hpp"
#include "material/grouping.hpp"
#include "material/material_desc.hpp"
#include "material/material_files.hpp"
#include "material/names.hpp"
#include "material/source_files.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

/// Names `relief bake` explicitly: every command that takes a material prints this, and most lack these flags.
constexpr std::string_view naming_hint =
    "add the suffix _height or _normal to its file name, or pass it to relief bake with --height or --normal";

struct FoundMaterial {
    fs::path directory;
    CandidateGroup group;
    bool is_only_in_directory = true;  ///< the only material in its directory
};

bool overrides_relief_source(const FindOptions& options) {
    return std::ranges::any_of(std::array{TextureSlot::normal, TextureSlot::height}, [&](TextureSlot slot) {
        return options.overrides.contains(slot) && !options.overrides.at(slot).file.path.empty();
    });
}

CandidateGroup make_single_file_group(const fs::path& path, const FindOptions& options) {
    const SourceFile file{path};
    const MapName name = parse_map_name(path);
    const bool has_relief_map = name.has_relief_source() || overrides_relief_source(options);
    if (has_relief_map && (!name.keyword_is_ambiguous || name.find_use(TextureSlot::normal) != nullptr))
        return {name.label, {{file, name}}};
    if (!name.keyword_is_ambiguous && !name.uses.empty()) {
        throw Error(path, std::format("its file name indicates the {} map, not a height or normal map; {}",
                                      to_string(name.uses.front().slot), naming_hint));
    }
    const ImageClass image_class = classify_image(file);
    if (has_relief_map && image_class != ImageClass::tangent_space_normals) return {name.label, {{file, name}}};
    if (image_class == ImageClass::other) throw Error(path, "is neither a normal map nor a grayscale height map");
    const Candidate candidate =
        make_candidate(file, image_class == ImageClass::grayscale ? TextureSlot::height : TextureSlot::normal);
    return {candidate.name.label, {candidate}};
}

/// Fallback if no file name identifies a map and no image is a normal map: each grayscale image is a height map.
std::vector<FoundMaterial> find_grayscale_images(const SourceDirectories& directories, const Progress& progress) {
    std::vector<FoundMaterial> found;
    for (const auto& [directory, files] : directories) {
        for (const SourceFile& file : files) {
            progress.throw_if_cancelled();
            if (!parse_map_name(file.get_display_path()).keyword.empty() ||
                classify_image(file) != ImageClass::grayscale)
                continue;
            const Candidate candidate = make_candidate(file, TextureSlot::height);
            found.push_back({directory, {candidate.name.label, {candidate}}, files.size() == 1});
        }
    }
    return found;
}

/// An override that is not an existing path is matched, case-insensitively, as a suffix of the source files' paths.
void resolve_overrides(FindOptions& options, const SourceDirectories& directories) {
    for (auto& [slot, map] : options.overrides) {
        std::error_code error_code;
        if (map.file.path.empty() || fs::exists(map.file.path, error_code)) continue;
        std::string path_suffix = to_lower(("/" / map.file.path).generic_string());
        std::ranges::replace(path_suffix, '\\', '/');
        std::vector<SourceFile> matches;
        for (const auto& [directory, files] : directories) {
            std::ranges::copy_if(files, std::back_inserter(matches), [&](const SourceFile& file) {
                return to_lower(("/" / file.get_display_path()).generic_string()).ends_with(path_suffix);
            });
        }
        if (matches.size() > 1) {
            throw Error(map.file.path,
                        std::format("is ambiguous: it matches both {} and {}", matches[0].get_display_path().string(),
                                    matches[1].get_display_path().string()));
        }
        map.file = matches.empty() ? SourceFile{resolve_path("", map.file.path.string())} : matches.front();
    }
}

/// An override selects the material that its file belongs to.
void keep_overridden_material(std::vector<FoundMaterial>& found, const fs::path& source, const FindOptions& options) {
    std::vector<SourceFile> override_files;
    for (const auto& [slot, map] : options.overrides) {
        if (!map.file.path.empty()) override_files.push_back(map.file);
    }
    if (override_files.empty() || found.size() < 2) return;
    const auto is_override = [&](const Candidate& candidate) {
        return std::ranges::any_of(override_files, [&](const SourceFile& file) {
            std::error_code error_code;
            return file.entry == candidate.file.entry && fs::equivalent(file.path, candidate.file.path, error_code);
        });
    };
    const std::size_t count = found.size();
    std::erase_if(found, [&](const FoundMaterial& material) {
        return std::ranges::none_of(material.group.candidates, is_override);
    });
    if (found.empty())
        throw Error(source, std::format("contains {} materials, and the given maps belong to none of them", count));
    found.resize(1);
}

std::vector<FoundMaterial> find_groups(const fs::path& source, const SourceDirectories& directories,
                                       const FindOptions& options, const Progress& progress) {
    std::vector<FoundMaterial> found;
    std::vector<FoundMaterial> without_relief;
    for (const auto& [directory, files] : directories) {
        const std::vector<CandidateGroup> groups = group_files(files, progress);
        for (const CandidateGroup& group : groups) {
            (group.has_relief_source() ? found : without_relief).push_back({directory, group, groups.size() == 1});
        }
    }
    if (found.empty())
        found = overrides_relief_source(options) ? without_relief : find_grayscale_images(directories, progress);
    keep_overridden_material(found, source, options);
    return found;
}

fs::path make_material_name(const FoundMaterial& found, const fs::path& source) {
    fs::path directory = strip_textures_directory(found.directory);
    if (found.is_only_in_directory && !directory.empty()) return directory;
    if (!found.group.label.empty()) return directory / found.group.label;
    const fs::path source_name = fs::weakly_canonical(fs::absolute(source)).stem();
    return directory / (directory.empty() && !source_name.empty() ? source_name : "material");
}

std::vector<DiscoveredMaterial> select_group_maps(const std::vector<FoundMaterial>& found, const fs::path& source,
                                                  const FindOptions& options, const Progress& progress) {
    std::vector<DiscoveredMaterial> materials(found.size());
    parallel_each(static_cast<int>(found.size()), [&](int i) {
        progress.throw_if_cancelled();
        materials[i] = {select_maps(found[i].group, options), {}, found[i].is_only_in_directory};
        materials[i].source.directory = found[i].directory;
        for (const Candidate& candidate : found[i].group.candidates) {
            if (candidate.name.has_relief_source()) materials[i].relief_files.push_back(candidate.file);
        }
    });
    std::map<std::string, int> name_counts;
    for (std::size_t i = 0; i < found.size(); ++i)
        materials[i].source.name = make_unique_name(make_material_name(found[i], source).generic_string(), name_counts);
    std::erase_if(materials, [](const DiscoveredMaterial& material) { return !has_relief_source(material.source); });
    return materials;
}

std::vector<MaterialSource> search_source(const fs::path& source, FindOptions options, const Progress& progress,
                                          std::vector<std::string>& warnings) {
    const bool is_single_file = !fs::is_directory(source) && !is_zip(source);
    SourceTree tree = is_single_file ? SourceTree() : list_source_files(source, options.excluded_directory);
    if (options.material_files == MaterialFiles::none) tree.material_files.clear();
    for (const fs::path& file : tree.archived_material_files)
        warnings.push_back(
            std::format("{}: skipped, because it is in a zip archive; unpack the archive", file.string()));
    resolve_overrides(options, tree.directories);
    std::vector<FoundMaterial> found;
    if (is_single_file) {
        found.push_back({"", make_single_file_group(source, options)});
    } else {
        found = find_groups(source, tree.directories, options, progress);
    }
    std::vector<MaterialSource> materials = merge_material_files(select_group_maps(found, source, options, progress),
                                                                 tree.material_files, options, progress, warnings);
    std::ranges::sort(materials, {}, &MaterialSource::name);
    return materials;
}

/// One material's directory stays that one material when it is baked into a subdirectory.
void skip_nested_bakes(std::vector<MaterialSource>& materials, std::vector<std::string>& warnings) {
    const auto is_nested_bake = [](const MaterialSource& material) {
        return !material.directory.empty() && material.description && material.description->maps.contains("cone");
    };
    const auto own = std::ranges::find_if_not(materials, is_nested_bake);
    if (std::ranges::count_if(materials, is_nested_bake) + 1 != std::ssize(materials) || !own->directory.empty())
        return;
    for (const MaterialSource& material : materials) {
        if (!is_nested_bake(material)) continue;
        warnings.push_back(std::format("{}: skipped, because it is a baked material inside the directory of '{}'",
                                       material.material_file.string(), own->name.generic_string()));
    }
    std::erase_if(materials, is_nested_bake);
}

/// A directory with a material.toml is that one material, so this names the others in it.
void add_nested_material_warnings(const fs::path& directory, FindOptions options, const Progress& progress,
                                  std::vector<std::string>& warnings) {
    options.overrides.clear();
    const fs::path file = directory / material_file_name;
    for (const MaterialSource& material : search_source(directory, options, progress, warnings)) {
        if (material.material_file == file) continue;
        warnings.push_back(std::format("{}: skipped material '{}', because {} defines this directory's material",
                                       directory.string(), material.name.generic_string(), material_file_name));
    }
}

}  // namespace

std::vector<MaterialSource> find_materials(const fs::path& source, const FindOptions& options, const Progress& progress,
                                           std::vector<std::string>* warnings) {
    std::error_code error_code;
    if (!fs::exists(fs::status(source, error_code))) throw Error(source, "cannot read: " + error_code.message());
    if (has_toml_extension(source) && !fs::is_directory(source))
        return {read_material_source(source, options, progress)};
    if (options.material_files == MaterialFiles::all && fs::exists(source / material_file_name, error_code)) {
        MaterialSource material = read_material_source(source / material_file_name, options, progress);
        if (warnings != nullptr) add_nested_material_warnings(source, options, progress, *warnings);
        return {std::move(material)};
    }
    std::vector<std::string> skipped;
    std::vector<MaterialSource> materials = search_source(source, options, progress, skipped);
    skip_nested_bakes(materials, skipped);
    if (warnings != nullptr) warnings->insert(warnings->end(), skipped.begin(), skipped.end());
    if (!materials.empty()) return materials;
    if (is_baked_material_directory(source)) throw Error(source, "is already baked; use its material.toml");
    throw Error(source, std::format("contains no height map or normal map; {}",
                                    skipped.empty() ? std::string(naming_hint) : skipped.front()));
}

}  // namespace relief

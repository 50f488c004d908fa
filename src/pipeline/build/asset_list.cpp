#include "pipeline/build/asset_list.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "base/paths.hpp"
#include "pipeline/assets/model_steps.hpp"
#include "relief/error.hpp"
#include "relief/image.hpp"
#include "scene/scene_files.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

AssetKind detect_asset_kind(const fs::path& file) {
    if (has_toml_extension(file)) return AssetKind::toml;
    if (has_image_extension(file)) return AssetKind::texture;
    if (is_mesh_source(file)) return AssetKind::model;
    std::error_code error_code;
    const bool is_material_source = to_lower(file.extension().string()) == ".zip" || fs::is_directory(file, error_code);
    return is_material_source ? AssetKind::material : AssetKind::unknown;
}

/// In `pattern`, * matches any sequence of characters.
bool matches_glob(std::string_view pattern, std::string_view name) {
    const std::size_t first = pattern.find('*');
    if (first == std::string_view::npos) return pattern == name;
    if (!name.starts_with(pattern.substr(0, first))) return false;
    name.remove_prefix(first);
    pattern.remove_prefix(first + 1);
    for (std::size_t star = pattern.find('*'); star != std::string_view::npos; star = pattern.find('*')) {
        const std::size_t offset = name.find(pattern.substr(0, star));
        if (offset == std::string_view::npos) return false;
        name.remove_prefix(offset + star);
        pattern.remove_prefix(star + 1);
    }
    return name.ends_with(pattern);
}

class GlobPattern {
public:
    GlobPattern(const fs::path& pattern, const fs::path& output_directory, DependencyTracker& tracker)
        : components_(pattern.begin(), pattern.end()), output_directory_(output_directory), tracker_(tracker) {
        if (components_.back().empty()) components_.pop_back();
    }

    std::set<fs::path> find_matches(const fs::path& directory) {
        search(directory, 0);
        return std::move(matches_);
    }

private:
    void search(const fs::path& path, std::size_t component_index) {
        std::error_code error_code;
        if (component_index == components_.size()) {
            if (fs::exists(path, error_code)) matches_.insert(path);
            return;
        }
        const std::string component = components_[component_index].string();
        if (!component.contains('*'))
            return search(resolve_path(path, component).lexically_normal(), component_index + 1);
        if (!fs::is_directory(path, error_code) || !visited_.emplace(path, component_index).second) return;
        tracker_.add_dependency(path);
        const bool is_recursive = component == "**";
        const bool is_last = component_index + 1 == components_.size();
        if (is_recursive && !is_last) search(path, component_index + 1);
        for (const fs::directory_entry& entry : fs::directory_iterator(path, error_code)) {
            const std::string name = entry.path().filename().string();
            if (name.starts_with('.') || entry.path() == output_directory_) continue;
            if (is_recursive && entry.is_directory(error_code)) {
                if (!entry.is_symlink(error_code)) search(entry.path(), component_index);
            } else if (is_recursive ? is_last : matches_glob(to_lower(component), to_lower(name))) {
                search(entry.path(), component_index + 1);
            }
        }
    }

    std::vector<fs::path> components_;
    const fs::path& output_directory_;
    DependencyTracker& tracker_;
    std::set<std::pair<fs::path, std::size_t>> visited_;
    std::set<fs::path> matches_;
};

}  // namespace

fs::path get_output_directory(const TomlValue& list) {
    check_format_version(list);
    list.check_keys({"format", "output", "assets"});
    std::string path_text = list["output"] ? list["output"]->to_param().as_string() : "built";
    if (path_text.empty()) list.get_required("output").get_location().fail("output must not be an empty path");
    std::ranges::replace(path_text, '\\', '/');
    return path_text;
}

AssetList read_assets(const TomlValue& list, const fs::path& output_directory, DependencyTracker& tracker) {
    AssetList asset_list;
    const fs::path list_file = list.get_location().file;
    std::ignore = list.get_required("assets");
    for (const TomlValue& item : list.get_items("assets")) {
        Asset asset{.location = item.get_location()};
        TomlValue name = item;
        if (item.is_table() && item["material"]) {
            item.check_keys({"material"});
            asset.kind = AssetKind::material;
            name = item.get_required("material");
        } else if (item.is_table()) {
            asset.kind = AssetKind::texture;
            asset.texture = read_map(item);
            name = item.get_required("file");
        }
        const auto add_asset = [&](const fs::path& file) {
            Asset& added = asset_list.assets.emplace_back(asset);
            added.file = find_city_scene(file).value_or(file);
            if (added.kind == AssetKind::unknown || has_toml_extension(added.file))
                added.kind = detect_asset_kind(added.file);
            added.texture.files = {file};
            added.texture.location = asset.location;
        };
        std::string path_text = name.to_param().as_string();
        if (!path_text.contains('*')) {
            add_asset(name.to_path().lexically_normal());
            continue;
        }
        std::ranges::replace(path_text, '\\', '/');
        const std::size_t previous_count = asset_list.assets.size();
        for (const fs::path& file :
             GlobPattern(path_text, output_directory, tracker).find_matches(list_file.parent_path())) {
            if (file != list_file && detect_asset_kind(file) != AssetKind::unknown) add_asset(file);
        }
        if (asset_list.assets.size() > previous_count) continue;
        asset_list.errors.emplace_back(
            Error(list_file, asset.location.line, std::format("no asset matches '{}'", path_text)).what());
    }
    return asset_list;
}

}  // namespace relief

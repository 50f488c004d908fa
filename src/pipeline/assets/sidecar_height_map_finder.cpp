#include "pipeline/assets/sidecar_height_map_finder.hpp"

#include <algorithm>
#include <tuple>

#include "material/map_names.hpp"

namespace relief {
namespace fs = std::filesystem;

const SidecarHeightMapFinder::HeightMapIndex& SidecarHeightMapFinder::get_directory_index(const fs::path& directory) {
    const auto [index, is_new] = directory_indices_.try_emplace(directory);
    if (!is_new) return index->second;
    tracker_.add_dependency(directory);
    // Among duplicates, prefer the largest file, which has the highest resolution or bit depth.
    using Score = std::tuple<int, std::uintmax_t, fs::path>;
    std::map<std::string, Score> best;
    std::error_code error_code;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, error_code)) {
        const fs::path& file = entry.path();
        if (!has_image_extension(file) || file.filename().string().starts_with('.')) continue;
        const MapName name = parse_map_name(file);
        const MapUse* slot_use = name.find_use(TextureSlot::height);
        // Keywords such as "bump", "h" or "depth" are too ambiguous to justify modifying a model automatically.
        if (slot_use == nullptr || slot_use->channel || name.keyword_is_ambiguous || !name.variant.empty()) continue;
        const Score score{-name.rank_penalty, entry.file_size(error_code), file};
        if (error_code || (best.contains(name.asset) && score < best[name.asset])) continue;
        best[name.asset] = score;
        index->second[name.asset] = file.lexically_normal();
    }
    return index->second;
}

std::optional<fs::path> SidecarHeightMapFinder::find(const ModelMaterial& material) {
    std::vector<fs::path> directories{get_parent_directory(file_)};
    std::vector<std::string> assets;
    for (const std::optional<ModelTexture>& map : {material.normal_map, material.color_map}) {
        if (!map || model_.images[map->image].file.empty()) continue;
        const fs::path& image = model_.images[map->image].file;
        directories.insert(directories.end() - 1, get_parent_directory(image));
        if (std::string asset = parse_map_name(image).asset; !asset.empty()) assets.push_back(std::move(asset));
    }
    const auto add_asset = [&](std::string name) {
        std::ranges::replace(name, '/', '_');
        assets.push_back(parse_map_name(name + "_height.png").asset);
    };
    add_asset(file_.stem().string() + "_" + material.name);
    add_asset(material.name);
    if (model_.materials.size() == 1) add_asset(file_.stem().string());

    for (const std::string& asset : assets) {
        for (const fs::path& directory : directories) {
            const HeightMapIndex& heights = get_directory_index(directory);
            if (const auto found = heights.find(asset); found != heights.end() && !asset.empty()) return found->second;
        }
    }
    return std::nullopt;
}

}  // namespace relief

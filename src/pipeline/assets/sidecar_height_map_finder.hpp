// glTF has no height map slot, so height maps are found by file name in the directories of the model and its maps.
#pragma once

#include "geometry/model.hpp"
#include "material/dependency_tracker.hpp"

namespace relief {

class SidecarHeightMapFinder {
public:
    /// All three arguments must outlive this object.
    SidecarHeightMapFinder(const Model& model, const std::filesystem::path& file, DependencyTracker& tracker)
        : model_(model), file_(file), tracker_(tracker) {}

    /// Returns the height map named after one of the material's maps, after the material, or after the model if it has
    /// only one material: "brick_normal.png", "Brick" and "brick.glb" all match "brick_height.png". Adds each searched
    /// directory to the tracker.
    std::optional<std::filesystem::path> find(const ModelMaterial& material);

private:
    /// Keyed by MapName::asset.
    using HeightMapIndex = std::map<std::string, std::filesystem::path>;

    const HeightMapIndex& get_directory_index(const std::filesystem::path& directory);

    const Model& model_;
    const std::filesystem::path& file_;
    DependencyTracker& tracker_;
    std::map<std::filesystem::path, HeightMapIndex> directory_indices_;
};

}  // namespace relief

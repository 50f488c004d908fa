// Level-of-detail selection: the nodes that a frame draws, and their representations. Runs on the CPU.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "city/format/city_file.hpp"
#include "city/format/view_options.hpp"

namespace relief::city {

/// Relief is traced where the pixel size, in meters, is below this. It fades to zero depth at this size.
inline constexpr float relief_max_pixel_size = 0.2F;

/// The unit of loading and eviction: one representation of one node, or one texture set.
struct Resource {
    int index = 0;
    std::optional<LodRepresentation> representation;  ///< empty for a texture set
    auto operator<=>(const Resource&) const = default;

    [[nodiscard]] std::size_t get_gpu_bytes(const CityFile& city) const;
};

struct LodView {
    glm::vec3 position{0};
    float pixel_angle = 0;  ///< pixel size in meters = pixel_width + pixel_angle × distance
    float pixel_width = 0;  ///< nonzero only for an orthographic camera
    /// Returns true if the contents of a box may be visible or may cast a visible shadow.
    std::function<bool(const Aabb&)> is_visible;
    /// The CityFile::get_density() above which a block map renders faster than meshes of equal error: x for steep
    /// views, y for grazing views, where rays are long.
    glm::vec2 block_map_min_density{0};

    /// Returns the pixel size in meters at the nearest point of `bounds`.
    [[nodiscard]] float get_pixel_size(const Aabb& bounds) const;
};

struct MemoryBudget {
    std::size_t bytes = 0;
    std::size_t resource_count = 0;
};

/// A quadtree cell that is selected for drawing.
struct Tile {
    Aabb bounds;
    int node = -1;  ///< −1 for empty ground
    LodRepresentation representation = LodRepresentation::plain;
    bool has_relief = false;
};

/// Repeatedly refines the node with the largest screen-space error, until all are within ViewOptions::error or the
/// budget is exhausted.
class LodSelection {
public:
    LodSelection(const CityFile& city, LodView view, const ViewOptions& options, MemoryBudget budget);

    /// In priority order. When streaming, this includes every ancestor and all of its children, as fallbacks.
    [[nodiscard]] std::vector<Resource> get_required_resources() const;

    /// In front-to-back order. A node is drawn instead of its children until all of them are resident.
    [[nodiscard]] std::vector<Tile> get_tiles(const std::function<bool(Resource)>& is_resident) const;

    /// Returns the largest remaining error in pixels. It exceeds ViewOptions::error only if the budget was exhausted.
    [[nodiscard]] float get_max_error() const { return max_error_; }

private:
    [[nodiscard]] float get_block_map_error(int node) const;
    [[nodiscard]] Resource get_far_resource(int node) const;
    /// Returns the resources for a node's next refinement: first its children or detail mesh, then a leaf's relief.
    [[nodiscard]] std::vector<Resource> get_refinement_resources(int node, int refinement_count) const;
    [[nodiscard]] float get_screen_space_error(int node, int refinement_count) const;
    bool try_reserve(const std::vector<Resource>& added, std::optional<Resource> replaced);
    void add_tiles(int node, const std::function<bool(Resource)>& is_resident, std::vector<Tile>& tiles) const;

    const CityFile& city_;
    LodView view_;
    ViewOptions options_;
    MemoryBudget remaining_budget_;
    std::unordered_map<int, int> refinement_counts_;  ///< by node index
    std::map<Resource, std::size_t> priorities_;      ///< of each required resource; 0 is the highest
    std::size_t next_priority_ = 0;
    float max_error_ = 0;
};

}  // namespace relief::city

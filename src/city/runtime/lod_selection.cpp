#include "city/runtime/lod_selection.hpp"

#include <algorithm>
#include <queue>

#include <glm/glm.hpp>

#include "city/format/shared.hpp"

namespace relief::city {

std::size_t Resource::get_gpu_bytes(const CityFile& city) const {
    return (representation ? city.get_node(index).get_chunk(*representation) : city.get_table().texture_sets[index])
        .gpu_bytes;
}

float LodView::get_pixel_size(const Aabb& bounds) const {
    return pixel_width + pixel_angle * glm::distance(position, glm::clamp(position, bounds.min, bounds.max));
}

LodSelection::LodSelection(const CityFile& city, LodView view, const ViewOptions& options, MemoryBudget budget)
    : city_(city), view_(std::move(view)), options_(options), remaining_budget_(budget) {
    const Resource root = get_far_resource(city.get_root_index());
    remaining_budget_.bytes = std::max(remaining_budget_.bytes, root.get_gpu_bytes(city));
    try_reserve({root}, {});
    std::priority_queue<std::pair<float, int>> queue;
    const auto enqueue_if_visible = [&](int node, int refinement_count) {
        if (view_.is_visible(city.get_layout().get_node_bounds(city.get_node(node))))
            queue.emplace(get_screen_space_error(node, refinement_count), node);
    };
    enqueue_if_visible(root.index, 0);
    while (!queue.empty() && queue.top().first > options.error) {
        const auto [node_error, node] = queue.top();
        queue.pop();
        int& refinement_count = refinement_counts_[node];
        const bool replaces_far_resource = refinement_count == 0 && !options.is_streaming;
        if (!try_reserve(get_refinement_resources(node, refinement_count),
                         replaces_far_resource ? std::optional(get_far_resource(node)) : std::nullopt)) {
            if (refinement_count == 0) max_error_ = std::max(max_error_, node_error);
            continue;
        }
        ++refinement_count;
        if (city.get_node(node).level == 0 && refinement_count == 1 && city.get_layout().has_ground != 0)
            enqueue_if_visible(node, 1);
        for (const int child : city.get_children(node)) {
            if (child >= 0) enqueue_if_visible(child, 0);
        }
    }
    if (!queue.empty()) max_error_ = std::max(max_error_, queue.top().first);
}

float LodSelection::get_block_map_error(int node) const {
    return city_.get_layout().get_node_size(city_.get_node(node).level) / block_map_size / 2;
}

Resource LodSelection::get_far_resource(int node) const {
    const glm::vec3 to_eye = view_.position - city_.get_layout().get_node_bounds(city_.get_node(node)).center();
    const float min_density = view_.block_map_min_density[to_eye.y > glm::length(to_eye) / 2 ? 0 : 1];
    // A plain mesh's error exceeds this only if it drops a model's textures, which would force the detail mesh.
    const bool prefers_block_map =
        city_.get_density(node) >= min_density || city_.get_node(node).plain_error > 2 * get_block_map_error(node);
    return {node, options_.far == FarLodMode::blocks || (options_.far == FarLodMode::automatic && prefers_block_map)
                      ? LodRepresentation::blocks
                      : LodRepresentation::plain};
}

float LodSelection::get_screen_space_error(int node, int refinement_count) const {
    const Node& record = city_.get_node(node);
    const float pixel_size = std::max(view_.get_pixel_size(city_.get_layout().get_node_bounds(record)), 1e-9F);
    // The shaders fade relief by pixel size alone, so below the threshold it is required whatever options_.error is.
    if (refinement_count > 0) return pixel_size < relief_max_pixel_size ? std::nextafter(options_.error, 1e9F) : 0;
    return (get_far_resource(node).representation == LodRepresentation::plain ? record.plain_error
                                                                              : get_block_map_error(node)) /
           pixel_size;
}

std::vector<Resource> LodSelection::get_refinement_resources(int node, int refinement_count) const {
    if (refinement_count > 0) return {{relief_texture_set}};
    std::vector<Resource> resources;
    if (city_.get_node(node).level == 0) {
        resources.push_back({node, LodRepresentation::detail});
        for (const std::uint32_t set : city_.get_texture_sets(node)) resources.push_back({static_cast<int>(set)});
    }
    for (const int child : city_.get_children(node)) {
        if (child < 0) continue;
        if (options_.is_streaming || view_.is_visible(city_.get_layout().get_node_bounds(city_.get_node(child))))
            resources.push_back(get_far_resource(child));
    }
    return resources;
}

bool LodSelection::try_reserve(const std::vector<Resource>& added, std::optional<Resource> replaced) {
    MemoryBudget remaining = remaining_budget_;
    if (replaced) remaining = {remaining.bytes + replaced->get_gpu_bytes(city_), remaining.resource_count + 1};
    for (const Resource resource : added) {
        if (priorities_.contains(resource)) continue;
        if (resource.get_gpu_bytes(city_) > remaining.bytes || remaining.resource_count == 0) return false;
        remaining = {remaining.bytes - resource.get_gpu_bytes(city_), remaining.resource_count - 1};
    }
    remaining_budget_ = remaining;
    if (replaced) priorities_.erase(*replaced);
    for (const Resource resource : added) priorities_.emplace(resource, next_priority_++);
    return true;
}

std::vector<Resource> LodSelection::get_required_resources() const {
    std::vector<std::pair<Resource, std::size_t>> ranked(priorities_.begin(), priorities_.end());
    std::ranges::sort(ranked, {}, [](const auto& entry) { return entry.second; });
    std::vector<Resource> resources(ranked.size());
    std::ranges::transform(ranked, resources.begin(), [](const auto& entry) { return entry.first; });
    return resources;
}

std::vector<Tile> LodSelection::get_tiles(const std::function<bool(Resource)>& is_resident) const {
    std::vector<Tile> result;
    add_tiles(city_.get_root_index(), is_resident, result);
    return result;
}

void LodSelection::add_tiles(int node, const std::function<bool(Resource)>& is_resident,
                             std::vector<Tile>& tiles) const {
    const Node& record = city_.get_node(node);
    const Aabb bounds = city_.get_layout().get_node_bounds(record);
    if (!view_.is_visible(bounds)) return;
    const auto is_refined = [&](int min_count) {
        const auto found = refinement_counts_.find(node);
        return found != refinement_counts_.end() && found->second >= min_count &&
               (!options_.is_streaming ||
                std::ranges::all_of(get_refinement_resources(node, min_count - 1), is_resident));
    };
    if (!is_refined(1)) {
        if (is_resident(get_far_resource(node)))
            tiles.push_back({bounds, node, *get_far_resource(node).representation});
        return;
    }
    if (record.level == 0) return tiles.push_back({bounds, node, LodRepresentation::detail, is_refined(2)});

    const glm::vec3 center = bounds.center();
    const std::uint32_t nearest_quadrant =
        (view_.position.x > center.x ? 1 : 0) + (view_.position.z > center.z ? 2 : 0);
    for (std::uint32_t order = 0; order < 4; ++order) {
        const std::uint32_t i = order ^ nearest_quadrant;
        if (const int child = city_.get_children(node).at(i); child >= 0) {
            add_tiles(child, is_resident, tiles);
        } else if (city_.get_layout().has_ground != 0) {
            tiles.push_back(
                {city_.get_layout().get_node_bounds({record.level - 1, 2 * record.x + i % 2, 2 * record.z + i / 2})});
        }
    }
}

}  // namespace relief::city

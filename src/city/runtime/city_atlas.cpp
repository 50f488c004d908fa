#include "city/runtime/city_atlas.hpp"

#include <algorithm>
#include <cmath>

namespace relief::render {

void CityAtlas::add(city::Resource owner, std::span<const std::byte> texels) {
    if (texels.empty()) return;
    tiles_[owner] = {{texels.begin(), texels.end()}};
    added_.push_back(owner);
}

void CityAtlas::remove(city::Resource owner) {
    const auto tile = tiles_.extract(owner);
    if (tile && tile.mapped().slot >= 0) free_slots_.push_back(tile.mapped().slot);
    std::erase(added_, owner);
}

void CityAtlas::upload(gpu::CommandList& commands) {
    const bool is_oversized =
        (grid_size_.y - 1) * grid_size_.x > max_overallocation * static_cast<double>(tiles_.size());
    if (!texture_ || added_.size() > free_slots_.size() || is_oversized) return rebuild(commands);
    for (const city::Resource owner : added_) {
        Tile& tile = tiles_.at(owner);
        tile.slot = free_slots_.back();
        free_slots_.pop_back();
        const glm::ivec2 corner = get_atlas_slot(tile.slot) * glm::ivec2(tile_options_.width, tile_options_.height);
        const glm::uvec2 size(tile_options_.width, tile_options_.height);
        commands.upload(texture_, tile.texels, VkRect2D{{corner.x, corner.y}, {size.x, size.y}});
    }
    added_.clear();
}

void CityAtlas::rebuild(gpu::CommandList& commands) {
    // An atlas that was resized once is likely to be resized again, so leave headroom for both growth and shrinkage.
    const double slot_count =
        std::max(static_cast<double>(tiles_.size()) * (texture_ ? (1 + max_overallocation) / 2 : 1), 1.0);
    grid_size_.x = static_cast<int>(std::ceil(std::sqrt(slot_count)));
    grid_size_.y = static_cast<int>(std::ceil(slot_count / grid_size_.x));
    gpu::TextureOptions atlas_options = tile_options_;
    atlas_options.width *= grid_size_.x;
    atlas_options.height *= grid_size_.y;
    texture_ = {};
    texture_ = gpu::Texture(commands.get_device(), atlas_options);

    const std::size_t row_size = gpu::get_texel_size(tile_options_.format) * tile_options_.width;
    std::vector<std::byte> texels(row_size * grid_size_.x * atlas_options.height);
    int slot = 0;
    for (auto& [owner, tile] : tiles_) {
        tile.slot = slot++;
        const glm::ivec2 cell = get_atlas_slot(tile.slot);
        for (int y = 0; y < tile_options_.height; ++y) {
            std::copy_n(&tile.texels[y * row_size], row_size,
                        &texels[((cell.y * tile_options_.height + y) * grid_size_.x + cell.x) * row_size]);
        }
    }
    commands.upload(texture_, texels);
    added_.clear();
    free_slots_.clear();
    for (; slot < grid_size_.x * grid_size_.y; ++slot) free_slots_.push_back(slot);
}

float CityAtlas::get_atlas_slot(city::Resource owner) const {
    const auto found = tiles_.find(owner);
    if (found == tiles_.end()) return -1;
    const glm::ivec2 cell = get_atlas_slot(found->second.slot);
    return static_cast<float>(cell.x + 1024 * cell.y);
}

}  // namespace relief::render

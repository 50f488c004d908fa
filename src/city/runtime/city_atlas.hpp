// A texture atlas of equal-sized tiles, so that one instanced draw can sample all of them.
#pragma once

#include <map>

#include <glm/vec2.hpp>

#include "city/runtime/lod_selection.hpp"
#include "vulkan/command_list.hpp"

namespace relief::render {

class CityAtlas {
public:
    /// The atlas holds at most this many slots per tile, plus one row.
    static constexpr double max_overallocation = 1.25;

    /// `tile_options` gives the atlas's name and format, and the extent of one tile.
    explicit CityAtlas(gpu::TextureOptions tile_options) : tile_options_(std::move(tile_options)) {}

    void add(city::Resource owner, std::span<const std::byte> texels);
    void remove(city::Resource owner);
    /// Uploads the added tiles. Reallocates the texture if it is too small or too large.
    void upload(gpu::CommandList& commands);

    /// Both are valid from upload() until the next add() or remove(). A packed slot is column + 1024 × row, or −1 if
    /// `owner` has no tile.
    [[nodiscard]] const gpu::Texture& get_texture() const { return texture_; }
    [[nodiscard]] float get_atlas_slot(city::Resource owner) const;

private:
    struct Tile {
        std::vector<std::byte> texels;
        int slot = -1;
    };

    void rebuild(gpu::CommandList& commands);
    [[nodiscard]] glm::ivec2 get_atlas_slot(int slot) const { return {slot % grid_size_.x, slot / grid_size_.x}; }

    gpu::TextureOptions tile_options_;
    std::map<city::Resource, Tile> tiles_;
    std::vector<city::Resource> added_;
    std::vector<int> free_slots_;
    glm::ivec2 grid_size_{0};
    gpu::Texture texture_;
};

}  // namespace relief::render

// An LRU cache of the city resources that are resident on the GPU.
#pragma once

#include <cstdint>

#include "city/runtime/city_atlas.hpp"
#include "city/runtime/loader.hpp"
#include "render/layer.hpp"

namespace relief::render {

class CityCache {
public:
    struct Entry {
        GpuMesh mesh;
        std::vector<city::Part> parts;
        gpu::Texture colors;
        gpu::Texture cones;
        gpu::Texture depths;
        std::uint64_t last_used_frame = 0;
    };

    explicit CityCache(const city::CityFile& city);

    /// The limits for LOD selection that keep GPU memory, including atlas overhead, within `budget_bytes`.
    static city::MemoryBudget make_budget(const gpu::Device& device, std::size_t budget_bytes);

    /// Evicts least recently used entries to fit `required`, then uploads them: all of them or, if `is_streaming`,
    /// those that have finished loading. Returns the number of resources still pending.
    std::size_t update(gpu::CommandList& commands, std::span<const city::Resource> required, city::MemoryBudget budget,
                       bool is_streaming);

    [[nodiscard]] bool contains(city::Resource resource) const { return entries_.contains(resource); }
    [[nodiscard]] const Entry& at(city::Resource resource) const { return entries_.at(resource); }
    [[nodiscard]] const CityAtlas& get_block_maps() const { return block_maps_; }
    [[nodiscard]] const CityAtlas& get_ground_maps() const { return ground_maps_; }

private:
    void evict_to_fit(city::MemoryBudget budget);
    Entry upload(gpu::CommandList& commands, city::Resource resource, const city::NodeData& data);

    const city::CityFile& city_;
    city::AsyncLoader loader_;
    std::map<city::Resource, Entry> entries_;
    std::size_t resident_bytes_ = 0;
    std::uint64_t frame_index_ = 0;
    CityAtlas block_maps_;
    CityAtlas ground_maps_;
};

}  // namespace relief::render

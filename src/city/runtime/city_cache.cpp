#include "city/runtime/city_cache.hpp"

#include <algorithm>

#include "city/format/shared.hpp"

namespace relief::render {
namespace {

using city::Resource;

gpu::Texture upload_layers(gpu::CommandList& commands, const city::TextureSet& set,
                           std::span<const std::uint32_t> texels, VkFormat format) {
    const std::vector<std::size_t> level_offsets = set.get_level_offsets();
    const glm::ivec3 size(set.size[0], set.size[1], set.size[2]);
    const int level_count = static_cast<int>(level_offsets.size()) - 1;
    gpu::Texture texture(commands.get_device(), {"city materials", size.x, size.y, format, level_count, size.z,
                                                 TextureType::texture_2d_array});
    for (int level = 0; level < level_count; ++level) {
        commands.upload(
            texture,
            std::as_bytes(texels.subspan(level_offsets[level], level_offsets[level + 1] - level_offsets[level])),
            level);
    }
    return texture;
}

CityCache::Entry upload_texture_set(gpu::CommandList& commands, const city::TextureSet& set) {
    CityCache::Entry entry{.colors = upload_layers(commands, set, set.colors, VK_FORMAT_R8G8B8A8_SRGB)};
    if (set.cones.empty()) return entry;
    entry.cones = upload_layers(commands, set, set.cones, VK_FORMAT_R16G16_UNORM);
    entry.depths = gpu::Texture(commands.get_device(),
                                {"city depths", static_cast<int>(set.depths.size()), 1, VK_FORMAT_R32_SFLOAT});
    commands.upload(entry.depths, gpu::as_bytes(set.depths));
    return entry;
}

}  // namespace

CityCache::CityCache(const city::CityFile& city)
    : city_(city),
      loader_(city),
      block_maps_({"city block maps", CITY_BLOCK_SIZE, CITY_BLOCK_ROWS, VK_FORMAT_R32_UINT}),
      ground_maps_({"city ground maps", CITY_GROUND_SIZE, CITY_GROUND_SIZE, VK_FORMAT_R8_UNORM}) {}

city::MemoryBudget CityCache::make_budget(const gpu::Device& device, std::size_t budget_bytes) {
    // An atlas must fit in one texture.
    const VkPhysicalDeviceLimits& limits = device.get_info().limits;
    const std::size_t max_atlas_rows = limits.maxImageDimension2D / CITY_BLOCK_ROWS * 3 / 4;
    return {static_cast<std::size_t>(static_cast<double>(budget_bytes) / CityAtlas::max_overallocation),
            max_atlas_rows * max_atlas_rows};
}

std::size_t CityCache::update(gpu::CommandList& commands, std::span<const Resource> required, city::MemoryBudget budget,
                              bool is_streaming) {
    ++frame_index_;
    std::vector<Resource> missing;
    for (const Resource resource : required) {
        if (const auto cached = entries_.find(resource); cached != entries_.end()) {
            cached->second.last_used_frame = frame_index_;
            continue;
        }
        missing.push_back(resource);
        budget.bytes -= std::min(resource.get_gpu_bytes(city_), budget.bytes);
        --budget.resource_count;
    }
    evict_to_fit(budget);

    std::size_t pending_count = missing.size();
    const std::vector<city::LoadedResource> loaded =
        is_streaming ? loader_.update_requests(missing) : city::load_resources(city_, missing);
    std::ranges::sort(missing);
    for (const auto& [resource, data] : loaded) {
        if (!std::ranges::binary_search(missing, resource)) continue;
        Entry entry = resource.representation ? upload(commands, resource, get<city::NodeData>(data))
                                              : upload_texture_set(commands, get<city::TextureSet>(data));
        entry.last_used_frame = frame_index_;
        entries_.emplace(resource, std::move(entry));
        resident_bytes_ += resource.get_gpu_bytes(city_);
        --pending_count;
    }
    block_maps_.upload(commands);
    ground_maps_.upload(commands);
    return pending_count;
}

void CityCache::evict_to_fit(city::MemoryBudget budget) {
    const auto fits = [&] { return resident_bytes_ <= budget.bytes && entries_.size() <= budget.resource_count; };
    if (fits()) return;
    std::vector<std::pair<std::uint64_t, Resource>> eviction_candidates;
    for (const auto& [resource, entry] : entries_) {
        if (entry.last_used_frame < frame_index_) eviction_candidates.emplace_back(entry.last_used_frame, resource);
    }
    std::ranges::sort(eviction_candidates, std::greater());
    for (; !eviction_candidates.empty() && !fits(); eviction_candidates.pop_back()) {
        const Resource resource = eviction_candidates.back().second;
        entries_.erase(resource);
        block_maps_.remove(resource);
        ground_maps_.remove(resource);
        resident_bytes_ -= resource.get_gpu_bytes(city_);
    }
}

CityCache::Entry CityCache::upload(gpu::CommandList& commands, Resource resource, const city::NodeData& data) {
    Entry entry{.parts = data.parts};
    if (!data.indices.empty()) {
        const bool uses_16_bit_indices = data.has_short_indices();
        const std::vector<std::uint16_t> short_indices(data.indices.begin(),
                                                       uses_16_bit_indices ? data.indices.end() : data.indices.begin());
        const auto indices = uses_16_bit_indices ? gpu::as_bytes(short_indices) : gpu::as_bytes(data.indices);
        const auto vertices = data.plain.empty() ? gpu::as_bytes(data.detail) : gpu::as_bytes(data.plain);
        const gpu::Buffer buffer(commands.get_device(), {"city mesh", vertices.size() + indices.size()});
        entry.mesh = {.name = data.plain.empty() ? "city detail" : "city mesh",
                      .streams = {buffer.slice(0, vertices.size())},
                      .indices = buffer.slice(vertices.size(), indices.size()),
                      .bounds = {glm::vec3(0), glm::vec3(65535)},
                      .index_size = uses_16_bit_indices ? 2U : 4U};
        commands.upload(entry.mesh.streams[0], vertices);
        commands.upload(entry.mesh.indices, indices);
    }
    block_maps_.add(resource, gpu::as_bytes(data.block_map));
    ground_maps_.add(resource, gpu::as_bytes(data.ground_map));
    return entry;
}

}  // namespace relief::render

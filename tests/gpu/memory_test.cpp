// The range allocator, and the suballocation of device memory that is built on it.
#include <algorithm>
#include <random>

#include "support/testing.hpp"
#include "vulkan/command_list.hpp"
#include "vulkan/range_allocator.hpp"

namespace relief::test {
namespace {

/// A brute-force model of RangeAllocator, with one flag per byte.
struct OccupancyMap {
    std::vector<char> is_used;

    [[nodiscard]] bool is_free(std::uint64_t offset, std::uint64_t size) const {
        return offset + size <= is_used.size() && !std::ranges::contains(std::span(is_used).subspan(offset, size), 1);
    }
    [[nodiscard]] bool can_allocate(std::uint64_t size, std::uint64_t alignment) const {
        for (std::uint64_t offset = 0; offset < is_used.size(); offset += alignment) {
            if (is_free(offset, size)) return true;
        }
        return false;
    }
    void mark(std::uint64_t offset, std::uint64_t size, char value) { std::fill_n(&is_used[offset], size, value); }
};

TEST(RangeAllocator, MatchesOccupancyMapUnderRandomOperations) {
    int success_count = 0;
    int failure_count = 0;
    for (unsigned seed = 0; seed < 20; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const std::uint64_t capacity = 200 + random() % 400;
        gpu::RangeAllocator allocator(capacity);
        OccupancyMap model{std::vector<char>(capacity)};
        std::vector<std::pair<std::uint64_t, std::uint64_t>> live_ranges;
        for (int step = 0; step < 500; ++step) {
            if (!live_ranges.empty() && random() % 5 < 2) {
                std::swap(live_ranges[random() % live_ranges.size()], live_ranges.back());
                allocator.free_range(live_ranges.back().first, live_ranges.back().second);
                model.mark(live_ranges.back().first, live_ranges.back().second, 0);
                live_ranges.pop_back();
            } else {
                const std::uint64_t size = 1 + random() % 60;
                const std::uint64_t alignment = 1U << random() % 7;
                const std::optional<std::uint64_t> offset = allocator.allocate_range(size, alignment);
                // This fails if free ranges are not coalesced, or if alignment padding is lost.
                ASSERT_EQ(offset.has_value(), model.can_allocate(size, alignment));
                ++(offset ? success_count : failure_count);
                if (!offset) continue;
                ASSERT_EQ(*offset % alignment, 0);
                ASSERT_TRUE(model.is_free(*offset, size));
                model.mark(*offset, size, 1);
                live_ranges.emplace_back(*offset, size);
            }
            ASSERT_EQ(allocator.get_used_size(), std::ranges::count(model.is_used, 1));
        }
        for (const auto& [offset, size] : live_ranges) allocator.free_range(offset, size);
        EXPECT_EQ(allocator.allocate_range(capacity, 1), 0);
    }
    EXPECT_GT(success_count, 1000);
    EXPECT_GT(failure_count, 1000);
}

TEST(RangeAllocator, SelectsSmallestSufficientRange) {
    gpu::RangeAllocator allocator(100);
    for (const std::uint64_t size : {50, 10, 20, 20}) ASSERT_TRUE(allocator.allocate_range(size, 1));
    allocator.free_range(0, 50);
    allocator.free_range(60, 20);
    EXPECT_EQ(allocator.allocate_range(15, 1), 60);
}

class DeviceMemory : public testing::Test {
protected:
    gpu::Device device;  // not the shared device, whose blocks depend on earlier tests
};

TEST_F(DeviceMemory, ThousandsOfResourcesShareFewAllocationsWithoutOverlap) {
    constexpr std::uint32_t count = 2500;  // of each kind: together above the common limit of 4,096 allocations
    {
        gpu::CommandList commands(device);
        std::vector<gpu::Buffer> buffers;
        std::vector<gpu::Texture> textures;
        for (std::uint32_t i = 0; i < count; ++i) {
            commands.fill(buffers.emplace_back(device, gpu::BufferOptions{.size = 4 * (1 + i % 997)}), i);
            const int size = 1 + static_cast<int>(i % 37);
            commands.upload(textures.emplace_back(device, gpu::TextureOptions{.width = size, .height = size}),
                            gpu::as_bytes(std::vector<std::uint32_t>(size * size, count + i)));
            if (i % 100 == 0) commands.submit_and_wait();  // validation is slow for long command buffers
        }
        std::vector<gpu::Buffer> readbacks(2 * count);
        for (std::uint32_t i = 0; i < count; ++i) {
            readbacks[i] = commands.download(buffers[i]);
            readbacks[count + i] = commands.download(textures[i]);
            if (i % 100 == 0) commands.submit_and_wait();
        }
        commands.submit_and_wait();
        for (std::uint32_t i = 0; i < 2 * count; ++i) {
            const std::span<std::uint32_t> words = readbacks[i].as_span<std::uint32_t>();
            ASSERT_EQ(std::ranges::count(words, i), words.size()) << i;
        }
        const gpu::MemoryStatistics statistics = device.get_memory_statistics();
        EXPECT_LE(statistics.allocate_call_count, 20);
        EXPECT_LT(statistics.allocated_bytes, 2 * statistics.used_bytes);
    }
    EXPECT_EQ(device.get_memory_statistics().block_count, 0);
}

TEST_F(DeviceMemory, LargeResourceHasDedicatedAllocation) {
    constexpr std::size_t large_size = 20 << 20;
    const gpu::Buffer small(device, {.size = 64});
    const VkDeviceSize initial_bytes = device.get_memory_statistics().allocated_bytes;
    gpu::Buffer large(device, {.size = large_size});
    EXPECT_EQ(device.get_memory_statistics().allocated_bytes, initial_bytes + large_size);
    const gpu::Buffer second_small(device, {.size = 64});
    large = {};
    EXPECT_EQ(device.get_memory_statistics().allocated_bytes, initial_bytes);
}

TEST_F(DeviceMemory, BuffersAndImagesUseSeparateBlocks) {
    const gpu::Buffer buffer(device, {.size = 64});
    const gpu::Texture texture(device, {});
    EXPECT_EQ(device.get_memory_statistics().block_count, 2);
}

TEST_F(DeviceMemory, ReusesFreedRanges) {
    std::vector<gpu::Buffer> resident(8);
    for (std::size_t i = 0; i < 500; ++i) resident[i % resident.size()] = gpu::Buffer(device, {.size = 200'000 + i});
    EXPECT_EQ(device.get_memory_statistics().allocate_call_count, 1);
}

}  // namespace
}  // namespace relief::test

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "relief/cone.hpp"

namespace relief {
namespace {

/// Box filter taps for destination texel `i` of a halved axis. An odd `size` needs three taps.
struct Footprint {
    int first;
    int count;
    std::array<float, 3> weights;

    Footprint(int i, int size) : first(2 * i), count(size == 1 ? 1 : 2 + size % 2), weights{1, 0, 0} {
        const auto half_size = static_cast<float>(size / 2);  // NOLINT(bugprone-integer-division)
        if (count == 2) weights = {0.5F, 0.5F, 0};
        if (count == 3) weights = {(half_size - i) / size, half_size / size, (i + 1.0F) / size};
    }
};

HeightMap downsample(const HeightMap& heights) {
    HeightMap result(std::max(heights.width / 2, 1), std::max(heights.height / 2, 1));
    std::vector<Footprint> footprints_x;
    footprints_x.reserve(result.width);
    for (int x = 0; x < result.width; ++x) footprints_x.emplace_back(x, heights.width);
    parallel_ranges(result.height, [&](int begin, int end) {
        std::vector<float> row(heights.width + 2);
        for (int y = begin; y < end; ++y) {
            const Footprint footprint_y(y, heights.height);
            std::ranges::fill(row, 0.0F);
            for (int j = 0; j < footprint_y.count; ++j) {
                const std::uint16_t* source = heights.row(footprint_y.first + j);
                for (int x = 0; x < heights.width; ++x) row[x] += footprint_y.weights[j] * source[x];
            }
            for (int x = 0; x < result.width; ++x) {
                const auto& [first, count, weights] = footprints_x[x];
                const float mean = weights[0] * row[first] + weights[1] * row[first + 1] + weights[2] * row[first + 2];
                result(x, y) = static_cast<std::uint16_t>(std::lrint(mean));
            }
        }
    });
    return result;
}

}  // namespace

std::vector<HeightMap> generate_height_mips(HeightMap base) {
    std::vector<HeightMap> levels;
    levels.push_back(std::move(base));
    while (levels.back().texels.size() > 1) levels.push_back(downsample(levels.back()));
    return levels;
}

std::vector<ConeMap> generate_cone_mips(ConeMap base, const Progress& progress) {
    std::vector<ConeMap> levels;
    for (HeightMap& heights : generate_height_mips(std::move(base.heights))) {
        ConeCodes cones = levels.empty() ? std::exchange(base.cones, {}) : find_cones(heights, base.options, progress);
        levels.push_back({std::move(heights), std::move(cones), base.options});
    }
    return levels;
}

}  // namespace relief

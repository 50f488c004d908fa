#include "cones/ring_search.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <random>

#include "bake/cone_rule.h"
#include "bench.hpp"

namespace relief::bench {
namespace {

int wrap_index(int i, int size) {
    while (i < 0) i += size;
    while (i >= size) i -= size;
    return i;
}

bool is_limiting_texel(const HeightMap& heights, int x, int y, int dx, int dy) {
    const auto get_height = [&](int i, int j) {
        return heights(wrap_index(x + dx + i, heights.width), wrap_index(y + dy + j, heights.height));
    };
    return (get_limiting_quadrants(get_height(-1, -1), get_height(0, -1), get_height(1, -1), get_height(-1, 0),
                                   get_height(0, 0), get_height(1, 0), get_height(-1, 1), get_height(0, 1),
                                   get_height(1, 1)) &
            get_overlapped_quadrants(dx, dy, dx, dy)) != 0;
}

void check_agreement(const HeightMap& heights, const ConeCodes& quantized_ratios, int x, int y) {
    float min_ratio = 1;
    for (int j = y - 1; j <= y + 1; ++j) {
        for (int i = x - 1; i <= x + 1; ++i) {
            min_ratio = std::min(min_ratio, compute_ring_search_ratio(heights, wrap_index(i, heights.width),
                                                                      wrap_index(j, heights.height)));
        }
    }
    const float difference = 255 * std::sqrt(min_ratio) - quantized_ratios(x, y);
    if (difference < -1e-3F || difference > 1.001F) {
        throw Error(
            std::format("ring search differs from Relief by {:.3f} quantization steps at ({}, {})", difference, x, y));
    }
}

}  // namespace

float compute_ring_search_ratio(const HeightMap& heights, int x, int y) {
    const int apex = heights(x, y);
    const float max_ratio = std::max(heights.width, heights.height) / 65535.0F;
    float ratio = max_ratio;  // in texels per unit of 16-bit height
    const auto visit = [&](int dx, int dy, int height) {
        const float radius = ratio * (height - apex);
        const float distance_squared = dx * dx + dy * dy;
        if (distance_squared < radius * std::abs(radius) && is_limiting_texel(heights, x, y, dx, dy)) {
            ratio = std::sqrt(distance_squared) / (height - apex);
        }
    };
    for (int ring = 1; ring < ratio * (65535 - apex); ++ring) {
        const std::uint16_t* north = heights.row(wrap_index(y - ring, heights.height));
        const std::uint16_t* south = heights.row(wrap_index(y + ring, heights.height));
        const int west = wrap_index(x - ring, heights.width);
        const int east = wrap_index(x + ring, heights.width);
        for (int i = -ring; i <= ring; ++i) {
            const int column = wrap_index(x + i, heights.width);
            const std::uint16_t* row = heights.row(wrap_index(y + i, heights.height));
            visit(i, -ring, north[column]);
            visit(i, ring, south[column]);
            visit(-ring, i, row[west]);
            visit(ring, i, row[east]);
        }
    }
    return ratio / max_ratio;
}

double time_ring_search(const HeightMap& heights, const ConeCodes& quantized_ratios, int sample_count) {
    // Runs of adjacent texels give the same cache locality as a full bake.
    constexpr int run_length = 8;
    std::mt19937 random(1);
    const auto get_random_index = [&](int limit) { return static_cast<int>(random() % limit); };
    float sum = 0;
    const double seconds = measure_min_seconds(1, [&] {
        for (int sample_index = 0; sample_index < sample_count; sample_index += run_length) {
            const int x = get_random_index(heights.width);
            const int y = get_random_index(heights.height);
            for (int i = 0; i < run_length; ++i) sum += compute_ring_search_ratio(heights, (x + i) % heights.width, y);
        }
    });
    if (sum <= 0) throw Error("ring search returned no positive cone ratio");
    for (int check = 0; check < 8; ++check)
        check_agreement(heights, quantized_ratios, get_random_index(quantized_ratios.width),
                        get_random_index(quantized_ratios.height));
    return seconds * static_cast<double>(heights.texels.size()) / sample_count;
}

}  // namespace relief::bench

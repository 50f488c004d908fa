// Horizon-based ambient occlusion. A horizon of slope t leaves 1 / (1 + t²) of the cosine-weighted hemisphere visible.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "heightfield/preconditions.hpp"
#include "heightfield/rows.hpp"
#include "relief/height.hpp"

namespace relief {
namespace {

constexpr int direction_count = 12;

struct HorizonSample {
    int x;
    int y;
    std::uint16_t inverse_distance;  ///< 65535 / distance
};

/// Sample spacing grows with distance, because a distant occluder must be large to matter. Distances are staggered per
/// direction to avoid a grid pattern.
std::vector<HorizonSample> make_horizon_samples(int direction, float max_distance) {
    const double angle = 2 * std::numbers::pi * (direction + 0.5) / direction_count;
    std::vector<HorizonSample> samples;
    const double stagger = direction * 5 % direction_count / static_cast<double>(direction_count);
    for (int base_distance = 1, gap = 0; base_distance <= max_distance; base_distance += 1 + gap) {
        gap = base_distance / 3;
        const double distance = base_distance + stagger * gap;
        const int x = std::lround(distance * std::cos(angle));
        const int y = std::lround(distance * std::sin(angle));
        samples.push_back({x, y, round_to_uint16(65535 / std::hypot(x, y))});
    }
    return samples;
}

/// Updates the horizon slopes of row `y`, in height units per texel, with the heights at the offset `sample`.
void update_horizons(const HeightMap& heights, int y, HorizonSample sample, WrapModes wrap_modes,
                     std::uint16_t* horizons) {
    const std::uint16_t* center = heights.row(y);
    const std::uint16_t* sample_row = get_wrapped_row(heights, y + sample.y, wrap_modes.v);
    const auto update_range = [&](int begin, int end, auto get_occluder_height) {
#pragma GCC ivdep
        for (int x = begin; x < end; ++x) {
            const std::uint16_t height_delta = std::max<std::uint16_t>(get_occluder_height(x), center[x]) - center[x];
            horizons[x] =
                std::max<std::uint16_t>(horizons[x], std::uint32_t{height_delta} * sample.inverse_distance >> 16);
        }
    };
    const int width = heights.width;
    if (wrap_modes.u == WrapMode::wrap) {
        const int shift = wrap_index(sample.x, width, WrapMode::wrap);
        update_range(0, width - shift, [&](int x) { return sample_row[x + shift]; });
        update_range(width - shift, width, [&](int x) { return sample_row[x + shift - width]; });
        return;
    }
    const int begin = std::clamp(-sample.x, 0, width);
    const int end = std::clamp(width - sample.x, 0, width);
    update_range(0, begin, [first = sample_row[0]](int) { return first; });
    update_range(begin, end, [&](int x) { return sample_row[x + sample.x]; });
    update_range(end, width, [last = sample_row[width - 1]](int) { return last; });
}

}  // namespace

Array2D<std::uint8_t> occlusion_from_height(const HeightMap& heights, float depth, WrapModes wrap_modes,
                                            const Progress& progress) {
    check_map_size(heights);
    check_depth(depth);
    const int larger_dimension = std::max(heights.width, heights.height);
    // At a distance of 6 × depth, even the highest occluder covers less than 3% of the hemisphere.
    const float max_distance = std::clamp(6 * depth * larger_dimension, 1.0F, static_cast<float>(larger_dimension));
    std::vector<std::vector<HorizonSample>> directions;
    directions.reserve(direction_count);
    for (int i = 0; i < direction_count; ++i) directions.push_back(make_horizon_samples(i, max_distance));

    const float texels_per_unit = depth * larger_dimension / 65535;
    Array2D<std::uint8_t> result(heights.width, heights.height);
    for_each_row_simd(heights, [&](int y, float* visibility) {
        progress.throw_if_cancelled();
        std::fill_n(visibility, heights.width, 0);
        std::vector<std::uint16_t> horizons;
        for (const std::vector<HorizonSample>& samples : directions) {
            horizons.assign(heights.width, 0);
            for (const HorizonSample sample : samples) update_horizons(heights, y, sample, wrap_modes, horizons.data());
            std::transform(horizons.begin(), horizons.end(), visibility, visibility, [=](float horizon, float sum) {
                const float slope = horizon * texels_per_unit;
                return sum + 1 / (1 + slope * slope);
            });
        }
        std::transform(visibility, visibility + heights.width, result.row(y),
                       [](float sum) { return round_to_uint16(sum * (255.0F / direction_count)); });
    });
    return result;
}

}  // namespace relief

#include "heightfield/islands.hpp"

#include "heightfield/rows.hpp"

namespace relief {
namespace {

struct Texel {
    std::uint16_t x;
    std::uint16_t y;
};

/// Breadth-first flood fill from `texels[first...]`. Appends each reachable texel that is set in `is_open`, clears it
/// there, and calls `visit(from, to)`.
template <typename Visitor>
void flood_fill(std::vector<Texel>& texels, std::size_t first, Array2D<std::uint8_t>& is_open, WrapModes wrap_modes,
                const Visitor& visit) {
    for (std::size_t i = first; i < texels.size(); ++i) {
        const Texel from = texels[i];
        for_each_neighbor(is_open, from.x, from.y, wrap_modes, [&](std::uint16_t x, std::uint16_t y) {
            if (is_open(x, y) == 0) return;
            is_open(x, y) = 0;
            texels.push_back({x, y});
            visit(from, texels.back());
        });
    }
}

}  // namespace

void erode_island_borders(Array2D<float>& confidence, WrapModes wrap_modes) {
    constexpr float min_confidence = 0.7F;
    const Array2D<float> original = confidence;
    for_each_row(confidence, [&](int y, float* /*scratch*/) {
        for (int x = 0; x < confidence.width; ++x) {
            if (original(x, y) == 0 || original(x, y) > min_confidence) continue;
            for_each_neighbor(original, x, y, wrap_modes, [&](int column, int row) {
                if (original(column, row) == 0) confidence(x, y) = 0;
            });
        }
    });
}

void center_and_dilate_islands(Array2D<float>& heights, Array2D<std::uint8_t> is_empty, WrapModes wrap_modes) {
    Array2D<std::uint8_t> is_unvisited = is_empty;
    for (std::uint8_t& flag : is_unvisited.texels) flag ^= 1;
    std::vector<Texel> texels;
    texels.reserve(heights.texels.size());
    for (int y = 0; y < heights.height; ++y) {
        for (int x = 0; x < heights.width; ++x) {
            if (is_unvisited(x, y) == 0) continue;
            const std::size_t first = texels.size();
            is_unvisited(x, y) = 0;
            texels.push_back({static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y)});
            double sum = heights(x, y);
            flood_fill(texels, first, is_unvisited, wrap_modes,
                       [&](Texel /*from*/, Texel to) { sum += heights(to.x, to.y); });
            const float mean = sum / (texels.size() - first);
            for (std::size_t i = first; i < texels.size(); ++i) heights(texels[i].x, texels[i].y) -= mean;
        }
    }
    flood_fill(texels, 0, is_empty, wrap_modes,
               [&](Texel from, Texel to) { heights(to.x, to.y) = heights(from.x, from.y); });
}

}  // namespace relief

// Operations on a height map alone.
#include <algorithm>
#include <cmath>

#include "heightfield/gradients.hpp"
#include "heightfield/preconditions.hpp"
#include "heightfield/rows.hpp"

namespace relief {
namespace {

/// `differences[i]` is the mean absolute difference between lines i and i + 1; the last one spans the border.
WrapMode classify_border(const std::vector<float>& differences) {
    if (differences.size() < 3) return WrapMode::wrap;
    // Tile and stripe patterns have interior steps as sharp as the one at the border.
    const float max_interior = *std::max_element(differences.begin(), differences.end() - 1);
    // Resizing with clamped addressing makes a seamless border several times as sharp as its neighbors.
    const float max_adjacent = std::max(differences.front(), differences.end()[-2]);
    return differences.back() > std::max(1.25F * max_interior, 5 * max_adjacent) + step_8bit ? WrapMode::clamp
                                                                                             : WrapMode::wrap;
}

}  // namespace

WrapModes detect_wrap_modes(const HeightMap& heights) {
    check_map_size(heights);
    std::vector<float> column_differences(heights.width);
    std::vector<float> row_differences(heights.height);
    for (int y = 0; y < heights.height; ++y) {
        const std::uint16_t* center = heights.row(y);
        const std::uint16_t* below = get_wrapped_row(heights, y + 1, WrapMode::wrap);
        const float row_weight = 1.0F / heights.height;
        for_each_column(heights.width, 1, WrapMode::wrap, [&](int x, auto wrap_x) {
            column_differences[x] += row_weight * std::abs(center[wrap_x(x + 1)] - center[x]);
        });
        int sum = 0;
        for (int x = 0; x < heights.width; ++x) sum += std::abs(below[x] - center[x]);
        row_differences[y] = static_cast<float>(sum) / heights.width;
    }
    return {classify_border(column_differences), classify_border(row_differences)};
}

float normalize_heights(HeightMap& heights) {
    check_map_size(heights);
    const auto [min_height, max_height] = compute_min_max(heights);
    const std::uint32_t range = max_height - min_height;
    if (range != 0 && range != 65535) {
        std::vector<std::uint16_t> lookup_table(range + 1);
        for (std::uint32_t i = 0; i <= range; ++i) lookup_table[i] = (i * 65535 + range / 2) / range;
        for (std::uint16_t& height : heights.texels) height = lookup_table[height - min_height];
    }
    return range / 65535.0F;
}

void invert_heights(HeightMap& heights) {
    for (std::uint16_t& height : heights.texels) height = 65535 - height;
}

NormalMap normals_from_height(const HeightMap& heights, float depth, WrapModes wrap_modes) {
    check_depth(depth);
    const float texels_per_unit = depth * std::max(heights.width, heights.height) / 65535;
    // Central differences span two texels, but only one at a clamped border.
    const auto scale = [texels_per_unit](int i, int size, WrapMode wrap_mode) {
        return wrap_mode != WrapMode::wrap && (i == 0 || i == size - 1) ? texels_per_unit : texels_per_unit / 2;
    };
    NormalMap normals(heights.width, heights.height);
    for_each_row(heights, [&](int y, float* /*scratch*/) {
        const std::uint16_t* above = get_wrapped_row(heights, y - 1, wrap_modes.v);
        const std::uint16_t* center = heights.row(y);
        const std::uint16_t* below = get_wrapped_row(heights, y + 1, wrap_modes.v);
        const float y_scale = scale(y, heights.height, wrap_modes.v);
        for_each_column(heights.width, 1, wrap_modes.u, [&](int x, auto wrap_x) {
            const float right = (center[wrap_x(x + 1)] - center[wrap_x(x - 1)]) * scale(x, heights.width, wrap_modes.u);
            const float down = (below[x] - above[x]) * y_scale;
            const float z = 1 / std::sqrt(1 + right * right + down * down);
            normals(x, y) = {encode_component(-right * z), encode_component(down * z), encode_component(z)};
        });
    });
    return normals;
}

}  // namespace relief

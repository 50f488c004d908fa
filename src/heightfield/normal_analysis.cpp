// Normal map analysis. The gradient field of a real surface is curl-free: it integrates to zero around any loop. That
// fails with the wrong Y convention, and across a border that does not tile.
#include "heightfield/normal_analysis.hpp"

#include <algorithm>
#include <cmath>

#include "heightfield/gradients.hpp"
#include "heightfield/rows.hpp"

namespace relief {
namespace {

/// Fractions and means over a sample of the non-empty texels. `empty_fraction` is relative to all sampled texels.
struct NormalStatistics {
    float empty_fraction = 0;
    float unit_fraction = 0;
    float nearly_unit_fraction = 0;
    float gray_fraction = 0;
    float back_facing_fraction = 0;
    float mean_xy_length = 0;
    float mean_z = 0;
};

NormalStatistics compute_statistics(const NormalMap& normals) {
    NormalStatistics sums;
    float non_empty_count = 0;
    float x = 0;
    float y = 0;
    const std::size_t step = get_sampling_stride(normals.texels.size(), 20'000);
    for (std::size_t i = 0; i < normals.texels.size(); i += step) {
        const Normal normal = normals.texels[i];
        if (is_empty(normal)) {
            ++sums.empty_fraction;
            continue;
        }
        const float length_error = std::abs(std::sqrt(get_length_squared(normal)) - 1);
        ++non_empty_count;
        sums.unit_fraction += length_error < 0.03F;
        sums.nearly_unit_fraction += length_error < 0.15F;
        sums.gray_fraction += normal.x == normal.y && normal.y == normal.z;
        sums.back_facing_fraction += decode_component(normal.z) < -0.2F;
        x += decode_component(normal.x);
        y += decode_component(normal.y);
        sums.mean_z += decode_component(normal.z);
    }
    const float inverse_count = 1 / std::max(non_empty_count, 1.0F);
    return {sums.empty_fraction / (sums.empty_fraction + non_empty_count),
            sums.unit_fraction * inverse_count,
            sums.nearly_unit_fraction * inverse_count,
            sums.gray_fraction * inverse_count,
            sums.back_facing_fraction * inverse_count,
            std::hypot(x, y) * inverse_count,
            sums.mean_z * inverse_count};
}

NormalMapType classify_normal_map(const NormalMap& normals, const NormalStatistics& statistics) {
    if (statistics.gray_fraction > 0.9F) return NormalMapType::not_normals;
    if (statistics.nearly_unit_fraction > 0.8F &&
        (statistics.back_facing_fraction > 0.05F || statistics.mean_z < 0.15F)) {
        return NormalMapType::object_space;
    }
    // Resizing and JPEG shorten normals, but a map with a directional bias is accepted only if they are unit length.
    if (statistics.unit_fraction < 0.9F && (statistics.mean_z < 0.5F || statistics.mean_xy_length > 0.25F))
        return NormalMapType::not_normals;
    return is_flat(normals) ? NormalMapType::flat : NormalMapType::tangent_space;
}

/// A possibly transposed view of the gradients, so that the same code handles x and y.
struct AxisView {
    const GradientField& map;
    bool is_y;
    int length = is_y ? map.confidence.height : map.confidence.width;
    int line_count = is_y ? map.confidence.width : map.confidence.height;

    /// Returns the slope along this axis. NaN at an empty texel, so that it propagates through sums.
    [[nodiscard]] float get_slope(int along, int across) const {
        const auto [x, y] = is_y ? std::pair(across, along) : std::pair(along, across);
        return map.confidence(x, y) > 0 ? (is_y ? map.dy : map.dx)(x, y) : NAN;
    }

    /// Returns the height difference over `count` texels along this axis (trapezoidal rule).
    [[nodiscard]] float integrate_slope(int along, int across, int count) const {
        float sum = (get_slope(along, across) + get_slope(along + count, across)) / 2;
        for (int i = 1; i < count; ++i) sum += get_slope(along + i, across);
        return sum;
    }
};

/// The x and y terms of the line integral around each square loop, assuming OpenGL. They are equal for an OpenGL map
/// and opposite for a DirectX map.
struct LoopIntegrals {
    Array2D<float> x_term;
    Array2D<float> y_term;

    LoopIntegrals(int width, int height) { allocate_arrays({&x_term, &y_term}, width, height); }
};

/// Returns one loop per cell of four texels.
LoopIntegrals compute_cell_loops(const GradientField& map) {
    LoopIntegrals loops(map.confidence.width - 1, map.confidence.height - 1);
    for_each_row(loops.x_term, [&](int y, float* /*scratch*/) {
        for_each_column(loops.x_term.width, 0, WrapMode::clamp, [&](int x, auto /*wrap_x*/) {
            // Down-weight outliers, so that a few discontinuities do not dominate.
            const float confidence = map.confidence(x, y) * map.confidence(x + 1, y) * map.confidence(x, y + 1) *
                                     map.confidence(x + 1, y + 1);
            const float x_term = map.dx(x, y + 1) + map.dx(x + 1, y + 1) - map.dx(x, y) - map.dx(x + 1, y);
            const float y_term = map.dy(x + 1, y) + map.dy(x + 1, y + 1) - map.dy(x, y) - map.dy(x, y + 1);
            const float weight = confidence / (1 + (std::abs(x_term) + std::abs(y_term)) / 4);
            loops.x_term(x, y) = weight * x_term;
            loops.y_term(x, y) = weight * y_term;
        });
    });
    return loops;
}

/// Interior edges cancel, so the sum of 4 × 4 loops is the integral around their boundary.
Array2D<float> merge_loops(const Array2D<float>& loops) {
    Array2D<float> result((loops.width + 3) / 4, (loops.height + 3) / 4);
    for (int y = 0; y < loops.height; ++y) {
        const float* in = loops.row(y);
        float* out = result.row(y / 4);
        for (int x = 0; x < loops.width / 4; ++x) out[x] += in[4 * x] + in[4 * x + 1] + in[4 * x + 2] + in[4 * x + 3];
        for (int x = loops.width / 4 * 4; x < loops.width; ++x) out[x / 4] += in[x];
    }
    return result;
}

/// Returns a score from −1 (DirectX) to 1 (OpenGL), reduced by three standard deviations of chance agreement.
float score_convention(const LoopIntegrals& loops) {
    const int width = loops.x_term.width;
    std::vector<float> products(width);
    double agreement = 0;
    double chance_variance = 0;
    double total = 1e-9;
    for (int y = 0; y < loops.x_term.height; ++y) {
        const float* x_term = loops.x_term.row(y);
        const float* y_term = loops.y_term.row(y);
        std::transform(x_term, x_term + width, y_term, products.begin(), std::multiplies());
        agreement += dot(x_term, y_term, width);
        chance_variance += dot(products.data(), products.data(), width);
        total += (dot(x_term, x_term, width) + dot(y_term, y_term, width)) / 2;
    }
    return std::copysign(std::max(0.0, std::abs(agreement) - 3 * std::sqrt(chance_variance)) / total, agreement);
}

/// Quantization hides shallow slopes from small loops, so this returns the strongest score over all loop sizes.
float score_convention_multiscale(const GradientField& map) {
    float best_score = 0;
    for (LoopIntegrals loops = compute_cell_loops(map); loops.x_term.texels.size() > 9;) {
        const float score = score_convention(loops);
        if (std::abs(score) > std::abs(best_score)) best_score = score;
        parallel_invoke(
            {[&] { loops.x_term = merge_loops(loops.x_term); }, [&] { loops.y_term = merge_loops(loops.y_term); }});
    }
    return best_score;
}

/// Mean mismatch between two adjacent lines of texels. NaN if they have no adjacent non-empty texels.
struct SeamError {
    float curl = 0;          ///< of loops one texel wide
    float slope_change = 0;  ///< change in slope
};

SeamError measure_seam(const AxisView& axis, int along) {
    const int next = (along + 1) % axis.length;
    const AxisView other{axis.map, !axis.is_y};
    const int count = std::min(8, axis.line_count - 1);
    const auto get_crossing_slope = [&](int position) {
        return (axis.get_slope(along, position) + axis.get_slope(next, position)) / 2;
    };
    SeamError sum;
    float loop_count = 0;
    for (int position = 0; position + count < axis.line_count;
         position += std::max({1, count, axis.line_count / 128})) {
        const float curl = get_crossing_slope(position) + other.integrate_slope(position, next, count) -
                           get_crossing_slope(position + count) - other.integrate_slope(position, along, count);
        if (std::isnan(curl)) continue;
        sum.curl += std::abs(curl);
        sum.slope_change += std::abs(axis.get_slope(along, position) - axis.get_slope(next, position));
        ++loop_count;
    }
    return {sum.curl / loop_count, sum.slope_change / loop_count};
}

/// Returns the net height change along `axis` divided by the total variation: 0 for a periodic surface.
float compute_net_height_change(const AxisView& axis) {
    double net = 0;
    double total_variation = 1e-9;
    for (int across = 0; across < axis.line_count; across += get_sampling_stride(axis.line_count, 32)) {
        for (int along = 0; along < axis.length; ++along) {
            const float slope = axis.get_slope(along, across);
            if (std::isnan(slope)) continue;
            net += slope;
            total_variation += std::abs(slope);
        }
    }
    return std::abs(net) / total_variation;
}

WrapMode detect_wrap_mode(const AxisView& axis) {
    const SeamError seam = measure_seam(axis, axis.length - 1);
    if (std::isnan(seam.curl)) return WrapMode::clamp;
    std::vector<float> curls{0};
    SeamError max_error;
    const auto measure = [&](int along) {
        const SeamError error = measure_seam(axis, std::max(0, along));
        if (std::isnan(error.curl)) return 0.0F;
        max_error = {std::max(max_error.curl, error.curl), std::max(max_error.slope_change, error.slope_change)};
        return curls.emplace_back(error.curl);
    };
    for (int index = 1; index < 16; ++index) measure(axis.length * index / 16 - 1);
    std::ranges::sort(curls);
    // Tile joints often lie on the border, so the adjacent lines also count as typical.
    const float median = curls[curls.size() / 2];
    const float typical = std::max({median, measure(0), measure(axis.length - 2)});
    // Published seamless materials reach 3.3 times the typical curl and 1.9 times the maximum.
    constexpr float quantization_margin = 0.02F;
    if (seam.curl > std::min(3.5F * typical, 2.2F * max_error.curl) + quantization_margin) return WrapMode::clamp;
    // Shingles tile despite a net height change, because their normals omit the discontinuities.
    const float max_net_change = seam.slope_change > 3 * max_error.slope_change + quantization_margin ? 0.03F : 0.5F;
    return compute_net_height_change(axis) > max_net_change ? WrapMode::clamp : WrapMode::wrap;
}

}  // namespace

bool is_flat(const NormalMap& normals) {
    // Zero lies between two quantized values, so one step from flat extends to 1.5 steps from the midpoint.
    const auto is_near = [](int value) {
        const int distance = std::abs(2 * value - 65535);
        return distance <= 3 || distance == step_8bit || distance == 3 * step_8bit;
    };
    return std::ranges::all_of(
        normals.texels, [&](Normal normal) { return (is_near(normal.x) && is_near(normal.y)) || is_empty(normal); });
}

NormalMapAnalysis analyze_normal_map(const NormalMap& normals) {
    const NormalStatistics statistics = compute_statistics(normals);
    NormalMapAnalysis analysis{.type = classify_normal_map(normals, statistics),
                               .has_islands = statistics.empty_fraction > 0.01F};
    if (analysis.type != NormalMapType::tangent_space) return analysis;
    GradientField gradients = compute_gradients(normals, NormalMapConvention::opengl);
    const float score = score_convention_multiscale(gradients);
    analysis.convention_confidence = std::abs(score);
    analysis.normal_convention =
        score < 0 && analysis.is_convention_confident() ? NormalMapConvention::directx : NormalMapConvention::opengl;
    if (analysis.normal_convention == NormalMapConvention::directx) {
        for (float& slope : gradients.dy.texels) slope = -slope;
    }
    analysis.edge = {detect_wrap_mode({gradients, false}), detect_wrap_mode({gradients, true})};
    return analysis;
}

void check_tangent_space(const NormalMapAnalysis& analysis, const std::filesystem::path& file) {
    if (analysis.type == NormalMapType::object_space) {
        throw Error(
            file,
            "this is an object-space normal map, which cannot be integrated to heights; bake it in tangent space");
    }
    if (analysis.type == NormalMapType::not_normals) {
        throw Error(file, "this is not a normal map: its texels are not unit vectors that face outward");
    }
}

}  // namespace relief

// Operations that combine a height map and a normal map of the same surface.
#include <algorithm>
#include <cmath>

#include "heightfield/gradients.hpp"
#include "heightfield/poisson.hpp"
#include "heightfield/preconditions.hpp"
#include "heightfield/resize_array.hpp"
#include "heightfield/rows.hpp"

namespace relief {
namespace {

/// Linear regression of y, the height difference integrated from the normals, on x, the height map's difference.
class Regression {
public:
    void add(double x, double y) {
        xx_ += x * x;
        xy_ += x * y;
        abs_x_sum_ += std::abs(x);
        abs_y_sum_ += std::abs(y);
        signed_root_sum_ += std::copysign(std::sqrt(std::abs(x * y)), x * y);
        same_sign_count_ += x * y > 0;
        opposite_sign_count_ += x * y < 0;
    }

    /// The fit passes through the origin, so that a ramp, whose slope has no variance, is handled.
    [[nodiscard]] double get_slope() const { return xx_ > 0 ? xy_ / xx_ : 0; }

    /// Returns the mean of the correlations of the signs and of the signed square roots. Pearson's correlation is
    /// dominated by the steepest texels, where gloss follows the joints as closely as height does.
    [[nodiscard]] double get_correlation() const {
        if (same_sign_count_ + opposite_sign_count_ == 0) return 0;
        return ((same_sign_count_ - opposite_sign_count_) / (same_sign_count_ + opposite_sign_count_) +
                signed_root_sum_ / std::sqrt(abs_x_sum_ * abs_y_sum_)) /
               2;
    }

private:
    double xx_ = 0;
    double xy_ = 0;
    double abs_x_sum_ = 0;
    double abs_y_sum_ = 0;
    double signed_root_sum_ = 0;
    double same_sign_count_ = 0;
    double opposite_sign_count_ = 0;
};

/// Regresses two maps of equal size over segments of `span` texels, along a sample of rows and columns.
Regression regress_gradients(const HeightMap& heights, const NormalMap& normals, NormalMapConvention convention,
                             int span) {
    Regression regression;
    const auto add_line = [&](std::size_t first, std::size_t stride, int length, float Gradient::* component) {
        const int count = std::min(span, length - 1);
        for (int start = 0; count > 0 && start + count < length; start += count) {
            const auto index = [&](int i) { return first + (start + i) * stride; };
            float height_delta = 0;
            bool has_empty_texel = false;
            for (int i = 0; i <= count; ++i) {
                const Normal normal = normals.texels[index(i)];
                has_empty_texel |= is_empty(normal);
                height_delta += compute_gradient(normal, convention).*component * (i == 0 || i == count ? 0.5F : 1);
            }
            if (!has_empty_texel) regression.add(heights.texels[index(count)] - heights.texels[index(0)], height_delta);
        }
    };
    constexpr int line_count = 96;
    for (int y = 0; y < heights.height; y += get_sampling_stride(heights.height, line_count)) {
        add_line(static_cast<std::size_t>(y) * heights.width, 1, heights.width, &Gradient::dx);
    }
    for (int x = 0; x < heights.width; x += get_sampling_stride(heights.width, line_count)) {
        add_line(x, heights.width, heights.height, &Gradient::dy);
    }
    return regression;
}

/// Returns the quantization step of a map that originated as 8-bit, or 0 if it has 1 or more than 256 distinct values.
int detect_quantization_step(const HeightMap& heights) {
    std::vector<std::uint8_t> is_used(65536);
    for (const std::uint16_t height : heights.texels) is_used[height] = 1;
    std::vector<int> gaps;
    for (int level = 0, last = -1; level < 65536; ++level) {
        if (is_used[level] == 0) continue;
        if (last >= 0) gaps.push_back(level - last);
        last = level;
    }
    if (gaps.empty() || gaps.size() > 255) return 0;
    // A few widely spaced levels are authored plateaus, not the banding of a normalized map.
    return gaps.size() < 8 ? std::min(step_8bit, std::ranges::min(gaps)) : std::ranges::min(gaps);
}

/// Returns the gradients of `normals`, resampled to `width` × `height`.
GradientField compute_resampled_gradients(const NormalMap& normals, int width, int height,
                                          const HeightOptions& options) {
    GradientField gradients = compute_gradients(normals, options.normal_convention);
    if (width != normals.width || height != normals.height) {
        gradients.dx = resize_array(gradients.dx, width, height, options.edge);
        gradients.dy = resize_array(gradients.dy, width, height, options.edge);
    }
    return gradients;
}

/// Returns the problem whose solution is each height's quantization error, in quantization steps.
PoissonProblem make_dequantization_problem(const HeightMap& heights, const GradientField& gradients,
                                           float levels_per_unit, float levels_per_texel, WrapModes wrap_modes) {
    // Beyond about five texels, the heights are accurate and the integrated normals drift.
    PoissonProblem problem{{heights.width, heights.height}, {heights.width, heights.height}, 1.0F / 25};
    problem.tolerance = 0.05;  // leaves an error of a few hundredths of a step
    const auto set_edge = [=](float slope_sum, int difference, float& height_delta, float& weight) {
        // Quantization explains a residual of at most one step. Beyond that the maps disagree, and the heights win.
        const float residual = slope_sum / 2 * levels_per_texel - difference * levels_per_unit;
        const float excess = std::max(std::abs(residual) - 1, 0.0F);
        weight = 1 / (1 + 16 * excess * excess);
        height_delta = residual * weight;
    };
    for_each_row_simd(heights, [&](int y, float* /*scratch*/) {
        const int below = wrap_index(y + 1, heights.height, WrapMode::wrap);
        for_each_column(heights.width, 1, WrapMode::wrap, [&](int x, auto wrap_x) {
            set_edge(gradients.dx(x, y) + gradients.dx(wrap_x(x + 1), y), heights(wrap_x(x + 1), y) - heights(x, y),
                     problem.target_gradients.right(x, y), problem.weights.right(x, y));
            set_edge(gradients.dy(x, y) + gradients.dy(x, below), heights(x, below) - heights(x, y),
                     problem.target_gradients.down(x, y), problem.weights.down(x, y));
        });
    });
    remove_border_edges(problem.weights, wrap_modes);
    return problem;
}

}  // namespace

HeightFit fit_heights(const HeightMap& heights, const NormalMap& normals, NormalMapConvention convention) {
    check_map_size(heights);
    check_map_size(normals);
    const int larger_dimension = std::max(normals.width, normals.height);
    // Over a single texel, quantization and JPEG noise would dominate the height differences.
    const int span =
        std::max({4, larger_dimension / 128, 4 * larger_dimension / std::max(heights.width, heights.height)});
    const Regression regression =
        heights.width == normals.width && heights.height == normals.height
            ? regress_gradients(heights, normals, convention, span)
            : regress_gradients(resize_array(heights, normals.width, normals.height, WrapMode::clamp), normals,
                                convention, span);
    const float correlation = std::abs(regression.get_correlation());
    return {.is_consistent = correlation > 0.4F,
            .inverted = regression.get_slope() < 0,
            .depth = static_cast<float>(std::abs(regression.get_slope()) * 65535 / larger_dimension),
            .correlation = correlation};
}

void add_fine_detail(HeightMap& heights, const NormalMap& normals, const HeightOptions& options,
                     const Progress& progress) {
    const float spacing = detect_quantization_step(heights);
    if (spacing == 0) return;
    const HeightFit fit = fit_heights(heights, normals, options.normal_convention);
    if (!fit.is_consistent || fit.inverted) return;
    const float levels_per_texel = 65535 / spacing / (fit.depth * std::max(heights.width, heights.height));
    PoissonProblem problem = make_dequantization_problem(
        heights, compute_resampled_gradients(normals, heights.width, heights.height, options), 1 / spacing,
        levels_per_texel, options.edge);
    const Array2D<float> quantization_error = solve_poisson(std::move(problem), "detail", progress);
    for_each_row_simd(heights, [&](int y, float* /*scratch*/) {
        std::transform(quantization_error.row(y), quantization_error.row(y) + quantization_error.width, heights.row(y),
                       heights.row(y), [=](float levels, int height) {
                           return round_to_uint16(height + std::clamp(levels, -0.5F, 0.5F) * spacing);
                       });
    });
}

}  // namespace relief

// Normal map integration by weighted least squares. A normal map cannot represent a discontinuity, and unweighted least
// squares spreads that error over the surrounding area. Grid edges are therefore down-weighted by two indicators that
// are available before solving: normals that filtering has shortened, and nonzero curl of the gradient field.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "heightfield/gradients.hpp"
#include "heightfield/islands.hpp"
#include "heightfield/normal_analysis.hpp"
#include "heightfield/poisson.hpp"
#include "heightfield/rows.hpp"

namespace relief {
namespace {

constexpr std::string_view stage = "height";

/// An edge's weight is halved where the squared curl is this multiple of the map's median.
constexpr float half_weight_curl_ratio = 3;
/// The squared curl that 8-bit quantization can cause. The median of a clean map is lower.
constexpr float quantization_curl = 1e-4F;
/// Fraction of the curl penalty that applies to edges along the gradient, rather than perpendicular to it.
constexpr float gradient_penalty_fraction = 0.8F;
/// Keeps regions that are enclosed by discontinuities connected to the rest.
constexpr float min_weight = 0.003F;

struct GridEdge {
    float height_delta;
    float weight;
};

/// Returns the edge between the inner two of four consecutive texels. Integrates the cubic through their slopes, or the
/// line through the inner two if an outer texel is empty.
template <typename Slopes, typename Confidences>
GridEdge integrate_edge(const Slopes& slope, const Confidences& confidence) {
    const float inner_sum = slope(0) + slope(1);
    const float cubic_term =
        (inner_sum - slope(-1) - slope(2)) * static_cast<float>(confidence(-1) * confidence(2) > 0);
    return {inner_sum / 2 + cubic_term * (1.0F / 24),
            2 * confidence(0) * confidence(1) / (confidence(0) + confidence(1) + 1e-20F)};
}

PoissonProblem make_poisson_problem(const GradientField& gradients, WrapModes wrap_modes) {
    const int width = gradients.confidence.width;
    PoissonProblem problem{{width, gradients.confidence.height}, {width, gradients.confidence.height}};
    for_each_row(gradients.confidence, [&](int y, float* /*scratch*/) {
        std::array<const float*, 4> dy_rows{};
        std::array<const float*, 4> confidence_rows{};
        for (int k = -1; k <= 2; ++k) {
            dy_rows[k + 1] = get_wrapped_row(gradients.dy, y + k, wrap_modes.v);
            confidence_rows[k + 1] = get_wrapped_row(gradients.confidence, y + k, wrap_modes.v);
        }
        const float* dx_row = gradients.dx.row(y);
        for_each_column(width, 2, wrap_modes.u, [&](int x, auto wrap_x) {
            const GridEdge right = integrate_edge([&](int k) { return dx_row[wrap_x(x + k)]; },
                                                  [&](int k) { return confidence_rows[1][wrap_x(x + k)]; });
            const GridEdge down = integrate_edge([&](int k) { return dy_rows[k + 1][x]; },
                                                 [&](int k) { return confidence_rows[k + 1][x]; });
            problem.target_gradients.right(x, y) = right.height_delta;
            problem.target_gradients.down(x, y) = down.height_delta;
            problem.weights.right(x, y) = right.weight;
            problem.weights.down(x, y) = down.weight;
        });
    });
    remove_border_edges(problem.weights, wrap_modes);
    return problem;
}

/// Computes the squared curl of the cell to the lower right of each texel; 0 if one of its edges has weight 0.
void compute_squared_curl(const PoissonProblem& problem, Array2D<float>& curl) {
    for_each_row(curl, [&](int y, float* /*scratch*/) {
        const int below = wrap_index(y + 1, curl.height, WrapMode::wrap);
        const EdgeField& target = problem.target_gradients;
        const EdgeField& weight = problem.weights;
        float* out = curl.row(y);
        for_each_column(curl.width, 1, WrapMode::wrap, [&](int x, auto wrap_x) {
            const float circulation =
                target.right(x, y) + target.down(wrap_x(x + 1), y) - target.right(x, below) - target.down(x, y);
            const float weight_product =
                weight.right(x, y) * weight.down(wrap_x(x + 1), y) * weight.right(x, below) * weight.down(x, y);
            out[x] = circulation * circulation * static_cast<float>(weight_product > 0);
        });
    });
}

void apply_box_filter_3x3(const Array2D<float>& in, Array2D<float>& out) {
    for_each_row(out, [&](int y, float* sums) {
        const float* above = get_wrapped_row(in, y - 1, WrapMode::wrap);
        const float* center = in.row(y);
        const float* below = get_wrapped_row(in, y + 1, WrapMode::wrap);
        for (int x = 0; x < in.width; ++x) sums[x] = (above[x] + center[x] + below[x]) * (1.0F / 9);
        float* row = out.row(y);
        for_each_column(in.width, 1, WrapMode::wrap,
                        [&](int x, auto wrap_x) { row[x] = sums[wrap_x(x - 1)] + sums[x] + sums[wrap_x(x + 1)]; });
    });
}

/// Returns the median over non-empty texels, to within 1%. Unlike a subsample, a full histogram is invariant to cyclic
/// shifts of a tiling map.
float compute_median(const Array2D<float>& values, const Array2D<float>& confidence) {
    constexpr int dropped_bits = 17;  // non-negative floats sort like their bit patterns
    std::vector<std::uint32_t> counts(1 << (31 - dropped_bits));
    for (std::size_t i = 0; i < values.texels.size(); ++i) {
        counts[std::bit_cast<std::uint32_t>(values.texels[i]) >> dropped_bits] += confidence.texels[i] > 0;
    }
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    const auto bin = static_cast<std::uint32_t>(std::ranges::lower_bound(counts, counts.back() / 2) - counts.begin());
    return std::bit_cast<float>(bin << dropped_bits);
}

void apply_curl_weights(PoissonProblem& problem, GradientField workspace) {
    Array2D<float>& curl = workspace.dy;
    compute_squared_curl(problem, workspace.dx);
    apply_box_filter_3x3(workspace.dx, curl);
    const float scale =
        0.5F / (half_weight_curl_ratio * (compute_median(curl, workspace.confidence) + quantization_curl));
    for_each_row(curl, [&](int y, float* /*scratch*/) {
        const float* above = get_wrapped_row(curl, y - 1, WrapMode::wrap);
        const float* center = curl.row(y);
        for_each_column(curl.width, 1, WrapMode::wrap, [&](int x, auto wrap_x) {
            const float right = problem.target_gradients.right(x, y);
            const float down = problem.target_gradients.down(x, y);
            const float penalty_scale = 2 * gradient_penalty_fraction / (right * right + down * down + 0.01F);
            const auto apply_penalty = [&](float& weight, float height_delta, float adjacent_curl) {
                const float penalty = 1 - gradient_penalty_fraction + penalty_scale * height_delta * height_delta;
                weight = weight / (1 + scale * penalty * adjacent_curl) + min_weight * static_cast<float>(weight > 0);
            };
            apply_penalty(problem.weights.right(x, y), right, center[x] + above[x]);
            apply_penalty(problem.weights.down(x, y), down, center[x] + center[wrap_x(x - 1)]);
        });
    });
}

HeightField make_flat_height_field(int width, int height) {
    return {HeightMap(width, height, 65535), 0};
}

}  // namespace

HeightField integrate_normal_map(const NormalMap& normals, const HeightOptions& options, const Progress& progress) {
    progress.update(stage, 0);
    if (is_flat(normals)) return make_flat_height_field(normals.width, normals.height);
    GradientField gradients = compute_gradients(normals, options.normal_convention);
    Array2D<std::uint8_t> empty_mask;
    if (gradients.has_empty_texels) {
        erode_island_borders(gradients.confidence, options.edge);
        empty_mask = {normals.width, normals.height};
        std::ranges::transform(gradients.confidence.texels, empty_mask.texels.begin(),
                               [](float confidence) { return confidence == 0; });
    }
    progress.throw_if_cancelled();
    PoissonProblem problem = make_poisson_problem(gradients, options.edge);
    progress.throw_if_cancelled();
    apply_curl_weights(problem, std::move(gradients));
    Array2D<float> heights = solve_poisson(std::move(problem), stage, progress);
    if (!empty_mask.texels.empty()) center_and_dilate_islands(heights, std::move(empty_mask), options.edge);
    const auto [min_height, max_height] = compute_min_max(heights);  // in texels
    if (max_height - min_height < 1e-4F) return make_flat_height_field(normals.width, normals.height);
    return {quantize_heights(heights, {min_height, max_height}),
            (max_height - min_height) / std::max(normals.width, normals.height)};
}

}  // namespace relief

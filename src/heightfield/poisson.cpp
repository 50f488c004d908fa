// Conjugate gradients, preconditioned by aggregation multigrid on 2 × 2 blocks. Each coarse level is solved by two such
// iterations: the K-cycle of Notay and Vassilevski, "Recursive Krylov-based multigrid cycles" (2008). Unlike an FFT
// solver, this handles weights, holes and arbitrary dimensions at the same cost.
#include "heightfield/poisson.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "heightfield/rows.hpp"

namespace relief {
namespace {

/// Optimal Jacobi damping factor for smoothing with a five-point stencil.
constexpr float damping = 0.8F;
/// Piecewise-constant aggregation doubles the energy of a linear ramp. Scaling coarse weights by 0.5 would correct that
/// for ramps, but overshoot by a factor of 2 at discontinuities.
constexpr float coarse_weight_scale = 0.6F;
constexpr int max_iterations = 100;

/// The system A × solution = residual on one grid. Owns the coarser grids.
class MultigridLevel {
public:
    MultigridLevel(EdgeField weights, float screening_weight, Array2D<float> residual)
        : width_(residual.width),
          height_(residual.height),
          weights_(std::move(weights)),
          screening_weight_(screening_weight),
          residual_(std::move(residual)),
          products_(height_) {
        allocate_arrays({&solution_, &direction_, &smoothed_, &preconditioned_}, width_, height_);
        // Where the screening term dominates the edge weights, errors are local and need no coarser grid.
        if ((width_ > 1 || height_ > 1) && screening_weight_ < 0.5F) coarse_ = make_coarse_level();
    }

    /// Performs one conjugate gradient iteration, and returns the decrease in energy.
    double iterate(bool is_first) {
        presmooth(is_first);
        apply_preconditioner();
        const DotProducts sums = compute_dot_products();
        const double beta = is_first || curvature_ <= 0 ? 0 : -sums.direction_dot_az / curvature_;
        curvature_ = sums.z_dot_az + beta * sums.direction_dot_az;
        step_length_ = curvature_ > 1e-30 ? sums.z_dot_r / curvature_ : 0;
        for_each_row_simd(solution_,
                          [&, alpha = step_length_, beta_float = static_cast<float>(beta)](int y, float* /*scratch*/) {
                              float* direction = direction_.row(y);
                              float* solution = solution_.row(y);
                              const float* preconditioned = preconditioned_.row(y);
                              if (is_first) std::fill_n(solution, width_, 0);
                              for (int x = 0; x < width_; ++x) {
                                  direction[x] = preconditioned[x] + beta_float * direction[x];
                                  solution[x] += alpha * direction[x];
                              }
                          });
        return step_length_ * sums.z_dot_r;
    }

    Array2D<float> take_solution() { return std::move(solution_); }

private:
    struct DotProducts {
        double z_dot_r = 0;           ///< z · r, with z = preconditioned_ and r = residual_
        double z_dot_az = 0;          ///< z · A z
        double direction_dot_az = 0;  ///< direction · A z
    };

    [[nodiscard]] std::unique_ptr<MultigridLevel> make_coarse_level() const {
        Array2D<float> residual((width_ + 1) / 2, (height_ + 1) / 2);
        EdgeField sums(residual.width, residual.height);
        for_each_row_simd(residual, [&](int row, float* /*scratch*/) {
            const int top = 2 * row;
            const int bottom = std::min(top + 1, height_ - 1);
            add_pairs(weights_.down.row(bottom), coarse_weight_scale, sums.down.row(row));
            for (int y = top; y <= bottom; ++y) {
                for (int x = 0; x < residual.width; ++x) {
                    sums.right(x, row) += coarse_weight_scale * weights_.right(std::min(2 * x + 1, width_ - 1), y);
                }
            }
        });
        remove_border_edges(sums, WrapMode::wrap);
        return std::make_unique<MultigridLevel>(std::move(sums), 4 * screening_weight_, std::move(residual));
    }

    void add_pairs(const float* fine, float factor, float* coarse) const {
        for (int x = 0; x < width_ / 2; ++x) coarse[x] += factor * (fine[2 * x] + fine[2 * x + 1]);
        if (width_ % 2 != 0) coarse[width_ / 2] += factor * fine[width_ - 1];
    }

    /// Calls `body(x, (A field)[x], damping / A's diagonal)` along row `y`. Inlining removes unused arguments.
    template <typename Body>
    void apply_stencil(const Array2D<float>& field, int y, const Body& body) const {
        const float* right = weights_.right.row(y);
        const float* down = weights_.down.row(y);
        const float* up = get_wrapped_row(weights_.down, y - 1, WrapMode::wrap);
        const float* center = field.row(y);
        const float* above = get_wrapped_row(field, y - 1, WrapMode::wrap);
        const float* below = get_wrapped_row(field, y + 1, WrapMode::wrap);
        const float screening_weight = screening_weight_;
        for_each_column(width_, 1, WrapMode::wrap, [&](int x, auto wrap_x) {
            const float left = right[wrap_x(x - 1)];
            const float product = left * (center[x] - center[wrap_x(x - 1)]) +
                                  right[x] * (center[x] - center[wrap_x(x + 1)]) + up[x] * (center[x] - above[x]) +
                                  down[x] * (center[x] - below[x]) + screening_weight * center[x];
            body(x, product, damping / (left + right[x] + up[x] + down[x] + screening_weight));
        });
    }

    /// Applies the pending residual update, then one Jacobi pre-smoothing sweep from 0.
    void presmooth(bool is_first) {
        for_each_row_simd(smoothed_, [&, alpha = step_length_](int y, float* /*scratch*/) {
            float* smoothed = smoothed_.row(y);
            float* residual = residual_.row(y);
            if (is_first)
                return apply_stencil(
                    residual_, y, [&](int x, float, float jacobi_scale) { smoothed[x] = jacobi_scale * residual[x]; });
            apply_stencil(direction_, y, [&](int x, float product, float jacobi_scale) {
                residual[x] -= alpha * product;
                smoothed[x] = jacobi_scale * residual[x];
            });
        });
    }

    /// Sets preconditioned_ ≈ A⁻¹ residual_ by coarse-grid correction of smoothed_, then post-smoothing.
    void apply_preconditioner() {
        if (coarse_) apply_coarse_correction();
        for_each_row_simd(preconditioned_, [&](int y, float* /*scratch*/) {
            float* preconditioned = preconditioned_.row(y);
            const float* smoothed = smoothed_.row(y);
            const float* residual = residual_.row(y);
            apply_stencil(smoothed_, y, [&](int x, float product, float jacobi_scale) {
                preconditioned[x] = smoothed[x] + jacobi_scale * (residual[x] - product);
            });
        });
    }

    void apply_coarse_correction() {
        for_each_row_simd(smoothed_, [&](int top, float* fine_residual) {
            if (top % 2 != 0) return;
            float* sums = coarse_->residual_.row(top / 2);
            std::fill_n(sums, coarse_->width_, 0);
            for (int y = top; y < std::min(top + 2, height_); ++y) {
                const float* residual = residual_.row(y);
                apply_stencil(smoothed_, y,
                              [&](int x, float product, float) { fine_residual[x] = residual[x] - product; });
                add_pairs(fine_residual, 1, sums);
            }
        });
        coarse_->iterate(true);
        coarse_->iterate(false);
        for_each_row_simd(smoothed_, [&](int y, float* /*scratch*/) {
            float* smoothed = smoothed_.row(y);
            const float* correction = coarse_->solution_.row(y / 2);
            for (int x = 0; x < width_ / 2; ++x) {
                const float value = correction[x];
                smoothed[2 * x] += value;
                smoothed[2 * x + 1] += value;
            }
            if (width_ % 2 != 0) smoothed[width_ - 1] += correction[width_ / 2];
        });
    }

    DotProducts compute_dot_products() {
        for_each_row_simd(preconditioned_, [&](int y, float* row_product) {
            apply_stencil(preconditioned_, y, [&](int x, float product, float) { row_product[x] = product; });
            products_[y] = {dot(preconditioned_.row(y), residual_.row(y), width_),
                            dot(preconditioned_.row(y), row_product, width_),
                            dot(direction_.row(y), row_product, width_)};
        });
        DotProducts sums;
        for (const DotProducts& row : products_) {
            sums = {sums.z_dot_r + row.z_dot_r, sums.z_dot_az + row.z_dot_az,
                    sums.direction_dot_az + row.direction_dot_az};
        }
        return sums;
    }

    int width_;
    int height_;
    EdgeField weights_;
    float screening_weight_;
    Array2D<float> residual_;  ///< one iteration behind solution_, because the last update is never needed
    Array2D<float> solution_;
    Array2D<float> direction_;
    Array2D<float> smoothed_;
    Array2D<float> preconditioned_;
    std::vector<DotProducts> products_;  ///< per row, for a deterministic summation order
    double curvature_ = 0;               ///< direction · A direction
    float step_length_ = 0;              ///< of the last iteration
    std::unique_ptr<MultigridLevel> coarse_;
};

/// Returns the right-hand side: the negative divergence of the weighted target gradients.
// NOLINTNEXTLINE(performance-unnecessary-value-param): taking the gradients by value frees them on return
Array2D<float> compute_right_hand_side(const EdgeField target_gradients, const EdgeField& weights) {
    Array2D<float> result(target_gradients.right.width, target_gradients.right.height);
    for_each_row_simd(result, [&](int y, float* /*scratch*/) {
        const int above = wrap_index(y - 1, result.height, WrapMode::wrap);
        const auto get_flux = [&](auto edges, int x, int row) {
            return (weights.*edges)(x, row) * (target_gradients.*edges)(x, row);
        };
        float* out = result.row(y);
        for_each_column(result.width, 1, WrapMode::wrap, [&](int x, auto wrap_x) {
            out[x] = get_flux(&EdgeField::right, wrap_x(x - 1), y) - get_flux(&EdgeField::right, x, y) +
                     (get_flux(&EdgeField::down, x, above) - get_flux(&EdgeField::down, x, y));
        });
    });
    return result;
}

}  // namespace

EdgeField::EdgeField(int width, int height) {
    allocate_arrays({&right, &down}, width, height);
}

void remove_border_edges(EdgeField& weights, WrapModes wrap_modes) {
    const int width = weights.right.width;
    const int height = weights.right.height;
    if (wrap_modes.u != WrapMode::wrap || width == 1) {
        for (int y = 0; y < height; ++y) weights.right(width - 1, y) = 0;
    }
    if (wrap_modes.v != WrapMode::wrap || height == 1) std::fill_n(weights.down.row(height - 1), width, 0);
}

Array2D<float> solve_poisson(PoissonProblem problem, std::string_view stage, const Progress& progress) {
    Array2D<float> residual = compute_right_hand_side(std::move(problem.target_gradients), problem.weights);
    // Without screening the system is singular, and rounding errors would grow the constant offset without bound. This
    // minimum attenuates the lowest frequency by 0.02%.
    const float larger_dimension = std::max(residual.width, residual.height);
    MultigridLevel level(std::move(problem.weights),
                         std::max(problem.screening_weight, 0.002F / (larger_dimension * larger_dimension)),
                         std::move(residual));
    const double tolerance = problem.tolerance;
    double energy = 0;
    float fraction = 0;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
        progress.update(stage, fraction);
        const double energy_decrease = level.iterate(iteration == 0);
        energy += energy_decrease;
        if (energy_decrease <= tolerance * energy) break;
        fraction = std::max<float>(fraction, std::log(energy_decrease / energy) / std::log(tolerance));
    }
    return level.take_solution();
}

}  // namespace relief

#include "heightfield/trace/exact.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace relief {
namespace {

/// DDA state along one axis.
struct DdaAxis {
    double start;      // in texels, from the first texel center
    double direction;  // in texels per unit of t
    int cell;

    DdaAxis(double origin, double direction_uv, int size)
        : start(origin * size - 0.5), direction(direction_uv * size), cell(static_cast<int>(std::floor(start))) {}

    [[nodiscard]] double get_cell_fraction(double t) const { return start + direction * t - cell; }
    [[nodiscard]] double get_exit_t() const {
        if (direction == 0) return std::numeric_limits<double>::infinity();
        return (cell + (direction > 0 ? 1 : 0) - start) / direction;
    }
    void advance() { cell += direction > 0 ? 1 : -1; }
};

/// Returns the first root in [begin, end] of the quadratic `function`, using only evaluations of it.
template <typename Quadratic>
std::optional<double> find_first_root(const Quadratic& function, double begin, double end) {
    const double first = function(begin);
    if (first <= 0) return begin;
    const double last = function(end);
    if (last > 0) {
        const double curvature = 2 * (first + last) - 4 * function((begin + end) / 2);
        if (curvature <= 0) return std::nullopt;
        const double vertex_fraction = 0.5 - (last - first) / (2 * curvature);
        if (vertex_fraction <= 0 || vertex_fraction >= 1) return std::nullopt;
        end = std::lerp(begin, end, vertex_fraction);
        if (function(end) > 0) return std::nullopt;
    }
    while (end - begin > 1e-12) {
        const double midpoint = (begin + end) / 2;
        (function(midpoint) > 0 ? begin : end) = midpoint;
    }
    return end;
}

}  // namespace

double exact_hit(const HeightMap& heights, WrapModes wrap_modes, glm::dvec2 origin, glm::dvec2 direction_uv) {
    DdaAxis x(origin.x, direction_uv.x, heights.width);
    DdaAxis y(origin.y, direction_uv.y, heights.height);
    for (double t = 0; t < 1;) {
        const double end = std::min({x.get_exit_t(), y.get_exit_t(), 1.0});
        const int left = wrap_index(x.cell, heights.width, wrap_modes.u);
        const int right = wrap_index(x.cell + 1, heights.width, wrap_modes.u);
        const std::uint16_t* top = heights.row(wrap_index(y.cell, heights.height, wrap_modes.v));
        const std::uint16_t* bottom = heights.row(wrap_index(y.cell + 1, heights.height, wrap_modes.v));
        const auto get_height_above_surface = [&](double sample_t) {
            const double upper = top[left] + (top[right] - top[left]) * x.get_cell_fraction(sample_t);
            const double lower = bottom[left] + (bottom[right] - bottom[left]) * x.get_cell_fraction(sample_t);
            return 1 - sample_t - (upper + (lower - upper) * y.get_cell_fraction(sample_t)) / 65535;
        };
        // A bilinear patch is bounded by its highest corner.
        if (std::max({top[left], top[right], bottom[left], bottom[right]}) >= (1 - end) * 65535) {
            if (const auto root = find_first_root(get_height_above_surface, t, end)) return *root;
        }
        (x.get_exit_t() < y.get_exit_t() ? x : y).advance();
        t = end;
    }
    return 1;
}

}  // namespace relief

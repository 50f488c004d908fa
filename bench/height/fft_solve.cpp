#include "height/fft_solve.hpp"

#include <cmath>
#include <memory>
#include <numbers>

#include <kiss_fftr.h>

#include "heightfield/gradients.hpp"
#include "heightfield/rows.hpp"

namespace relief::bench {
namespace {

template <typename State>
auto take_ownership(State* state) {
    return std::unique_ptr<State, void (*)(void*)>(state, std::free);
}

std::vector<float> compute_laplacian_eigenvalues(int size) {
    std::vector<float> values(size);
    for (int i = 0; i < size; ++i) values[i] = 2 - 2 * std::cos(2 * std::numbers::pi * i / size);
    return values;
}

/// Applies the FFT to each column, divides by the Laplacian's eigenvalues and inverts. Batches of 8 fill cache lines.
void solve_columns(Array2D<kiss_fft_cpx>& spectrum, int width) {
    constexpr int batch_size = 8;
    const int height = spectrum.height;
    const std::vector<float> eigenvalues_x = compute_laplacian_eigenvalues(width);
    const std::vector<float> eigenvalues_y = compute_laplacian_eigenvalues(height);
    parallel_ranges((spectrum.width + batch_size - 1) / batch_size, [&](int begin, int end) {
        const auto forward = take_ownership(kiss_fft_alloc(height, 0, nullptr, nullptr));
        const auto inverse = take_ownership(kiss_fft_alloc(height, 1, nullptr, nullptr));
        Array2D<kiss_fft_cpx> columns(height, batch_size);
        std::vector<kiss_fft_cpx> coefficients(height);
        for (int first = begin * batch_size; first < end * batch_size; first += batch_size) {
            const int count = std::min(batch_size, spectrum.width - first);
            for (int y = 0; y < height; ++y) {
                for (int i = 0; i < count; ++i) columns(y, i) = spectrum(first + i, y);
            }
            for (int i = 0; i < count; ++i) {
                kiss_fft(forward.get(), columns.row(i), coefficients.data());
                for (int y = 0; y < height; ++y) {
                    const float gain = first + i + y == 0 ? 0 : 1 / (eigenvalues_x[first + i] + eigenvalues_y[y]);
                    coefficients[y] = {coefficients[y].r * gain, coefficients[y].i * gain};
                }
                kiss_fft(inverse.get(), coefficients.data(), columns.row(i));
            }
            for (int y = 0; y < height; ++y) {
                for (int i = 0; i < count; ++i) spectrum(first + i, y) = columns(y, i);
            }
        }
    });
}

}  // namespace

HeightMap solve_poisson_fft(const NormalMap& normals, NormalMapConvention convention) {
    const int width = normals.width;
    Array2D<kiss_fft_cpx> spectrum(width / 2 + 1, normals.height);
    parallel_ranges(normals.height, [&](int begin, int end) {
        const auto forward = take_ownership(kiss_fftr_alloc(width, 0, nullptr, nullptr));
        std::vector<float> divergence(width);
        for (int y = begin; y < end; ++y) {
            const Normal* above = get_wrapped_row(normals, y - 1, WrapMode::wrap);
            const Normal* row = normals.row(y);
            const Normal* below = get_wrapped_row(normals, y + 1, WrapMode::wrap);
            for_each_column(width, 1, WrapMode::wrap, [&](int x, auto wrap_x) {
                divergence[x] = compute_gradient(row[wrap_x(x - 1)], convention).dx -
                                compute_gradient(row[wrap_x(x + 1)], convention).dx +
                                compute_gradient(above[x], convention).dy - compute_gradient(below[x], convention).dy;
            });
            kiss_fftr(forward.get(), divergence.data(), spectrum.row(y));
        }
    });
    solve_columns(spectrum, width);
    Array2D<float> heights(width, normals.height);
    parallel_ranges(normals.height, [&](int begin, int end) {
        const auto inverse = take_ownership(kiss_fftr_alloc(width, 1, nullptr, nullptr));
        for (int y = begin; y < end; ++y) kiss_fftri(inverse.get(), spectrum.row(y), heights.row(y));
    });
    return quantize_heights(heights, compute_min_max(heights));
}

}  // namespace relief::bench

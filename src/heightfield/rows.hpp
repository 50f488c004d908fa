// Loops over 2D arrays, structured for auto-vectorization.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "base/parallel.hpp"
#include "relief/array2d.hpp"

namespace relief {

/// Calls `body(y, scratch)` for each row, in parallel if `array` is large enough. `scratch` holds one row of floats.
template <typename T, typename Body>
void for_each_row(const Array2D<T>& array, const Body& body) {
    const auto run_rows = [&](int begin, int end) {
        std::vector<float> scratch(array.width);
        for (int y = begin; y < end; ++y) body(y, scratch.data());
    };
    if (array.texels.size() < 50'000) return run_rows(0, array.height);
    parallel_ranges(array.height, run_rows);
}

#if defined(__x86_64__)
template <typename Body>
[[gnu::target("avx2"), gnu::flatten]] void call_with_avx2(const Body& body, int y, float* scratch) {
    body(y, scratch);
}
#endif

/// for_each_row() with an AVX2 variant selected at run time, for hot loops. Results are bit-identical.
template <typename T, typename Body>
void for_each_row_simd(const Array2D<T>& array, const Body& body) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2")) {
        return for_each_row(array, [&](int y, float* scratch) { call_with_avx2(body, y, scratch); });
    }
#endif
    for_each_row(array, body);
}

/// Allocates each array at `width` × `height`, in parallel, because the page faults cost as much as a full pass.
inline void allocate_arrays(const std::vector<Array2D<float>*>& arrays, int width, int height) {
    parallel_each(static_cast<int>(arrays.size()), [&](int i) { *arrays[i] = Array2D<float>(width, height); });
}

/// Calls `body(x, wrap_x)` for each column. `wrap_x(x + k)` applies `wrap_mode` for |k| <= `radius`, and is the
/// identity in the interior. Iterations must not depend on each other.
template <typename Body>
void for_each_column(int width, int radius, WrapMode wrap_mode, const Body& body) {
    const auto wrap_at_border = [=](int x) { return wrap_index(x, width, wrap_mode); };
    for (int x = 0; x < std::min(radius, width); ++x) body(x, wrap_at_border);
#pragma GCC ivdep
    for (int x = radius; x < width - radius; ++x) body(x, [](int index) { return index; });
    for (int x = std::max(radius, width - radius); x < width; ++x) body(x, wrap_at_border);
}

template <typename T>
const T* get_wrapped_row(const Array2D<T>& array, int y, WrapMode wrap_mode) {
    return array.row(wrap_index(y, array.height, wrap_mode));
}

inline float dot(const float* a, const float* b, int count) {
    // Independent accumulators allow vectorization without reassociating additions.
    constexpr int lanes = 16;
    std::array<float, lanes> sums{};
    int x = 0;
    for (; x + lanes <= count; x += lanes) {
#pragma GCC unroll 16
        for (int lane = 0; lane < lanes; ++lane) sums[lane] += a[x + lane] * b[x + lane];
    }
    return std::inner_product(a + x, a + count, b + x, std::reduce(sums.begin(), sums.end()));
}

/// Returns the minimum and maximum. `array` must not be empty.
template <typename T>
std::pair<T, T> compute_min_max(const Array2D<T>& array) {
    std::vector<T> column_min(array.row(0), array.row(0) + array.width);
    std::vector<T> column_max = column_min;
    for (int y = 1; y < array.height; ++y) {
        const T* row = array.row(y);
        for_each_column(array.width, 0, WrapMode::clamp, [&](int x, auto /*wrap_x*/) {
            const T value = row[x];
            column_min[x] = value < column_min[x] ? value : column_min[x];
            column_max[x] = value > column_max[x] ? value : column_max[x];
        });
    }
    return {std::ranges::min(column_min), std::ranges::max(column_max)};
}

/// Rounds to nearest and clamps to [0, 65535].
inline std::uint16_t round_to_uint16(float height) {
    return std::clamp(static_cast<int>(height + 0.5F), 0, 65535);  // NOLINT(bugprone-incorrect-roundings): vectorizes
}

/// Maps `range` linearly to [0, 65535].
inline HeightMap quantize_heights(const Array2D<float>& values, std::pair<float, float> range) {
    HeightMap heights(values.width, values.height);
    const float scale = 65535 / (range.second - range.first);
    for_each_row(values, [&](int y, float* /*scratch*/) {
        std::transform(values.row(y), values.row(y) + values.width, heights.row(y),
                       [=](float value) { return round_to_uint16((value - range.first) * scale); });
    });
    return heights;
}

/// Returns a stride that visits about `count` of `size` indices. It is odd, to avoid aliasing with periods of 2^n.
constexpr std::size_t get_sampling_stride(std::size_t size, std::size_t count) {
    return size / count | 1;
}

/// Calls `body(x, y)` for the 4-connected neighbors. Past a clamped border, the neighbor is the texel itself.
template <typename T, typename Body>
void for_each_neighbor(const Array2D<T>& array, int x, int y, WrapModes wrap_modes, const Body& body) {
    for (const int step : {-1, 1}) {
        body(wrap_index(x + step, array.width, wrap_modes.u), y);
        body(x, wrap_index(y + step, array.height, wrap_modes.v));
    }
}

}  // namespace relief

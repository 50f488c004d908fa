#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace relief {

/// Maximum width and height of an image or map, in texels.
inline constexpr int max_image_dimension = 16384;

/// One value per texel, row-major from the top left, unpadded.
template <typename T>
struct Array2D {
    int width = 0;
    int height = 0;
    std::vector<T> texels;

    Array2D() = default;
    Array2D(int column_count, int row_count, T initial_value = T{})
        : width(column_count),
          height(row_count),
          texels(static_cast<std::size_t>(column_count) * row_count, initial_value) {}

    [[nodiscard]] T* row(int y) { return texels.data() + static_cast<std::size_t>(y) * width; }
    [[nodiscard]] const T* row(int y) const { return texels.data() + static_cast<std::size_t>(y) * width; }
    [[nodiscard]] T& operator()(int x, int y) { return row(y)[x]; }
    [[nodiscard]] const T& operator()(int x, int y) const { return row(y)[x]; }
    bool operator==(const Array2D&) const = default;
};

/// 65535 is the polygon's plane and 0 is the full depth below it. An 8-bit height h converts to 257 h.
using HeightMap = Array2D<std::uint16_t>;

/// Texture address mode. Baking and resizing treat every mode except `wrap` as `clamp`.
enum class WrapMode {
    wrap,
    clamp,
    clip,    ///< for relief only: a ray that leaves the texture is discarded
    mirror,  ///< for samplers only
    border,  ///< for samplers only: the border color is transparent black
};

/// Address mode per axis. Trim sheets tile along one axis only.
struct WrapModes {
    WrapMode u = WrapMode::wrap;
    WrapMode v = WrapMode::wrap;

    WrapModes() = default;
    WrapModes(WrapMode mode) : u(mode), v(mode) {}
    WrapModes(WrapMode mode_u, WrapMode mode_v) : u(mode_u), v(mode_v) {}
    bool operator==(const WrapModes&) const = default;

    [[nodiscard]] bool contains(WrapMode mode) const { return u == mode || v == mode; }
    /// Returns the modes that baking uses.
    [[nodiscard]] WrapModes to_wrap_or_clamp() const {
        return {u == WrapMode::wrap ? u : WrapMode::clamp, v == WrapMode::wrap ? v : WrapMode::clamp};
    }
};

/// Maps any index `i` to [0, size) according to `wrap_mode`.
constexpr int wrap_index(int i, int size, WrapMode wrap_mode) {
    if (i >= 0 && i < size) return i;
    if (wrap_mode == WrapMode::wrap) return (i % size + size) % size;
    return i < 0 ? 0 : size - 1;
}

}  // namespace relief

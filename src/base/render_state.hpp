// Fixed-function and sampler state, which effect files specify and the shader compiler and the GPU layer consume.
#pragma once

#include <compare>
#include <optional>

#include "base/names.hpp"
#include "relief/image.hpp"

namespace relief {

enum class CullMode { back, front, none };
enum class FrontFace { counter_clockwise, clockwise };
enum class DepthTest { less_equal, less, equal, greater, greater_equal, not_equal, always, never };
enum class BlendMode {
    none,
    alpha,          ///< source × source alpha + destination × (1 − source alpha)
    premultiplied,  ///< source + destination × (1 − source alpha)
    add,
    multiply,
};
enum class TextureFilter {
    anisotropic,
    linear,   ///< trilinear
    nearest,  ///< samples mip level 0 only
};

template <>
inline constexpr auto enum_names<CullMode> = std::to_array<std::string_view>({"back", "front", "none"});
template <>
inline constexpr auto enum_names<FrontFace> = std::to_array<std::string_view>({"ccw", "cw"});
template <>
inline constexpr auto enum_names<DepthTest> = std::to_array<std::string_view>(
    {"less-equal", "less", "equal", "greater", "greater-equal", "not-equal", "always", "never"});
template <>
inline constexpr auto enum_names<BlendMode> =
    std::to_array<std::string_view>({"none", "alpha", "premultiplied", "add", "multiply"});
template <>
inline constexpr auto enum_names<TextureFilter> = std::to_array<std::string_view>({"anisotropic", "linear", "nearest"});

struct RenderState {
    CullMode cull = CullMode::back;
    FrontFace front_face = FrontFace::counter_clockwise;
    DepthTest depth_test = DepthTest::less_equal;  ///< less means closer to the camera
    bool depth_write = true;
    BlendMode blend = BlendMode::none;
    bool wireframe = false;
    auto operator<=>(const RenderState&) const = default;
};

/// Optional color space and sampler settings of a texture. Precedence: material, then effect, then shader.
struct SamplerOverrides {
    std::optional<ColorSpace> color_space;
    std::optional<TextureFilter> filter;
    std::optional<WrapMode> u;
    std::optional<WrapMode> v;

    /// Copies from `defaults` each member that is unset here.
    void apply_defaults(const SamplerOverrides& defaults) {
        if (!color_space) color_space = defaults.color_space;
        if (!filter) filter = defaults.filter;
        if (!u) u = defaults.u;
        if (!v) v = defaults.v;
    }
};

}  // namespace relief

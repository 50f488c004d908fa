// Conversion between normal maps and height maps, and analysis of both. docs/heights.md describes the algorithms.
// All functions are thread safe, use all cores, and accept dimensions in [1, max_image_dimension].
#pragma once

#include <cstdint>
#include <optional>

#include "relief/array2d.hpp"
#include "relief/progress.hpp"

namespace relief {

/// Direction of a normal map's +Y (green) axis in the image: up for OpenGL and glTF, down for DirectX.
enum class NormalMapConvention { opengl, directx };

/// A UNORM16-encoded normal: 0 maps to −1 and 65535 to 1. An 8-bit value v converts to 257 v.
struct Normal {
    std::uint16_t x = 32768;
    std::uint16_t y = 32768;
    std::uint16_t z = 65535;
    bool operator==(const Normal&) const = default;
};

/// Black texels mark the unused area between UV islands.
using NormalMap = Array2D<Normal>;

enum class NormalMapType {
    tangent_space,
    flat,          ///< every texel is within one quantization step of (0, 0, 1)
    object_space,  ///< object-space normals, which cannot be integrated to heights
    not_normals,   ///< texels are not unit vectors, as in a color or grayscale image
};

/// Properties of a normal map, detected from its texels.
struct NormalMapAnalysis {
    NormalMapType type = NormalMapType::tangent_space;
    NormalMapConvention normal_convention = NormalMapConvention::opengl;
    /// From 0 (ambiguous) to 1 (the other convention is impossible).
    float convention_confidence = 0;
    WrapModes edge;
    bool has_islands = false;

    /// If false, callers should fall back to the file name or the batch's majority convention.
    [[nodiscard]] bool is_convention_confident() const { return convention_confidence >= 0.2F; }
};

/// Makes a few passes over the texels; cheaper than integrate_normal_map().
NormalMapAnalysis analyze_normal_map(const NormalMap& normals);

/// Throws an Error that names `file` if `analysis` found object-space normals or no normals.
void check_tangent_space(const NormalMapAnalysis& analysis, const std::filesystem::path& file);

struct HeightOptions {
    NormalMapConvention normal_convention = NormalMapConvention::opengl;
    WrapModes edge;
};

struct HeightField {
    HeightMap heights;  ///< normalized to [0, 65535]; all 65535 for a flat normal map
    float depth = 0;    ///< maximum minus minimum height, as a fraction of the larger dimension
};

/// Returns the height field whose gradient is the weighted least-squares fit to `normals`. UV islands are integrated
/// independently.
HeightField integrate_normal_map(const NormalMap& normals, const HeightOptions& options, const Progress& progress = {});

/// Regression of a normal map's gradients against those of a height map or a candidate alpha channel.
struct HeightFit {
    bool is_consistent = false;  ///< `inverted` and `depth` are reliable, provided that the input is a height map
    bool inverted = false;       ///< larger values are lower (a depth map)
    float depth = 0;             ///< scale of the range [0, 65535], as a fraction of the larger dimension; non-negative
    float correlation = 0;       ///< between the two maps' gradients, in [0, 1]

    /// Stricter test for a channel of unknown meaning: gloss and opacity also correlate weakly with height.
    [[nodiscard]] bool is_height_correlated() const { return correlation > 0.7F; }
};

/// `heights` and `normals` may differ in size.
HeightFit fit_heights(const HeightMap& heights, const NormalMap& normals, NormalMapConvention normal_convention);

/// Detects, per axis, whether `heights` tiles seamlessly.
WrapModes detect_wrap_modes(const HeightMap& heights);

/// Rescales `heights` to [0, 65535] and returns the fraction of that range that the input spanned. A constant map is
/// left unchanged, and the result is 0.
float normalize_heights(HeightMap& heights);

/// Replaces each height h with 65535 − h.
void invert_heights(HeightMap& heights);

/// Removes quantization banding from `heights` using the gradients of `normals`, which may differ in size. No height
/// changes by more than half a quantization step. `heights` must not be inverted, but may have been normalized.
void add_fine_detail(HeightMap& heights, const NormalMap& normals, const HeightOptions& options,
                     const Progress& progress = {});

/// The result uses the OpenGL convention. `depth` is a fraction of the larger dimension.
NormalMap normals_from_height(const HeightMap& heights, float depth, WrapModes wrap_modes);

/// Computes cosine-weighted ambient occlusion; 255 is unoccluded. `depth` is a fraction of the larger dimension.
Array2D<std::uint8_t> occlusion_from_height(const HeightMap& heights, float depth, WrapModes wrap_modes,
                                            const Progress& progress = {});

}  // namespace relief

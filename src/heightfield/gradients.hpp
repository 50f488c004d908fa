// Decoding of normal map texels to height gradients.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "relief/height.hpp"

namespace relief {

/// One 8-bit quantization step, in 16-bit units.
inline constexpr int step_8bit = 257;

/// Decodes to [−1, 1]. Zero lies between two 8- or 16-bit values; both decode to 0, or flat areas would be tilted.
inline float decode_component(std::uint16_t value) {
    const int centered = 2 * value - 65535;
    const int magnitude = std::abs(centered);
    return static_cast<float>(centered * static_cast<int>((magnitude != 1) & (magnitude != step_8bit))) *
           (1.0F / 65535);
}

inline float get_length_squared(Normal normal) {
    const float x = decode_component(normal.x);
    const float y = decode_component(normal.y);
    const float z = decode_component(normal.z);
    return x * x + y * y + z * z;
}

/// Detects the black, white or mid-gray background between UV islands. None of these is close to a unit vector.
inline bool is_empty(Normal normal) {
    const float length_squared = get_length_squared(normal);
    const int spread = std::max(std::abs(normal.x - normal.y), std::abs(normal.x - normal.z));
    return ((length_squared > 2.25F) & (spread < 32 * step_8bit)) | (length_squared < 0.01F);
}

/// Height change per texel in +x (right) and +y (down), in texels.
struct Gradient {
    float dx = 0;
    float dy = 0;
};

inline Gradient compute_gradient(Normal normal, NormalMapConvention convention) {
    // Above a slope of about 33, an 8-bit z is dominated by quantization error.
    constexpr int min_z = 0.515 * 65535;
    const float inverse_z = 65535.0F / static_cast<float>(2 * std::max<int>(normal.z, min_z) - 65535);
    return {-decode_component(normal.x) * inverse_z,
            decode_component(normal.y) * (convention == NormalMapConvention::opengl ? inverse_z : -inverse_z)};
}

/// The Gradient of each texel; 0 at empty texels.
struct GradientField {
    Array2D<float> dx;
    Array2D<float> dy;
    Array2D<float>
        confidence;  ///< in [0, 1]; 0 if empty, and low where filtering across a discontinuity shortened the normal
    bool has_empty_texels = false;
};

GradientField compute_gradients(const NormalMap& normals, NormalMapConvention convention);

/// The inverse of decode_component().
inline std::uint16_t encode_component(float value) {
    return static_cast<std::uint16_t>(32768 + 32767.5F * value);
}

}  // namespace relief

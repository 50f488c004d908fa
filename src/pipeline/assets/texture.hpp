#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace relief {

enum class TexelFormat { r8, r16, rg16, rgba8, rgba8_srgb, rgba16, rgba16_float };  ///< integer formats are UNORM

/// Texel data that is ready to upload to a GPU.
struct Texture {
    std::string name;  ///< for messages and GPU debuggers
    TexelFormat format = TexelFormat::rgba8;
    int width = 0;
    int height = 0;
    int face_count = 1;  ///< 6 for a cube map: +X, −X, +Y, −Y, +Z, −Z
    /// The mip chain down to 1 × 1, with extents halved and rounded down. Each level stores its faces consecutively,
    /// with tightly packed rows.
    std::vector<std::string_view> levels;
    std::shared_ptr<const void> storage;  ///< owns the memory that `levels` references
};

}  // namespace relief

#pragma once

#include "base/names.hpp"
#include "relief/image.hpp"

namespace relief {

template <>
inline constexpr auto enum_names<Channel> = std::to_array<std::string_view>({"r", "g", "b", "a"});

/// The values of a map's `kind` key.
template <>
inline constexpr auto enum_names<ColorSpace> = std::to_array<std::string_view>({"data", "color"});

template <>
inline constexpr auto enum_names<ImageFormat> =
    std::to_array<std::string_view>({"png", "jpg", "tga", "bmp", "tif", "exr", "hdr", "dds", "ktx2"});

}  // namespace relief

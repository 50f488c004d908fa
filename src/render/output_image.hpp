#pragma once

#include "relief/image.hpp"
#include "render/frame.hpp"

namespace relief::render {

/// Converts a rendered image for the file format of `path`. EXR keeps the raw values, with color decoded to linear.
/// Other formats map `depth` from white (nearest) to dark gray, and `steps` to a heat map.
Image convert_for_output(Image image, DebugView show, const std::filesystem::path& path);

}  // namespace relief::render

// Third-party reference decoders, and image comparison helpers.
#pragma once

#include <filesystem>
#include <vector>

#include "relief/image.hpp"

namespace relief::test {

/// Decodes with stb_image, to float RGBA for HDR and otherwise to 16-bit RGBA.
Image read_with_stb(const std::filesystem::path& path);

/// Decodes with Pillow, to 8-bit RGBA.
std::vector<Image> read_with_pillow(const std::vector<std::filesystem::path>& paths);

/// Runs a Python `script` with Pillow's Image and `paths` in scope. A nonzero exit status fails the test.
void run_python(const std::string& script, const std::vector<std::filesystem::path>& paths);

/// Integer components are uniformly random over their full range, and floats over [-2, 2).
Image make_noise_image(int width, int height, int channels, ComponentType component_type);

/// Returns the maximum absolute component difference after conversion to RGBA, in 8-bit steps.
float compute_max_difference_8bit(const Image& first, const Image& second);

}  // namespace relief::test

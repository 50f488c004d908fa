// Headless rendering, on a GPU if available and otherwise in software. Requires a Vulkan 1.3 driver.
#pragma once

#include <filesystem>
#include <string>

#include "relief/image.hpp"
#include "relief/progress.hpp"

namespace relief {

/// Corresponds to the flags of `relief render`.
struct RenderOptions {
    int width = 1280;
    int height = 720;
    std::string show = "color";  ///< or "linear", "uv", "normal", "depth", "steps"
    int samples = 4;
    float time = 0;  ///< shader time, in seconds
};

/// Renders a scene, a material (baked or not), a mesh or a city. The result is RGB: 8-bit sRGB for "color", otherwise
/// float. Thread safe. The first call creates the Vulkan device, and later calls share it.
Image render_image(const std::filesystem::path& input, const RenderOptions& options = {},
                   const Progress& progress = {});

}  // namespace relief

// The built-in demo: a procedural stone material, baked from only a color map and a normal map, then rendered.
#pragma once

#include "relief/image.hpp"
#include "relief/progress.hpp"

namespace relief::render {

struct DemoFiles {
    std::filesystem::path scene;  ///< shows normal mapping on the left and relief mapping on the right
    std::vector<std::string> warnings;
};

/// Writes the two source maps into `directory`, bakes them and writes a scene. `force` is as in OutputOptions.
DemoFiles write_demo(const std::filesystem::path& directory, bool force = false, const Progress& progress = {});

/// The path of the baked material that write_demo() writes in `directory`.
std::filesystem::path get_demo_material_path(const std::filesystem::path& directory);

/// Draws a vertical line between the two halves of `image`.
void draw_demo_divider(Image& image);

}  // namespace relief::render

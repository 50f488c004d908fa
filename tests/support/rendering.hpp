// In-process rendering for tests, on the shared device with validation enabled.
#pragma once

#include <string_view>

#include "fixtures/paths.hpp"
#include "render/renderer.hpp"

namespace relief::test {

/// The process-wide renderer. It reuses the pipelines of recent render_file() scenes, which speeds up tests.
render::Renderer& get_shared_renderer();

/// The default for tests: linear float output with one sample at each pixel center.
inline constexpr render::FrameOptions small_linear_options{
    .width = 64, .height = 64, .show = render::DebugView::linear, .samples = 1};

/// Renders any input that `relief render` accepts. The image is 8-bit sRGB for DebugView::color, else float.
Image render_file(const std::filesystem::path& input, const render::FrameOptions& options = small_linear_options,
                  render::Frame* record = nullptr);

/// Writes `scene` as a scene file in `directory`, against which its relative paths resolve, and renders it.
Image render_scene_text(const TempDirectory& directory, std::string_view scene,
                        const render::FrameOptions& options = small_linear_options, render::Frame* record = nullptr);

glm::vec3 get_pixel(const Image& image, int x, int y);

/// The maximum absolute difference over all pixels and channels; infinity if any difference is NaN. Throws if the
/// images are empty or their dimensions differ.
float get_max_difference(const Image& a, const Image& b);

}  // namespace relief::test

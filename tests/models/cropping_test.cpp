
#include <format>

#include "support/rendering.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

TEST(Cropping, MatchesUncroppedImage) {
    const TempDirectory directory;
    // The box is centered, in a corner, outside the frustum, and crossing the camera plane.
    for (const char* position : {"0, 0, 0", "2.5, 1.6, 0", "-9, 0, 0", "0.6, 0, 4.7"}) {
        const std::string scene = std::format(
            "ambient = [1, 0.5, 0]\nbackground = [0, 0.2, 2]\n[camera]\nposition = [0, 0, 5]\nlook_at = [0, 0, 0]\n"
            "[[entity]]\nmesh = 'box'\nposition = [{}]",
            position);
        for (const auto& [debug_view, samples] :
             {std::pair(render::DebugView::color, 4), {render::DebugView::linear, 3}, {render::DebugView::depth, 1}}) {
            // Render targets are reused, so fill them with a different image before the cropped render.
            render::FrameOptions options{.width = 90, .height = 64, .show = debug_view, .samples = samples};
            const Image uncropped = render_scene_text(directory, scene, options);
            render_scene_text(directory,
                              "[camera]\nposition = [0, 0, 1]\nlook_at = [0, 0, 0]\n[[entity]]\nmesh = 'box'", options);
            options.allow_cropping = true;
            render::Frame frame;
            EXPECT_EQ(get_max_difference(render_scene_text(directory, scene, options, &frame), uncropped), 0)
                << position;
            EXPECT_EQ(frame.render_area && frame.render_area->extent.width < 30,
                      !std::string_view(position).ends_with("4.7"));
        }
    }
}

}  // namespace
}  // namespace relief::test

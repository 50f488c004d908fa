// The main loop. It blocks until an event arrives, and presents only frames that differ from the previous one.
#include "apps/viewer/viewer.hpp"

#include <utility>

#include <GLFW/glfw3.h>

#include "apps/viewer/main_window.hpp"
#include "apps/viewer/renderdoc.hpp"
#include "apps/viewer/swapchain.hpp"
#include "apps/viewer/ui_renderer.hpp"
#include "city/runtime/city_layer.hpp"

namespace relief::viewer {
namespace {

/// ImGui lays out a window from the previous frame's contents, so a change takes this many frames to converge.
constexpr int settling_frames = 3;

/// Concatenates the vertex buffers. Two frames are identical if these bytes and their textures are.
std::string serialize_vertices(const ImDrawData& draw_data) {
    std::string bytes;
    for (const ImDrawList* draw_list : std::span(draw_data.CmdLists, draw_data.CmdListsCount)) {
        bytes.append(reinterpret_cast<const char*>(draw_list->VtxBuffer.Data), draw_list->VtxBuffer.size_in_bytes());
    }
    return bytes;
}

class Viewer {
public:
    explicit Viewer(const ViewerOptions& options) : window_(options.window_size), main_window_(renderer_, options) {}

    ViewerSummary run() {
        while (!main_window_.is_finished()) {
            if (pending_frames_ == 0) wait_for_events();
            if (window_.poll()) pending_frames_ = settling_frames;
            if (window_.get_framebuffer_size().x == 0 || window_.get_framebuffer_size().y == 0) {
                window_.wait_until_shown();
                continue;
            }
            const int redraw_count = main_window_.get_redraw_count();
            run_frame();
            pending_frames_ =
                main_window_.get_redraw_count() != redraw_count ? settling_frames : std::max(pending_frames_ - 1, 0);
        }
        return main_window_.get_summary();
    }

private:
    void wait_for_events() {
        const auto next = main_window_.get_next_update_time();
        const std::chrono::duration<double> remaining =
            next.value_or(MainWindow::Clock::time_point()) - MainWindow::Clock::now();
        Window::wait(next ? std::optional(std::max(remaining.count(), 0.004)) : std::nullopt);
        pending_frames_ = settling_frames;
    }

    void run_frame() {
        if (const float scale = window_.get_content_scale();
            std::exchange(scale_, scale) != scale || has_pending_glyphs()) {
            apply_theme(scale);
            ui_renderer_.upload_fonts(commands_);
            pending_frames_ = settling_frames;
        }
        const Input input = window_.take_input();
        const bool is_capturing = input.key == GLFW_KEY_F12 && renderdoc_.is_attached();
        if (is_capturing) {
            renderdoc_.start_capture();
            main_window_.redraw_scene();
        }
        main_window_.update(input);
        present_if_changed(input.is_exposed);
        window_.set_title(main_window_.get_title());
        if (input.key != GLFW_KEY_F12) return;
        const std::string file = is_capturing ? renderdoc_.end_capture() : "";
        main_window_.show_status(!file.empty()  ? "Captured " + file
                                 : is_capturing ? "RenderDoc could not capture the frame"
                                                : "To capture a frame, start Relief from RenderDoc",
                                 file.empty());
    }

    void present_if_changed(bool is_exposed) {
        const ImDrawData& draw_data = *ImGui::GetDrawData();
        std::pair frame_key(serialize_vertices(draw_data), main_window_.get_redraw_count());
        if (!is_exposed && frame_key == presented_key_) return;
        ui_renderer_.draw(commands_, draw_data, swapchain_.get_target(to_glm(draw_data.DisplaySize)));
        presented_key_ = swapchain_.present(commands_) ? std::move(frame_key) : decltype(frame_key)();
    }

    Window window_;
    RenderDoc renderdoc_;
    gpu::Device device_{{Window::get_instance_extensions()}};
    Swapchain swapchain_{device_, window_.get_handle()};
    render::Renderer renderer_{device_, render::create_city_layer};
    gpu::CommandList commands_{device_};
    UiRenderer ui_renderer_{device_};
    MainWindow main_window_;
    float scale_ = 0;
    int pending_frames_ = settling_frames;
    std::pair<std::string, int> presented_key_;
};

}  // namespace

std::filesystem::path get_sample_directory() {
    return get_cache_directory() / "demo";
}

ViewerSummary run_viewer(const ViewerOptions& options) {
    if (!has_display()) throw WindowError("DISPLAY is not set");
    restore_interrupt_handlers();
    return Viewer(options).run();
}

}  // namespace relief::viewer

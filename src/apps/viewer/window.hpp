// The GLFW window and its event queue, which feeds Dear ImGui. All coordinates are in framebuffer pixels.
#pragma once

#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <glm/vec2.hpp>

struct GLFWwindow;

namespace relief::viewer {

/// Input since the previous frame that ImGui does not track.
struct Input {
    int key = 0;         ///< GLFW code of the pressed key; identifies a physical position
    char character = 0;  ///< that key's character in the user's layout
    std::optional<std::filesystem::path> dropped_path;
    bool is_close_requested = false;
    bool gained_focus = false;
    bool has_scrolled = false;
    bool is_exposed = false;  ///< the window's contents must be redrawn
};

/// Owns GLFW and the ImGui context, so at most one instance may exist.
class Window {
public:
    /// Throws WindowError.
    explicit Window(std::optional<glm::ivec2> size);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    [[nodiscard]] GLFWwindow* get_handle() const { return window_; }
    [[nodiscard]] static std::vector<std::string> get_instance_extensions();
    /// Returns 0 × 0 while the window is minimized.
    [[nodiscard]] glm::ivec2 get_framebuffer_size() const;
    /// Returns the DPI scale factor: 2 at 192 DPI.
    [[nodiscard]] float get_content_scale() const;
    void set_title(const std::string& title);

    /// Processes pending events. Returns whether there is input to handle.
    bool poll();
    /// Blocks until an event or wake(), or until `timeout_seconds` have passed.
    static void wait(std::optional<double> timeout_seconds);
    /// Blocks while the window is minimized. A close request restores it, because it may need to prompt for saving.
    void wait_until_shown();
    /// Thread safe.
    static void wake();

    /// Passes queued input to ImGui for its next frame. ImGui polls state and would miss a press and release between
    /// two frames, so each frame consumes at most one button or key event.
    Input take_input();

private:
    struct Event {
        enum class Kind { move, scroll, text, button, key };
        Kind kind;
        int code = 0;
        bool down = false;
        glm::vec2 amount{0};
    };

    void install_callbacks();
    void apply(const Event& event);

    std::shared_ptr<void> glfw_;
    GLFWwindow* window_ = nullptr;
    std::string title_;
    std::deque<Event> events_;
    Input input_;
    glm::vec2 mouse_{-1e6F};
    unsigned buttons_ = 0;
};

}  // namespace relief::viewer

// The top-level UI: lays out the window, and maps buttons and keys to operations on the document.
#pragma once

#include "apps/viewer/inspector_panel.hpp"
#include "apps/viewer/overlays.hpp"
#include "apps/viewer/settings_panel.hpp"
#include "apps/viewer/viewer.hpp"
#include "apps/viewer/viewport.hpp"
#include "apps/viewer/window.hpp"

namespace relief::viewer {

class MainWindow {
public:
    using Clock = std::chrono::steady_clock;

    MainWindow(render::Renderer& renderer, const ViewerOptions& options);

    /// Builds one ImGui frame, and renders the scene if it has changed.
    void update(const Input& input);
    void redraw_scene() { viewport_renderer_.invalidate(); }
    /// Shows `message` temporarily in the status bar, and logs it.
    void show_status(const std::string& message, bool is_error = false);

    /// Returns when update() must next run even without input, or nullopt if it need not.
    [[nodiscard]] std::optional<Clock::time_point> get_next_update_time() const;
    /// Increases whenever a texture shown in the UI is redrawn.
    [[nodiscard]] int get_redraw_count() const {
        return viewport_renderer_.get_frame_count() + inspector_.get_redraw_count();
    }
    [[nodiscard]] std::string get_title() const;
    [[nodiscard]] bool is_finished() const { return is_finished_; }
    [[nodiscard]] ViewerSummary get_summary() const {
        return {renderer_.get_device().get_info().name, viewport_renderer_.get_frame_count(), load_count_};
    }

private:
    void handle_input(const Input& input);
    void handle_key(int key);
    void build_ui();
    void show_toolbar(const Rect& rect);
    void show_status_bar(const Rect& rect);
    void show_overlays();
    void report_load(const LoadResult& result);

    /// Runs `action`, after prompting to save if the document is modified.
    void run_after_save_prompt(std::function<void()> action);
    void open(const std::filesystem::path& input, const InputGenerator& generator = {});
    void open_file_browser();
    bool save();
    void save_screenshot();
    void toggle_split();
    /// Runs `action`. If it throws, shows the error in the status bar and returns false.
    bool try_action(const std::function<void()>& action);
    [[nodiscard]] bool is_animating() const;

    render::Renderer& renderer_;
    const ViewerOptions& options_;
    Document document_;
    ViewportRenderer viewport_renderer_;
    UiState ui_state_;
    Viewport viewport_{document_, viewport_renderer_, ui_state_};
    SettingsPanel settings_{document_, ui_state_};
    InspectorPanel inspector_{renderer_, document_, viewport_renderer_, ui_state_};
    FileBrowser browser_;

    Rect viewport_rect_;
    std::filesystem::path next_input_;  ///< opened during the next layout, when the aspect ratio is known
    InputGenerator next_generator_;
    std::filesystem::path previous_input_;
    std::function<void()> pending_action_;
    bool shows_help_ = false;
    bool is_screenshot_requested_ = false;
    bool is_finished_ = false;
    bool was_animating_ = false;
    Clock::time_point motion_deadline_;

    std::string message_;
    bool message_is_error_ = false;
    Clock::time_point message_deadline_;
    std::string reported_error_;
    int load_count_ = 0;
};

}  // namespace relief::viewer

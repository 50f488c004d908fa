// Runs the viewer under Xvfb and a window manager, and drives it with real keyboard and mouse events.
#pragma once

#include <functional>
#include <future>
#include <memory>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "fixtures/paths.hpp"
#include "fixtures/process.hpp"
#include "fixtures/wait.hpp"
#include "relief/image.hpp"

namespace relief::test {

/// A child process that runs concurrently with the test and is terminated on destruction.
class BackgroundProcess {
public:
    BackgroundProcess(std::vector<std::string> command, RunOptions options);
    BackgroundProcess(const BackgroundProcess&) = delete;
    BackgroundProcess& operator=(const BackgroundProcess&) = delete;
    ~BackgroundProcess();

    [[nodiscard]] int get_pid() const { return pid_; }
    /// Returns the process's standard error so far.
    [[nodiscard]] std::string get_log() const;
    [[nodiscard]] bool has_exited() const;
    ProcessResult get_result() { return result_.get(); }

private:
    TempDirectory log_directory_;
    std::atomic<int> pid_ = 0;
    std::shared_future<ProcessResult> result_;
};

/// Sets Xft.dpi, which applies to windows opened afterwards.
void set_dots_per_inch(int dpi);

class ViewerWindow : public BackgroundProcess {
public:
    /// Runs `relief ARGUMENTS` in `directory`, and waits for its window.
    ViewerWindow(const std::vector<std::string>& arguments, const std::filesystem::path& directory,
                 std::vector<std::string> environment = {});

    /// Runs xdotool with `commands`, in which "WINDOW" is replaced by this window's ID.
    void run_xdotool(const std::string& commands) const;
    void click(glm::ivec2 position) const;
    void drag(glm::ivec2 from, glm::ivec2 to, int button = 1) const;
    /// Drops `file` on the window through the XDND protocol.
    void drop(const std::filesystem::path& file) const;

    [[nodiscard]] std::string get_title() const;
    [[nodiscard]] Image capture_screenshot() const;
    /// Returns RGB in [0, 255].
    [[nodiscard]] glm::ivec3 get_pixel_color(glm::ivec2 position) const;
    [[nodiscard]] bool wait_for_log(const std::string& expected) const;
    /// Waits until no thread has been scheduled for 300 ms. Returns false on timeout.
    [[nodiscard]] bool wait_until_idle() const;
    /// Returns the total context switch count of the process's threads.
    [[nodiscard]] long get_context_switch_count() const;
    [[nodiscard]] long get_resident_bytes() const;

private:
    unsigned long window_ = 0;
};

}  // namespace relief::test

#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

#include "relief/progress.hpp"

namespace relief::cli {

/// Writes messages to standard error and, on a terminal, draws a progress bar below them. Thread safe.
class Console {
public:
    Console();
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console();

    /// Prints `message` and a newline.
    void log(std::string_view message);

    /// Returns a Progress that updates the bar and is cancelled by Ctrl-C.
    Progress make_progress();

private:
    void draw_bar(std::string_view stage, float fraction);
    void erase_bar();

    std::mutex mutex_;
    bool is_terminal_;
    std::string bar_stage_;
    std::chrono::steady_clock::time_point last_redraw_time_;
};

}  // namespace relief::cli

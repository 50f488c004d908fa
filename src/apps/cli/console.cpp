#include "apps/cli/console.hpp"

#include <algorithm>
#include <cstdio>
#include <format>

#include "base/platform/platform.hpp"

namespace relief::cli {
namespace {

/// Ignores write errors (a full disk, for example), which must not abort the command. std::print would throw.
void write_stderr(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace

Console::Console() : is_terminal_(stderr_is_terminal()) {}

Console::~Console() {
    erase_bar();
}

void Console::log(std::string_view message) {
    const std::scoped_lock lock(mutex_);
    erase_bar();
    write_stderr(std::format("{}\n", message));
}

Progress Console::make_progress() {
    Progress progress{.cancel = &install_interrupt_handlers()};
    if (is_terminal_) progress.report = [this](std::string_view stage, float fraction) { draw_bar(stage, fraction); };
    return progress;
}

void Console::draw_bar(std::string_view stage, float fraction) {
    constexpr int bar_width = 30;
    constexpr auto redraw_interval = std::chrono::milliseconds(50);
    const std::scoped_lock lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (stage == bar_stage_ && now - last_redraw_time_ < redraw_interval) return;
    bar_stage_ = stage;
    last_redraw_time_ = now;
    fraction = std::clamp(fraction, 0.0F, 1.0F);
    const std::string filled(static_cast<std::size_t>(fraction * bar_width), '#');
    write_stderr(std::format("\r[{:<{}}] {:3.0f}% {:.40}\033[K", filled, bar_width, 100 * fraction, stage));
}

void Console::erase_bar() {
    if (!bar_stage_.empty()) write_stderr("\r\033[K");
    bar_stage_.clear();
}

}  // namespace relief::cli

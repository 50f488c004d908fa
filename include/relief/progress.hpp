#pragma once

#include <atomic>
#include <functional>
#include <string_view>

#include "relief/error.hpp"

namespace relief {

/// Progress reporting and cancellation for long-running calls. Both members are optional.
struct Progress {
    /// Receives the stage's name and its completed fraction, in [0, 1]. May be called from any worker thread.
    std::function<void(std::string_view stage, float fraction)> report;
    /// Once set, the call throws Cancelled at its next update() and leaves no output.
    const std::atomic<bool>* cancel = nullptr;

    void throw_if_cancelled() const {
        if (cancel != nullptr && *cancel) throw Cancelled();
    }

    void update(std::string_view stage, float fraction) const {
        throw_if_cancelled();
        if (report) report(stage, fraction);
    }

    /// For concurrent subtasks: keeps `cancel` and drops `report`.
    [[nodiscard]] Progress without_reporting() const { return {.cancel = cancel}; }
};

}  // namespace relief

// Detects changes to files, whether they are rewritten in place, replaced by a rename, or deleted and recreated.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "base/platform/platform.hpp"

namespace relief::viewer {

/// File timestamps come from a coarse clock, which lags the system clock by up to one tick.
inline constexpr std::chrono::milliseconds file_clock_lag(10);

using PathSet = std::set<std::filesystem::path>;

/// Waits for events on the files' directories, debounces them, and then compares file stamps. Thread safe.
class FileWatcher {
public:
    /// Called on the watcher's thread. `changed` is empty if only unwatched files in the same directories changed.
    using Listener = std::function<void(const PathSet& changed)>;

    explicit FileWatcher(Listener listener);
    FileWatcher(const FileWatcher&) = delete;
    FileWatcher& operator=(const FileWatcher&) = delete;
    ~FileWatcher();

    /// Replaces the watched set with `files`, which need not exist. A newly added file is reported if it changed after
    /// `read_start_time`.
    void watch(const PathSet& files, std::chrono::system_clock::time_point read_start_time);

    /// Triggers a comparison of the stamps. Network file systems send no change events.
    void request_check();

private:
    void run_event_loop();
    PathSet take_changes();

    Listener listener_;
    DirectoryWatcher events_;
    std::mutex mutex_;
    std::map<std::filesystem::path, FileStat> stamps_;
    std::atomic<bool> stopping_ = false;
    std::thread thread_;
};

}  // namespace relief::viewer

#include "apps/viewer/file_watcher.hpp"

#include <utility>

namespace relief::viewer {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
namespace {

/// Saving a file causes a burst of events. A load started during the burst would be discarded.
constexpr auto debounce_interval = 10ms;
/// Bounds the debounce: a log file in the same directory may cause events continuously.
constexpr auto max_debounce_time = 100ms;

/// Adds the directories in which a change to `file` causes an event: `file` itself if it is one, and the nearest
/// existing ancestors of `file` and of its symlink target.
void add_watched_directories(const fs::path& file, PathSet& directories) {
    std::error_code error_code;
    const fs::path absolute_path = fs::absolute(file, error_code);
    if (fs::is_directory(absolute_path, error_code)) directories.insert(absolute_path);
    for (fs::path directory :
         {absolute_path.parent_path(), fs::weakly_canonical(absolute_path, error_code).parent_path()}) {
        while (directory.has_relative_path() && !fs::is_directory(directory, error_code))
            directory = directory.parent_path();
        directories.insert(directory);
    }
}

}  // namespace

FileWatcher::FileWatcher(Listener listener) : listener_(std::move(listener)), thread_([this] { run_event_loop(); }) {}

FileWatcher::~FileWatcher() {
    stopping_ = true;
    events_.wake();
    thread_.join();
}

void FileWatcher::watch(const PathSet& files, std::chrono::system_clock::time_point read_start_time) {
    const std::int64_t racy_threshold_ns =
        std::chrono::nanoseconds(read_start_time.time_since_epoch() - file_clock_lag).count();
    const std::scoped_lock lock(mutex_);
    std::erase_if(stamps_, [&](const auto& entry) { return !files.contains(entry.first); });
    bool has_new_files = false;
    for (const fs::path& file : files) {
        if (stamps_.contains(file)) continue;
        const FileStat stamp = stat_file(file);
        stamps_[file] = stamp.change_time_ns < racy_threshold_ns ? stamp : FileStat();
        has_new_files = true;
    }
    if (has_new_files) request_check();
}

void FileWatcher::request_check() {
    events_.wake();
}

PathSet FileWatcher::take_changes() {
    const std::scoped_lock lock(mutex_);
    PathSet directories;
    for (const auto& [file, stamp] : stamps_) add_watched_directories(file, directories);
    events_.watch(directories);
    PathSet changed;
    for (auto& [file, stamp] : stamps_) {
        const FileStat now = stat_file(file);
        if (std::exchange(stamp, now) != now) changed.insert(file);
    }
    return changed;
}

void FileWatcher::run_event_loop() {
    while (!stopping_) {
        const bool has_events = events_.wait(std::nullopt);
        const auto deadline = std::chrono::steady_clock::now() + max_debounce_time;
        while (!stopping_ && events_.wait(debounce_interval) && std::chrono::steady_clock::now() < deadline) {
        }
        const PathSet changed = take_changes();
        if (has_events || !changed.empty()) listener_(changed);
    }
}

}  // namespace relief::viewer

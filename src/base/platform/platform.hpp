// Operating system services beyond standard C++. A port replaces platform_posix.cpp.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <system_error>

namespace relief {

/// Empty if the variable is not set.
std::string get_environment_variable(const char* name);

/// After this call, SIGINT, SIGTERM and SIGHUP set the returned flag instead of terminating the process.
const std::atomic<bool>& install_interrupt_handlers();

/// Restores the default signal handlers, for a job that blocks and has nothing to clean up.
void restore_interrupt_handlers();

bool stderr_is_terminal();

bool has_display();

/// $RELIEF_CACHE, else `relief` in the user's cache directory. It may not exist yet.
std::filesystem::path get_cache_directory();

/// Changes whenever a file's contents do, even if its modification time is then restored. Zero for a missing file.
struct FileStat {
    std::int64_t size = 0;
    std::int64_t change_time_ns = 0;  ///< nanoseconds since 1970
    std::int64_t modification_time_ns = 0;
    std::uint64_t inode = 0;
    bool operator==(const FileStat&) const = default;
};

FileStat stat_file(const std::filesystem::path& file);

/// True if `file` exists and either has no write permission bit (which also binds root) or denies this user writes.
bool is_read_only(const std::filesystem::path& file);

/// Gives `destination` the mode of `source` and, where permitted, its owner and group. No-op if `source` is missing.
void copy_permissions(const std::filesystem::path& source, const std::filesystem::path& destination);

/// Flushes the contents of `file` to the storage device.
std::error_code sync_file(const std::filesystem::path& file);

/// Creates `file` if necessary, and locks it until the result is destroyed or the process exits. Returns null if
/// the lock is held elsewhere. On a file system without locks, it always succeeds.
std::shared_ptr<void> try_lock_file(const std::filesystem::path& file);

/// Looks up `name` in `library` if that is already loaded into the process; otherwise returns null.
void* find_loaded_symbol(const char* library, const char* name);

/// Blocks until a file changes in one of a set of directories.
class DirectoryWatcher {
public:
    DirectoryWatcher();
    DirectoryWatcher(const DirectoryWatcher&) = delete;
    DirectoryWatcher& operator=(const DirectoryWatcher&) = delete;
    ~DirectoryWatcher();

    /// Replaces the watched set. A directory that cannot be watched is skipped.
    void watch(const std::set<std::filesystem::path>& directories);
    /// Returns true after a change, and false after wake() or a timeout.
    bool wait(std::optional<std::chrono::milliseconds> timeout);
    /// Thread safe.
    void wake() const;

private:
    int inotify_fd_;
    int wake_fd_;
    std::set<int> watches_;
};

}  // namespace relief

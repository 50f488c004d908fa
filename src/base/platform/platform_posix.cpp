#include <csignal>
#include <cstdlib>
#include <string>

#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/platform/platform.hpp"
#include "relief/error.hpp"

namespace relief {
namespace {

std::atomic<bool> interrupted{false};

}  // namespace

std::string get_environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

const std::atomic<bool>& install_interrupt_handlers() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, [](int) { interrupted = true; });
    // A write past RLIMIT_FSIZE must fail and be cleaned up, not terminate the process.
    std::signal(SIGXFSZ, SIG_IGN);
    return interrupted;
}

void restore_interrupt_handlers() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, SIG_DFL);
}

bool stderr_is_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

bool has_display() {
    return !get_environment_variable("DISPLAY").empty() || !get_environment_variable("WAYLAND_DISPLAY").empty();
}

std::filesystem::path get_cache_directory() {
    if (std::string override_path = get_environment_variable("RELIEF_CACHE"); !override_path.empty())
        return override_path;
    if (const std::string cache_home = get_environment_variable("XDG_CACHE_HOME"); !cache_home.empty())
        return cache_home + "/relief";
    if (const std::string home = get_environment_variable("HOME"); !home.empty()) return home + "/.cache/relief";
    return ".relief-cache";
}

FileStat stat_file(const std::filesystem::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) return {};
    const auto nanoseconds = [](const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; };
    return {status.st_size, nanoseconds(status.st_ctim), nanoseconds(status.st_mtim), status.st_ino};
}

bool is_read_only(const std::filesystem::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) return false;
    return (status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0 ||
           (access(file.c_str(), W_OK) != 0 && errno == EACCES);
}

void copy_permissions(const std::filesystem::path& source, const std::filesystem::path& destination) {
    struct stat status{};
    if (stat(source.c_str(), &status) != 0) return;
    // Only root may change the owner, but any member of the group may set the group.
    if (chown(destination.c_str(), status.st_uid, status.st_gid) != 0) {
        [[maybe_unused]] const int result = chown(destination.c_str(), static_cast<uid_t>(-1), status.st_gid);
    }
    chmod(destination.c_str(), status.st_mode & ACCESSPERMS);
}

std::error_code sync_file(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor < 0) return {errno, std::generic_category()};
    // EINVAL: the file system does not support synchronization.
    const int error = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
    close(descriptor);
    return {error, std::generic_category()};
}

std::shared_ptr<void> try_lock_file(const std::filesystem::path& file) {
    const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) throw Error(file, "cannot write: " + get_errno_message());
    const std::shared_ptr<int> handle(new int(descriptor), [](const int* opened) {
        close(*opened);
        delete opened;
    });
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return nullptr;
    // The previous holder may have unlinked the file between open() and flock().
    struct stat status{};
    return fstat(descriptor, &status) == 0 && status.st_ino == stat_file(file).inode ? handle : nullptr;
}

void* find_loaded_symbol(const char* library, const char* name) {
    void* loaded = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
    return loaded != nullptr ? dlsym(loaded, name) : nullptr;
}

DirectoryWatcher::DirectoryWatcher()
    : inotify_fd_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)), wake_fd_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {
    if (inotify_fd_ >= 0 && wake_fd_ >= 0) return;
    close(inotify_fd_);
    close(wake_fd_);
    throw Error("cannot watch files: the inotify instance limit is reached (see fs.inotify.max_user_instances)");
}

DirectoryWatcher::~DirectoryWatcher() {
    close(inotify_fd_);
    close(wake_fd_);
}

void DirectoryWatcher::watch(const std::set<std::filesystem::path>& directories) {
    constexpr std::uint32_t event_mask = IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF;
    std::set<int> watches;
    for (const std::filesystem::path& directory : directories)
        watches.insert(inotify_add_watch(inotify_fd_, directory.c_str(), event_mask));
    for (const int old : watches_) {
        if (!watches.contains(old)) inotify_rm_watch(inotify_fd_, old);
    }
    watches_ = std::move(watches);
}

bool DirectoryWatcher::wait(std::optional<std::chrono::milliseconds> timeout) {
    pollfd sources[] = {{inotify_fd_, POLLIN}, {wake_fd_, POLLIN}};
    poll(sources, std::size(sources), timeout ? static_cast<int>(timeout->count()) : -1);
    eventfd_t wake_count = 0;
    eventfd_read(wake_fd_, &wake_count);
    char event_buffer[1 << 14];
    return read(inotify_fd_, event_buffer, sizeof event_buffer) > 0;
}

void DirectoryWatcher::wake() const {
    eventfd_write(wake_fd_, 1);
}

}  // namespace relief

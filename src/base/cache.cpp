#include "base/cache.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <map>
#include <mutex>

#include "base/files.hpp"
#include "base/hash.hpp"
#include "base/platform/platform.hpp"
#include "relief/error.hpp"

namespace relief {
namespace fs = std::filesystem;
namespace {

constexpr std::int64_t max_cache_bytes = 4LL << 30;
/// Eviction frees this much below the limit, so a process lists the directory only once for each such amount it writes.
constexpr std::int64_t headroom_bytes = 32 << 20;

/// An entry is its payload followed by the payload's hash. The directory name carries the version of that layout.
fs::path get_entry_directory() {
    return get_cache_directory() / "entries-1";
}

void evict_entries(const fs::path& directory) {
    std::vector<std::pair<FileStat, fs::path>> entries;
    std::error_code error_code;
    for (const fs::path& path : fs::directory_iterator(directory, error_code))
        entries.emplace_back(stat_file(path), path);
    std::ranges::sort(entries, std::greater(), [](const auto& entry) { return entry.first.modification_time_ns; });
    std::int64_t total_bytes = 0;
    for (const auto& [stamp, path] : entries) {
        total_bytes += stamp.size;
        if (total_bytes > max_cache_bytes - headroom_bytes) fs::remove(path, error_code);
    }
}

/// A process starts with no headroom, so its first write evicts, however small that write is.
void enforce_size_limit(const fs::path& directory, std::int64_t written_bytes) {
    static std::mutex mutex;
    static std::map<fs::path, std::int64_t> remaining_headroom;
    const std::scoped_lock lock(mutex);
    std::int64_t& remaining_bytes = remaining_headroom[directory];
    remaining_bytes -= written_bytes;
    if (remaining_bytes >= 0) return;
    evict_entries(directory);
    remaining_bytes = headroom_bytes;
}

}  // namespace

std::optional<std::string> read_cache_entry(std::string_view key) {
    const std::string name = hash_bytes(key);
    const fs::path path = get_entry_directory() / name;
    std::error_code error_code;
    if (!fs::exists(path, error_code)) return std::nullopt;
    try {
        std::string bytes = read_file(path);
        const std::size_t size = bytes.size() - std::min(bytes.size(), name.size());
        if (bytes.substr(size) != hash_bytes(std::string_view(bytes).substr(0, size))) return std::nullopt;
        bytes.resize(size);
        fs::last_write_time(path, fs::file_time_type::clock::now(), error_code);
        return bytes;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void write_cache_entry(std::string_view key, std::string_view bytes) {
    const fs::path directory = get_entry_directory();
    const std::string hash = hash_bytes(bytes);
    try {
        // Created here, because a failed StagedFiles would remove it while another writer uses it.
        std::error_code error_code;
        fs::create_directories(directory, error_code);
        StagedFiles staged(Durability::unsynced);
        std::ofstream(staged.stage(directory / hash_bytes(key)), std::ios::binary) << bytes << hash;
        staged.commit();
    } catch (const Error&) {
        return;
    }
    enforce_size_limit(directory, std::ssize(bytes) + std::ssize(hash));
}

}  // namespace relief

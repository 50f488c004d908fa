// The derived data cache: outputs of asset steps, keyed by the content hashes of their inputs.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/archive.hpp"
#include "base/cache.hpp"

namespace relief {

/// Increment when a step, or a library that it calls, produces different bytes from the same inputs.
inline constexpr int derived_data_version = 5;

inline std::string make_versioned_key(const std::string& key) {
    return serialize(derived_data_version) + key;
}

/// Returns the disk cache's entry for `key`, or else calls `make` and stores its result. `key` must include the content
/// hash of every input.
template <typename Make>
std::string get_or_build(const std::string& key, Make&& make) {
    const std::string versioned_key = make_versioned_key(key);
    if (std::optional<std::string> bytes = read_cache_entry(versioned_key)) return std::move(*bytes);
    std::string bytes = make();
    write_cache_entry(versioned_key, bytes);
    return bytes;
}

/// Returns the live object for `key`, or else a new one from `make`. After a reload, unchanged resources keep their
/// addresses and need not be uploaded again. Thread safe.
template <typename T, typename Make>
std::shared_ptr<const T> get_or_create_shared(const std::string& key, Make&& make) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<const T>> objects;
    {
        const std::scoped_lock lock(mutex);
        if (auto object = objects[key].lock()) return object;
    }
    auto object = std::make_shared<const T>(make());
    const std::scoped_lock lock(mutex);
    if (auto existing = objects[key].lock()) return existing;
    // Removing expired entries only after the map has doubled takes amortized constant time.
    static std::size_t sweep_threshold = 64;
    if (objects.size() >= sweep_threshold) {
        std::erase_if(objects, [](const auto& entry) { return entry.second.expired(); });
        sweep_threshold = 2 * objects.size() + 64;
    }
    objects[key] = object;
    return object;
}

}  // namespace relief

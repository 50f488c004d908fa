// Disposable derived data on disk, in the cache directory. Any number of threads and processes may share it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace relief {

/// `key` must contain every input of the result. Returns nullopt if the entry is missing or corrupt.
std::optional<std::string> read_cache_entry(std::string_view key);

/// Never fails: an unwritable cache only costs time. Evicts the least recently used entries to stay within 4 GiB.
void write_cache_entry(std::string_view key, std::string_view bytes);

}  // namespace relief

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace relief {

/// Returns the 128-bit XXH3 hash of `bytes` as 32 hexadecimal digits. Not cryptographic.
std::string hash_bytes(std::string_view bytes);

/// hash_bytes() of the file's contents, in constant memory. Throws an Error if it cannot be read.
std::string hash_file(const std::filesystem::path& path);

}  // namespace relief

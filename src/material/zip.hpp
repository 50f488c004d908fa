// Reads ZIP archives into memory; an entry's name is never used as an output path. Safe on untrusted input.
#pragma once

#include <cstdint>

#include "relief/material.hpp"

namespace relief {

inline constexpr std::uint64_t max_zip_entries = 100'000;
/// Includes directories. Fits Windows' MAX_PATH of 260 characters in any script.
inline constexpr std::uint64_t max_zip_name_bytes = 1024;
inline constexpr std::uint64_t max_zip_entry_bytes = std::uint64_t{2} << 30;

std::vector<SourceFile> list_zip(const std::filesystem::path& zip);

/// `file` must come from list_zip().
std::string read_zip_entry(const SourceFile& file);

}  // namespace relief

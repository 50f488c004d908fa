// Reading of undecoded image files, for callers that store or hash the bytes.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace relief {

/// Prefix length for check_image_dimensions(). Only TIFF, or JPEG with large metadata, stores its dimensions later.
inline constexpr std::size_t image_prefix_bytes = std::size_t{1} << 18;

/// Throws if the file `prefix` declares a dimension above max_image_dimension, so that the rest need not be read.
void check_image_dimensions(std::string_view prefix, const std::filesystem::path& name);

/// Calls check_image_dimensions(), then read_file().
std::string read_image_file(const std::filesystem::path& path);

/// Whether Relief's encoder wrote `bytes`, that is, whether decoding and encoding them again reproduces them. For DDS
/// and KTX2, whose encoding depends on options, it only tests that they decode.
bool has_relief_encoding(std::string_view bytes, const std::filesystem::path& name);

}  // namespace relief

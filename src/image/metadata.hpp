// Removal of camera metadata (Exif with its GPS position, XMP, IPTC, thumbnails) from maps that Relief passes on.
#pragma once

#include "relief/image.hpp"

namespace relief {

/// Keeps only the `Copyright` entry and Relief's own entries.
void strip_metadata(Image& image);

/// Returns the image file with the same pixels and no such metadata. PNG and JPEG are not re-encoded, and keep their
/// color profile. Throws an Error that names `name` if the file is truncated. Safe on untrusted input.
std::string strip_file_metadata(std::string_view bytes, const std::filesystem::path& name);

}  // namespace relief

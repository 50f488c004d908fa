// Per-format decoders and encoders. Their Errors omit the file name, which image_file.cpp adds.
//
// JPEG, TIFF and EXR use libjpeg, libtiff and OpenEXR. The other codecs are implemented here, for these reasons:
// - PNG: with ISA-L, decoding and encoding are much faster than with libpng (`./run bench images`).
// - TGA, BMP and HDR: stb_image accepts truncated TGA and BMP files, hangs on a truncated HDR file, and rejects
//   run-length encoded BMP.
// - DDS and KTX2: Debian 12 has no library for either, and libsquish cannot decode the signed blocks of normal maps.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relief/error.hpp"
#include "relief/image.hpp"

namespace relief::codec {

enum class DecodeScope {
    header,  ///< ImageInfo only; `bytes` stays empty
    pixels,  ///< mip level 0 only
    mips,
};

Image decode_png(std::string_view bytes, DecodeScope scope);
Image decode_jpeg(std::string_view bytes, DecodeScope scope);
Image decode_tga(std::string_view bytes, DecodeScope scope);
Image decode_bmp(std::string_view bytes, DecodeScope scope);
Image decode_tiff(std::string_view bytes, DecodeScope scope);
Image decode_exr(std::string_view bytes, DecodeScope scope);
Image decode_hdr(std::string_view bytes, DecodeScope scope);
std::vector<Image> decode_dds(std::string_view bytes, DecodeScope scope);
std::vector<Image> decode_ktx2(std::string_view bytes, DecodeScope scope);

/// TGA has no signature, so this checks the header fields for plausibility.
bool is_plausible_tga(std::string_view bytes);

/// Encoders require an image that is already in get_storage_format().
std::string encode_png(const Image& image);
std::string encode_jpeg(const Image& image);
std::string encode_tga(const Image& image);
std::string encode_tiff(const Image& image);
std::string encode_exr(const Image& image, const EncodeOptions& options);
std::string encode_dds(std::span<const Image> levels, const EncodeOptions& options);
std::string encode_ktx2(std::span<const Image> levels, const EncodeOptions& options);

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1a\n";
inline constexpr std::string_view ktx2_signature = "\xabKTX 20\xbb\r\n\x1a\n";

/// Serializes `image.metadata` for formats that store a single string: a version line, then KEY=VALUE lines. Returns ""
/// if there is no metadata.
std::string pack_metadata(const Image& image);
/// Ignores strings that pack_metadata() did not produce.
void unpack_metadata(std::string_view packed, Image& image);

/// Mirrors `image` vertically, horizontally, or both.
void flip_image(Image& image, bool vertically, bool horizontally);

struct ImageTooLargeError : Error {
    using Error::Error;
};

[[noreturn]] void fail_truncated();
[[noreturn]] void fail_corrupt(std::string_view detail);

/// Returns an image with no pixel storage. Throws Error if a dimension is not positive, and ImageTooLargeError if one
/// exceeds max_image_dimension.
Image make_unallocated_image(std::int64_t width, std::int64_t height, int channels, ComponentType component_type);

/// Allocates the pixel storage of `image`. Throws first if `file_bytes` is too small to hold it at the format's
/// `max_compression_ratio`, so that a small corrupt file cannot cause a large allocation.
void allocate_pixels(Image& image, std::size_t file_bytes, std::size_t max_compression_ratio);

}  // namespace relief::codec

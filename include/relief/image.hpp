// Image I/O, conversion and resizing. docs/images.md lists the formats. All functions are thread safe. Decoders are
// safe on untrusted input: they return a complete image or throw an Error that names the file and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relief/array2d.hpp"

namespace relief {

/// Integer components are normalized (UNORM); float components are unbounded.
enum class ComponentType { u8, u16, f32 };

enum class Channel { r, g, b, a };

/// Always specified by the caller: gamma chunks and color profiles in files are ignored.
enum class ColorSpace {
    linear,  ///< non-color data, used without conversion
    srgb,    ///< color: sRGB-encoded in integer components, linear in float components; alpha is coverage
};

constexpr int get_component_size(ComponentType component_type) {
    return 1 << static_cast<int>(component_type);
}

struct ImageInfo {
    int width = 0;
    int height = 0;
    int channels = 0;  ///< 1: gray; 2: gray and alpha; 3: RGB; 4: RGBA
    ComponentType component_type = ComponentType::u8;

    [[nodiscard]] bool has_alpha() const { return channels % 2 == 0; }
    [[nodiscard]] std::size_t row_bytes() const {
        return static_cast<std::size_t>(width) * channels * get_component_size(component_type);
    }
    bool operator==(const ImageInfo&) const = default;
};

struct Image : ImageInfo {
    std::vector<std::uint8_t> bytes;              ///< interleaved components, row-major from the top left, unpadded
    std::map<std::string, std::string> metadata;  ///< key-value pairs, written to every output format except JPEG

    Image() = default;
    /// Zero-initialized.
    explicit Image(const ImageInfo& info) : ImageInfo(info), bytes(info.row_bytes() * info.height) {}
    Image(int column_count, int row_count, int channel_count, ComponentType type = ComponentType::u8)
        : Image(ImageInfo{column_count, row_count, channel_count, type}) {}

    /// T must match `component_type`, or be std::uint8_t for raw bytes.
    template <typename T = std::uint8_t>
    [[nodiscard]] T* row(int y) {
        return reinterpret_cast<T*>(bytes.data() + y * row_bytes());
    }
    template <typename T = std::uint8_t>
    [[nodiscard]] const T* row(int y) const {
        return reinterpret_cast<const T*>(bytes.data() + y * row_bytes());
    }

    /// Returns one component as a float. Loops over whole images should use row() or extract_channel().
    [[nodiscard]] float at(int x, int y, int channel) const;
    bool operator==(const Image&) const = default;
};

// Encoding and decoding.

enum class ImageFormat { png, jpeg, tga, bmp, tiff, exr, hdr, dds, ktx2 };

constexpr bool supports_mipmaps(ImageFormat format) {
    return format == ImageFormat::dds || format == ImageFormat::ktx2;
}

/// Returns the format for the extension of `path`, ignoring case. Throws if the extension is unknown.
ImageFormat get_image_format(const std::filesystem::path& path);
bool has_image_extension(const std::filesystem::path& path);

/// Detects the format from `bytes`; `name` is for error messages. Component precision is preserved. Palettes, bit
/// depths below 8 and block compression are expanded; RG textures become RGB with B = 0.
Image decode_image(std::string_view bytes, const std::filesystem::path& name);
Image read_image(const std::filesystem::path& path);

/// Returns the ImageInfo that decode_image() would produce, without decoding the pixels.
ImageInfo decode_image_info(std::string_view bytes, const std::filesystem::path& name);

/// Decodes every mip level of a DDS or KTX2 file, largest first. Other formats have one level.
std::vector<Image> decode_mips(std::string_view bytes, const std::filesystem::path& name);

struct EncodeOptions {
    bool half_floats = false;  ///< EXR, DDS and KTX2: store floats in 16 bits, rounded to nearest
    bool red_green = false;    ///< DDS and KTX2: store only the first two channels, as RG
    bool srgb = false;         ///< KTX2: tag 8-bit RGB as sRGB
};

/// Returns `info` with the closest channel count and component type that the file format of `name` supports. Throws
/// for BMP and HDR, which are read-only.
ImageInfo get_storage_format(ImageInfo info, const std::filesystem::path& name);

/// Encodes `image` in the format given by the extension of `name`, after converting it to get_storage_format() with no
/// color space conversion. The output is independent of the thread count.
std::string encode_image(const Image& image, const std::filesystem::path& name, const EncodeOptions& options = {});
/// Replaces `path` atomically.
void write_image(const std::filesystem::path& path, const Image& image, const EncodeOptions& options = {});

/// Encodes a DDS or KTX2 file with the metadata of `levels[0]`. Each level must halve the size, rounding down.
std::string encode_mips(std::span<const Image> levels, const std::filesystem::path& name,
                        const EncodeOptions& options = {});

// Component conversion. T is std::uint8_t, std::uint16_t or float. Conversion to an integer type clamps to [0, 1],
// rounds, and maps NaN to 0.

/// A grayscale image returns its gray channel for R, G and B. Missing alpha reads as 1.
template <typename T>
Array2D<T> extract_channel(const Image& image, Channel channel = Channel::r);

/// Copies `source`, which must have the size of `image`, to the channel with index `channel`.
template <typename T>
void set_channel(Image& image, int channel, const Array2D<T>& source);

/// Returns a grayscale image with component type T.
template <typename T>
Image to_image(const Array2D<T>& source);

/// Gray is replicated to RGB, RGB is reduced to its R channel, and added alpha is 1. With ColorSpace::srgb, conversion
/// between integer and float components applies the sRGB transfer function.
Image convert_image(const Image& image, int channels, ComponentType component_type,
                    ColorSpace color_space = ColorSpace::linear);

float linear_from_srgb(float encoded);
float srgb_from_linear(float linear);

/// Scales `info` down, preserving its aspect ratio, so that neither dimension exceeds `max_dimension`.
ImageInfo fit_extent(ImageInfo info, int max_dimension);

/// Downsamples with a box filter and upsamples bilinearly. ColorSpace::srgb filters linear, alpha-weighted values.
Image resize_image(const Image& image, int width, int height, ColorSpace color_space = ColorSpace::linear,
                   WrapModes wrap_modes = {});

/// Returns the mip chain from `base` down to 1 × 1. Each level halves the size, rounding down as GPUs do.
std::vector<Image> generate_mips(Image base, ColorSpace color_space);

}  // namespace relief

// Codec dispatch, and conversion to each format's storage format.
#include "image/image_file.hpp"

#include <algorithm>
#include <format>
#include <fstream>
#include <optional>

#include "base/files.hpp"
#include "image/codecs/codecs.hpp"
#include "image/names.hpp"

namespace relief {
namespace fs = std::filesystem;
using namespace std::literals;
using codec::DecodeScope;
namespace {

std::optional<ImageFormat> find_format_by_extension(const fs::path& path) {
    const std::string extension = to_lower(path.extension().string());
    if (extension == ".jpeg") return ImageFormat::jpeg;
    if (extension == ".tiff") return ImageFormat::tiff;
    return extension.empty() ? std::nullopt : parse_enum<ImageFormat>(extension.substr(1));
}

Image decode_single(std::string_view bytes, DecodeScope scope) {
    if (bytes.starts_with(codec::png_signature)) return codec::decode_png(bytes, scope);
    if (bytes.starts_with("\xff\xd8")) return codec::decode_jpeg(bytes, scope);
    if (bytes.starts_with("\x76\x2f\x31\x01")) return codec::decode_exr(bytes, scope);
    for (const std::string_view signature : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
        if (bytes.starts_with(signature)) return codec::decode_tiff(bytes, scope);
    }
    if (bytes.starts_with("BM")) return codec::decode_bmp(bytes, scope);
    if (bytes.starts_with("#?")) return codec::decode_hdr(bytes, scope);
    if (codec::is_plausible_tga(bytes)) return codec::decode_tga(bytes, scope);
    if (bytes.empty()) throw Error("is empty");
    if (bytes.starts_with("version https://git-lfs"))
        throw Error("is a Git LFS pointer, not an image; run git lfs pull");
    throw Error("is not an image in a known format (PNG, JPEG, TGA, BMP, TIFF, EXR, HDR, DDS, KTX2)");
}

std::vector<Image> decode_levels(std::string_view bytes, DecodeScope scope) {
    if (bytes.starts_with("DDS ")) return codec::decode_dds(bytes, scope);
    if (bytes.starts_with(codec::ktx2_signature)) return codec::decode_ktx2(bytes, scope);
    std::vector<Image> levels;
    levels.push_back(decode_single(bytes, scope));
    return levels;
}

std::vector<Image> decode(std::string_view bytes, const fs::path& name, DecodeScope scope) try {
    return decode_levels(bytes, scope);
} catch (const Error& error) {
    throw Error(name, error.what());
}

}  // namespace

ImageFormat get_image_format(const fs::path& path) {
    const std::optional<ImageFormat> format = find_format_by_extension(path);
    if (!format) throw Error(path, "has no known image extension; use .png, .tga, .jpg, .tif, .exr, .dds or .ktx2");
    return *format;
}

bool has_image_extension(const fs::path& path) {
    return find_format_by_extension(path).has_value();
}

Image decode_image(std::string_view bytes, const fs::path& name) {
    return std::move(decode(bytes, name, DecodeScope::pixels).front());
}

void check_image_dimensions(std::string_view prefix, const fs::path& name) try {
    decode_levels(prefix, DecodeScope::header);
} catch (const codec::ImageTooLargeError& error) {
    throw Error(name, error.what());
} catch (const Error&) {
    return;  // the full decode reports any other error
}

std::string read_image_file(const fs::path& path) {
    std::error_code error_code;
    if (fs::is_regular_file(path, error_code) && fs::file_size(path, error_code) > image_prefix_bytes) {
        std::string prefix(image_prefix_bytes, '\0');
        std::ifstream(path, std::ios::binary).read(prefix.data(), std::ssize(prefix));
        check_image_dimensions(prefix, path);
    }
    return read_file(path);
}

Image read_image(const fs::path& path) {
    return decode_image(read_image_file(path), path);
}

ImageInfo decode_image_info(std::string_view bytes, const fs::path& name) {
    return decode(bytes, name, DecodeScope::header).front();
}

std::vector<Image> decode_mips(std::string_view bytes, const fs::path& name) {
    return decode(bytes, name, DecodeScope::mips);
}

ImageInfo get_storage_format(ImageInfo info, const fs::path& name) {
    const ImageFormat format = get_image_format(name);
    if (format == ImageFormat::bmp || format == ImageFormat::hdr) {
        throw Error(name, "writing BMP and HDR is not supported; use .png or .exr");
    }
    if (format == ImageFormat::png) info.component_type = std::min(info.component_type, ComponentType::u16);
    if (format == ImageFormat::tga || format == ImageFormat::jpeg) info.component_type = ComponentType::u8;
    if (format == ImageFormat::exr) info.component_type = ComponentType::f32;
    if (format == ImageFormat::jpeg && info.has_alpha()) --info.channels;
    return info;
}

std::string encode_image(const Image& image, const fs::path& name, const EncodeOptions& options) {
    const ImageInfo storage_format = get_storage_format(image, name);
    if (image.bytes.empty() || std::max(image.width, image.height) > max_image_dimension) {
        throw Error(name,
                    std::format("cannot write a {} x {} image: it must be non-empty, with a maximum dimension of {}",
                                image.width, image.height, max_image_dimension));
    }
    if (storage_format != image)
        return encode_image(convert_image(image, storage_format.channels, storage_format.component_type), name,
                            options);
    switch (get_image_format(name)) {
    case ImageFormat::png:
        return codec::encode_png(image);
    case ImageFormat::jpeg:
        return codec::encode_jpeg(image);
    case ImageFormat::tga:
        return codec::encode_tga(image);
    case ImageFormat::tiff:
        return codec::encode_tiff(image);
    case ImageFormat::exr:
        return codec::encode_exr(image, options);
    default:
        return encode_mips({&image, 1}, name, options);
    }
}

bool has_relief_encoding(std::string_view bytes, const fs::path& name) try {
    const Image image = decode_image(bytes, name);
    return supports_mipmaps(get_image_format(name)) || encode_image(image, name) == bytes;
} catch (const Error&) {
    return false;
}

void write_image(const fs::path& path, const Image& image, const EncodeOptions& options) {
    write_file(path, encode_image(image, path, options));
}

std::string encode_mips(std::span<const Image> levels, const fs::path& name, const EncodeOptions& options) {
    if (get_image_format(name) == ImageFormat::dds) return codec::encode_dds(levels, options);
    if (get_image_format(name) == ImageFormat::ktx2) return codec::encode_ktx2(levels, options);
    throw Error(name, "only .dds and .ktx2 files support mipmaps");
}

}  // namespace relief

// Each filter is an allowlist, because vendors store positions and serial numbers in private segments too.
#include "image/metadata.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "image/codecs/bytes.hpp"
#include "relief/error.hpp"

namespace relief {
namespace {
using namespace std::literals;

bool is_allowed_key(std::string_view key) {
    return key == "Copyright" || key.starts_with("relief");
}

/// `segment` starts after the marker and the length (ITU-T T.81, annex B).
bool is_allowed_jpeg_segment(unsigned marker, std::string_view segment) {
    constexpr unsigned app0 = 0xE0;
    constexpr unsigned comment = 0xFE;
    constexpr std::size_t jfif_size_without_thumbnail = 14;
    if (marker == app0) return segment.starts_with("JFIF\0"sv) && segment.size() == jfif_size_without_thumbnail;
    if (marker == app0 + 2) return segment.starts_with("ICC_PROFILE\0"sv);
    if (marker == app0 + 14) return segment.starts_with("Adobe");  // it selects the color transform
    return (marker & 0xF0) != app0 && marker != comment;
}

/// Data after the end-of-image marker is dropped: phones append further images and videos there.
std::string strip_jpeg(std::string_view bytes) {
    constexpr unsigned first_restart = 0xD0;
    constexpr unsigned end_of_image = 0xD9;
    std::string result;
    result.reserve(bytes.size());
    codec::ByteReader reader(bytes);
    for (;;) {
        result += reader.take(reader.get_remaining().find('\xFF'));  // entropy-coded data
        while (reader.get_remaining().starts_with("\xFF\xFF")) reader.take(1);
        const std::string_view start = reader.get_remaining();
        const unsigned marker = static_cast<std::uint8_t>(reader.take(2)[1]);
        if (marker <= 1 || (marker >= first_restart && marker <= end_of_image)) {  // these have no length field
            result += start.substr(0, 2);
            if (marker == end_of_image) return result;
            continue;
        }
        const std::size_t length = std::max<std::size_t>(std::byteswap(reader.read<std::uint16_t>()), 2);
        if (is_allowed_jpeg_segment(marker, reader.take(length - 2))) result += start.substr(0, 2 + length);
    }
}

std::string strip_png(std::string_view bytes) {
    constexpr auto allowed_types = std::to_array<std::string_view>(
        {"IHDR", "PLTE", "IDAT", "IEND", "tRNS", "gAMA", "cHRM", "sRGB", "iCCP", "cICP", "sBIT", "pHYs"});
    codec::ByteReader reader(bytes);
    std::string result(reader.take(8));
    result.reserve(bytes.size());
    for (std::string_view type; type != "IEND" && !reader.get_remaining().empty();) {
        const std::string_view start = reader.get_remaining();
        const std::size_t length = std::byteswap(reader.read<std::uint32_t>());
        type = reader.take(4);
        const std::string_view data = reader.take(length);
        reader.take(4);  // the CRC
        const bool is_allowed_text =
            (type == "tEXt" || type == "iTXt") && is_allowed_key(data.substr(0, data.find('\0')));
        if (is_allowed_text || std::ranges::contains(allowed_types, type)) result += start.substr(0, length + 12);
    }
    return result;
}

}  // namespace

void strip_metadata(Image& image) {
    std::erase_if(image.metadata, [](const auto& entry) { return !is_allowed_key(entry.first); });
}

std::string strip_file_metadata(std::string_view bytes, const std::filesystem::path& name) {
    try {
        if (bytes.starts_with("\xFF\xD8")) return strip_jpeg(bytes);
        if (bytes.starts_with("\x89PNG")) return strip_png(bytes);
    } catch (const Error& error) {
        throw Error(name, error.what());
    }
    const bool is_tiff = bytes.starts_with("II") || bytes.starts_with("MM");
    if (!is_tiff && !bytes.starts_with("v/1\1")) return std::string(bytes);  // texture formats, which no camera writes
    Image image = decode_image(bytes, name);
    strip_metadata(image);
    return encode_image(image, is_tiff ? "image.tif" : "image.exr");
}

}  // namespace relief

// Fuzzes one image decoder, selected by the macros FORMAT and DECODE.
#include <bit>

#include <isa-l/crc.h>

#include "fuzzing.hpp"
#include "image/codecs/bytes.hpp"

namespace relief::fuzz {
namespace {

/// Recomputes the chunk CRCs, which would otherwise reject almost every mutation.
void recompute_png_crcs(std::vector<char>& png) {
    codec::ByteReader reader({png.data(), png.size()}, codec::png_signature.size());
    while (reader.get_remaining().size() >= 12) {
        const std::size_t length = reader.read_big_endian();
        if (length + 8 > reader.get_remaining().size()) return;
        const std::string_view chunk = reader.take(length + 4);
        const std::uint32_t crc = std::byteswap(crc32_gzip_refl(0, codec::as_uint8_pointer(chunk), chunk.size()));
        std::memcpy(&png[reader.take(4).data() - png.data()], &crc, 4);
    }
}

std::vector<Image> to_mip_levels(std::vector<Image> levels) {
    return levels;
}

[[maybe_unused]] std::vector<Image> to_mip_levels(Image image) {
    return to_mip_levels(std::vector{std::move(image)});
}

}  // namespace

void fuzz_one_input(std::string_view bytes) {
    std::vector<char> copy(bytes.begin(), bytes.end());
    if (bytes.starts_with(codec::png_signature)) recompute_png_crcs(copy);
    const auto decode = [&](codec::DecodeScope extent) {
        return to_mip_levels(codec::DECODE({copy.data(), copy.size()}, extent));
    };
    if (std::string_view(FORMAT) == "tga" && !codec::is_plausible_tga(bytes)) return;
    const ImageInfo header_info = decode(codec::DecodeScope::header).front();
    if (!is_within_texel_limit(header_info, 1 << 16)) return;
    const std::vector<Image> levels = decode(codec::DecodeScope::mips);
    require(header_info == levels.front());
    for (const Image& level : levels) require(level.bytes.size() == level.row_bytes() * level.height);
}

}  // namespace relief::fuzz

// PNG decoder (ISO/IEC 15948). ISA-L's inflate makes it faster than libpng.
#include <array>
#include <format>
#include <memory>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include "image/codecs/bytes.hpp"
#include "image/codecs/png_filter.hpp"
#include "image/components.hpp"

namespace relief::codec {
namespace {

enum ColorType { gray = 0, rgb = 2, indexed = 3, gray_alpha = 4, rgb_alpha = 6 };

struct PngFile {
    Image image;
    int bits = 0;
    int color_type = 0;
    int stored_channels = 0;
    bool interlaced = false;
    std::string_view palette;
    std::string_view transparency;
    std::vector<std::string_view> compressed;
};

void read_header(PngFile& png, std::string_view chunk) {
    ByteReader reader(chunk);
    const std::uint32_t width = reader.read_big_endian();
    const std::uint32_t height = reader.read_big_endian();
    const auto [bits, type, compression, filter, interlace] = reader.read<std::array<std::uint8_t, 5>>();
    const bool whole_bytes = bits == 8 || bits == 16;
    const bool packed = bits == 1 || bits == 2 || bits == 4;
    const bool is_valid = type == gray      ? whole_bytes || packed
                          : type == indexed ? bits == 8 || packed
                                            : whole_bytes && (type == rgb || type == gray_alpha || type == rgb_alpha);
    if (!is_valid || compression != 0 || filter != 0 || interlace > 1)
        fail_corrupt(std::format("invalid IHDR: bit depth={}, color type={}, compression={}, filter={}, interlace={}",
                                 bits, type, compression, filter, interlace));
    const int channels = ((type & rgb) != 0 ? 3 : 1) + (type >= gray_alpha ? 1 : 0);
    png.image = make_unallocated_image(width, height, channels, bits == 16 ? ComponentType::u16 : ComponentType::u8);
    png.bits = bits;
    png.color_type = type;
    png.stored_channels = type == indexed ? 1 : channels;
    png.interlaced = interlace == 1;
}

/// Reads a tEXt or uncompressed iTXt chunk.
void read_text_chunk(Image& image, std::string_view type, std::string_view chunk) {
    const auto take_field = [&chunk] {
        const std::string_view field = chunk.substr(0, chunk.find('\0'));
        chunk.remove_prefix(std::min(field.size() + 1, chunk.size()));
        return field;
    };
    const std::string key(take_field());
    if (type == "iTXt") {
        if (chunk.size() < 2 || chunk[0] != 0) return;
        chunk.remove_prefix(2);
        take_field();  // language tag
        take_field();  // translated keyword
    }
    image.metadata[key] = chunk;
}

PngFile read_chunks(std::string_view bytes, DecodeScope scope) {
    PngFile png;
    ByteReader reader(bytes, png_signature.size());
    for (std::string_view type; type != "IEND";) {
        const std::string_view type_and_data = reader.take(std::size_t{4} + reader.read_big_endian());
        const std::string_view chunk = type_and_data.substr(4);
        const std::uint32_t checksum = reader.read_big_endian();
        type = type_and_data.substr(0, 4);
        if (type == "IDAT" && scope == DecodeScope::header) break;
        if (checksum != crc32_gzip_refl(0, as_uint8_pointer(type_and_data), type_and_data.size())) {
            const bool is_ancillary = (type[0] & 0x20) != 0;
            if (is_ancillary && type != "tRNS") continue;
            fail_corrupt("chunk checksum (CRC) mismatch");
        }
        if ((type == "IHDR") != (png.bits == 0)) fail_corrupt("IHDR must be the first chunk and occur once");
        if (type == "IHDR") read_header(png, chunk);
        if (type == "PLTE") png.palette = chunk;
        if (type == "IDAT") png.compressed.push_back(chunk);
        if (type == "tEXt" || type == "iTXt") read_text_chunk(png.image, type, chunk);
        if (type == "tRNS" && png.compressed.empty() && !png.image.has_alpha() &&
            (png.color_type == indexed || std::ssize(chunk) == 2 * png.stored_channels)) {
            png.transparency = chunk;
            ++png.image.channels;
        }
    }
    if (png.bits == 0) fail_corrupt("missing IHDR chunk");
    return png;
}

/// Inflates the IDAT chunks in strips that fit the CPU cache.
class Inflater {
public:
    explicit Inflater(std::span<const std::string_view> chunks) : chunks_(chunks) {
        isal_inflate_init(state_.get());
        // Every chunk's CRC has been verified, so the zlib stream's Adler-32 is redundant.
        state_->crc_flag = ISAL_DEFLATE;
        for (int zlib_header = 0; zlib_header < 2; ++zlib_header) {
            while (state_->avail_in == 0) advance_chunk();
            ++state_->next_in;
            --state_->avail_in;
        }
    }

    void read(std::uint8_t* dst, std::size_t count) {
        state_->next_out = dst;
        state_->avail_out = count;
        while (true) {
            if (isal_inflate(state_.get()) != ISAL_DECOMP_OK) fail_corrupt("invalid deflate stream in IDAT");
            if (state_->avail_out == 0) return;
            if (state_->block_state == ISAL_BLOCK_FINISH || state_->avail_in != 0) fail_truncated();
            advance_chunk();
        }
    }

private:
    void advance_chunk() {
        if (chunks_.empty()) fail_truncated();
        state_->next_in = const_cast<std::uint8_t*>(as_uint8_pointer(chunks_.front()));
        state_->avail_in = chunks_.front().size();
        chunks_ = chunks_.subspan(1);
    }

    std::unique_ptr<inflate_state> state_ = std::make_unique<inflate_state>();
    std::span<const std::string_view> chunks_;
};

/// Origin and spacing of the texels of one interlace pass.
struct InterlacePass {
    int x, y, step_x, step_y;
};

void expand_indexed(const PngFile& png, unsigned index, std::uint8_t* texel) {
    if (3 * index + 3 > png.palette.size()) fail_corrupt(std::format("palette index {} out of range", index));
    std::memcpy(texel, png.palette.data() + 3 * index, 3);
    if (png.image.has_alpha()) texel[3] = index < png.transparency.size() ? png.transparency[index] : 255;
}

/// Slow path: palettes, bit depths below 8, color-key transparency and interlacing.
template <typename T>
void expand_row(const PngFile& png, const std::uint8_t* encoded, int count, T* texel, int stride) {
    const auto read_be16 = [](const std::uint8_t* bytes, int i) { return 256U * bytes[2 * i] + bytes[2 * i + 1]; };
    const unsigned scale = unorm_max<T> / ((1U << png.bits) - 1);
    for (int x = 0; x < count; ++x, texel += stride) {
        if (png.color_type == indexed) {
            expand_indexed(png, read_packed_value(encoded, x, png.bits), reinterpret_cast<std::uint8_t*>(texel));
            continue;
        }
        bool is_transparent = !png.transparency.empty();
        for (int c = 0; c < png.stored_channels; ++c) {
            const int i = x * png.stored_channels + c;
            const unsigned value = sizeof(T) == 2 ? read_be16(encoded, i) : read_packed_value(encoded, i, png.bits);
            texel[c] = static_cast<T>(value * scale);
            is_transparent = is_transparent && value == read_be16(as_uint8_pointer(png.transparency), c);
        }
        if (png.image.channels > png.stored_channels) texel[png.stored_channels] = is_transparent ? 0 : unorm_max<T>;
    }
}

void store_pass_row(PngFile& png, const InterlacePass& pass, int y, const std::uint8_t* encoded, int count) {
    Image& image = png.image;
    const bool is_direct_copy = !png.interlaced && png.bits >= 8 && png.stored_channels == image.channels;
    const int first = pass.x * image.channels;
    const int stride = pass.step_x * image.channels;
    if (png.bits == 16) {
        if (is_direct_copy) return swap_byte_pairs(encoded, image.row(y), image.row_bytes());
        return expand_row(png, encoded, count, image.row<std::uint16_t>(y) + first, stride);
    }
    if (!is_direct_copy) return expand_row(png, encoded, count, image.row(y) + first, stride);
    std::memcpy(image.row(y), encoded, image.row_bytes());
}

void read_pass(PngFile& png, Inflater& inflater, const InterlacePass& pass) {
    constexpr std::size_t strip_bytes = std::size_t{1} << 18;
    const int columns = (png.image.width - pass.x + pass.step_x - 1) / pass.step_x;
    const int rows = (png.image.height - pass.y + pass.step_y - 1) / pass.step_y;
    if (columns == 0 || rows == 0) return;
    const int texel_bits = png.bits * png.stored_channels;
    const std::size_t row_bytes = (static_cast<std::size_t>(columns) * texel_bits + 7) / 8;
    const int strip_rows = std::min<int>(strip_bytes / (row_bytes + 1), rows);
    std::vector<std::uint8_t> strip(strip_rows * (row_bytes + 1) + png_row_padding);
    std::vector<std::uint8_t> above(row_bytes + png_row_padding);
    std::vector<std::uint8_t> row(above.size());
    for (int i = 0; i < rows; ++i) {
        if (i % strip_rows == 0) inflater.read(strip.data(), std::min(strip_rows, rows - i) * (row_bytes + 1));
        const std::uint8_t* line = strip.data() + i % strip_rows * (row_bytes + 1);
        unfilter_row(PngFilter{line[0]}, std::max(texel_bits / 8, 1), line + 1, above.data(), row.data(), row_bytes);
        store_pass_row(png, pass, pass.y + i * pass.step_y, row.data(), columns);
        row.swap(above);
    }
}

}  // namespace

Image decode_png(std::string_view bytes, DecodeScope scope) {
    constexpr auto adam7 = std::to_array<InterlacePass>(
        {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4}, {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}});
    constexpr std::size_t deflate_ratio = 1032;
    PngFile png = read_chunks(bytes, scope);
    if (scope == DecodeScope::header) return std::move(png.image);
    if (png.compressed.empty()) fail_corrupt("missing IDAT chunk");
    allocate_pixels(png.image, bytes.size(), deflate_ratio * (png.image.channels * 16 / png.bits));
    Inflater inflater(png.compressed);
    if (png.interlaced) {
        for (const InterlacePass& pass : adam7) read_pass(png, inflater, pass);
    } else {
        read_pass(png, inflater, {0, 0, 1, 1});
    }
    return std::move(png.image);
}

}  // namespace relief::codec

// PNG encoder. Strips of rows are deflated in parallel and concatenated into one zlib stream, as in pigz.
#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include "base/parallel.hpp"
#include "image/codecs/bytes.hpp"
#include "image/codecs/png_filter.hpp"

namespace relief::codec {
namespace {

constexpr std::size_t strip_bytes = std::size_t{1} << 18;

struct Strip {
    std::string chunk;
    std::uint32_t adler = 1;
    std::size_t filtered_bytes = 0;
};

void append_chunk(std::string& file, std::string_view type, std::string_view data) {
    append_big_endian(file, data.size());
    const std::size_t start = file.size();
    file.append(type).append(data);
    append_big_endian(file, crc32_gzip_refl(0, as_uint8_pointer(file) + start, file.size() - start));
}

/// Returns the Adler-32 (RFC 1950) of the concatenation of two buffers, from their checksums.
std::uint32_t combine_adler32(std::uint32_t first, std::uint32_t second, std::size_t second_bytes) {
    constexpr std::uint64_t prime = 65521;
    const std::uint64_t carried = (first & 0xffff) + prime - 1;
    const std::uint64_t low = (carried + (second & 0xffff)) % prime;
    const std::uint64_t high = ((first >> 16) + (second >> 16) + carried * second_bytes) % prime;
    return high << 16 | low;
}

/// Reuses its buffers across strips.
class StripEncoder {
public:
    explicit StripEncoder(const Image& image) : image_(image), difference_(image.row_bytes()) {}

    Strip encode(int begin, int end) {
        filtered_.resize((end - begin) * (image_.row_bytes() + 1));
        for (int y = begin; y < end; ++y) filter_row(y, filtered_.data() + (y - begin) * (image_.row_bytes() + 1));
        Strip strip{.adler = isal_adler32(1, filtered_.data(), filtered_.size()), .filtered_bytes = filtered_.size()};
        const std::string_view deflated = deflate(end == image_.height);
        strip.chunk.reserve(deflated.size() + 12);
        append_chunk(strip.chunk, "IDAT", deflated);
        return strip;
    }

private:
    /// Always uses Up: on textures it compresses within a few percent of Paeth, and runs at memory bandwidth both ways.
    void filter_row(int y, std::uint8_t* line) {
        const std::size_t bytes = image_.row_bytes();
        const bool is_16_bit = image_.component_type == ComponentType::u16;
        const std::uint8_t* row = image_.row(y);
        std::uint8_t* __restrict difference = is_16_bit ? difference_.data() : line + 1;
        line[0] = static_cast<std::uint8_t>(PngFilter::up);
        if (y == 0) {
            std::memcpy(difference, row, bytes);
        } else {
            const std::uint8_t* above = image_.row(y - 1);
            for (std::size_t i = 0; i < bytes; ++i) difference[i] = row[i] - above[i];
        }
        if (is_16_bit) swap_byte_pairs(difference, line + 1, bytes);
    }

    std::string_view deflate(bool last) {
        deflated_.resize(filtered_.size() + filtered_.size() / 8 + 1024);
        isal_deflate_init(stream_.get());
        stream_->level = 1;
        stream_->level_buf = workspace_.data();
        stream_->level_buf_size = workspace_.size();
        stream_->flush = last ? NO_FLUSH : SYNC_FLUSH;
        stream_->end_of_stream = last ? 1 : 0;
        // With an empty history, ISA-L hashes the stream's address, which makes the output nondeterministic. The first
        // byte is therefore emitted as a stored block (RFC 1951, 3.2.4) and used as the dictionary.
        const std::array<std::uint8_t, 6> stored_block{0, 1, 0, 0xfe, 0xff, filtered_[0]};
        std::memcpy(deflated_.data(), stored_block.data(), stored_block.size());
        isal_deflate_set_dict(stream_.get(), filtered_.data(), 1);
        stream_->next_in = filtered_.data() + 1;
        stream_->avail_in = filtered_.size() - 1;
        stream_->next_out = deflated_.data() + stored_block.size();
        stream_->avail_out = deflated_.size() - stored_block.size();
        if (isal_deflate(stream_.get()) != COMP_OK || stream_->avail_out == 0)
            throw Error("PNG compression failed in isal_deflate");
        return {reinterpret_cast<const char*>(deflated_.data()), stored_block.size() + stream_->total_out};
    }

    const Image& image_;
    std::unique_ptr<isal_zstream> stream_ = std::make_unique<isal_zstream>();
    std::vector<std::uint8_t> workspace_ = std::vector<std::uint8_t>(ISAL_DEF_LVL1_DEFAULT);
    std::vector<std::uint8_t> difference_, filtered_, deflated_;
};

std::string encode_preamble(const Image& image) {
    constexpr std::array<std::uint8_t, 4> color_types = {0, 4, 2, 6};
    std::string header;
    append_big_endian(header, image.width);
    append_big_endian(header, image.height);
    append(header, std::array<std::uint8_t, 5>{static_cast<std::uint8_t>(8 * get_component_size(image.component_type)),
                                               color_types.at(image.channels - 1)});
    std::string file(png_signature);
    append_chunk(file, "IHDR", header);
    for (const auto& [key, value] : image.metadata) {
        constexpr std::size_t max_key_length = 79;
        if (key.empty() || key.size() > max_key_length) continue;
        const bool ascii = std::ranges::all_of(value, [](unsigned char character) { return character < 128; });
        append_chunk(file, ascii ? "tEXt" : "iTXt", std::string(key).append(ascii ? 1 : 5, '\0').append(value));
    }
    append_chunk(file, "IDAT", "\x78\x01");  // the zlib header
    return file;
}

}  // namespace

std::string encode_png(const Image& image) {
    const int strip_rows = static_cast<int>(strip_bytes / image.row_bytes());
    std::vector<Strip> strips((image.height + strip_rows - 1) / strip_rows);
    parallel_ranges(static_cast<int>(strips.size()), [&](int begin, int end) {
        StripEncoder encoder(image);
        for (int i = begin; i < end; ++i) {
            strips[i] = encoder.encode(i * strip_rows, std::min((i + 1) * strip_rows, image.height));
        }
    });

    std::string file = encode_preamble(image);
    std::size_t size = file.size() + 28;
    for (const Strip& strip : strips) size += strip.chunk.size();
    file.reserve(size);
    std::uint32_t adler = 1;
    for (Strip& strip : strips) {
        file += std::exchange(strip.chunk, {});
        adler = combine_adler32(adler, strip.adler, strip.filtered_bytes);
    }
    std::string trailer;
    append_big_endian(trailer, adler);
    append_chunk(file, "IDAT", trailer);
    append_chunk(file, "IEND", "");
    return file;
}

}  // namespace relief::codec

#include <algorithm>
#include <array>
#include <cstdio>
#include <format>
#include <limits>
#include <memory>
#include <utility>

#include <tiffio.h>

#include "image/codecs/bytes.hpp"
#include "image/half_float.hpp"

namespace relief::codec {
namespace {

/// An in-memory TIFF. Captures libtiff's messages instead of printing them to stderr.
class TiffFile {
public:
    TiffFile(std::string_view bytes, const char* mode) : bytes_(bytes) {
        TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
        TIFFOpenOptionsSetErrorHandlerExtR(options, capture_error, this);
        TIFFOpenOptionsSetWarningHandlerExtR(
            options, [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
        const auto size = [](thandle_t file) -> toff_t { return from_handle(file).bytes_.size(); };
        tiff_.reset(TIFFClientOpenExt(
            "", mode, this, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr, options));
        TIFFOpenOptionsFree(options);
        check_result(tiff_ != nullptr);
    }
    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    operator TIFF*() const { return tiff_.get(); }

    /// libtiff skips tags that point past the end of the file, so a short read is an error even if `success` is true.
    void check_result(bool success) const {
        if (reached_eof_) fail_truncated();
        if (!success) fail_corrupt(error_.data());
    }

    template <typename T>
    [[nodiscard]] T get_field(std::uint32_t tag) const {
        T value{};
        TIFFGetFieldDefaulted(*this, tag, &value);
        return value;
    }

    std::string finish() {
        tiff_.reset();
        return std::move(written_);
    }

private:
    static TiffFile& from_handle(thandle_t handle) { return *static_cast<TiffFile*>(handle); }

    static int capture_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list values) {
        auto& error = from_handle(handle).error_;
        std::vsnprintf(error.data(), error.size(), format, values);
        std::ranges::replace(error, '\n', ' ');
        return 1;
    }

    static tmsize_t read(thandle_t handle, void* dst, tmsize_t count) {
        TiffFile& file = from_handle(handle);
        const std::size_t start = std::min<toff_t>(file.position_, file.bytes_.size());
        const auto copied = static_cast<tmsize_t>(file.bytes_.copy(static_cast<char*>(dst), count, start));
        file.position_ += copied;
        file.reached_eof_ = file.reached_eof_ || copied < count;
        return copied;
    }

    static tmsize_t write(thandle_t handle, void* src, tmsize_t count) {
        TiffFile& file = from_handle(handle);
        file.written_.resize(std::max(file.written_.size(), file.position_ + count));
        std::memcpy(file.written_.data() + file.position_, src, count);
        file.position_ += count;
        file.bytes_ = file.written_;
        return count;
    }

    static toff_t seek(thandle_t handle, toff_t offset, int origin) {
        TiffFile& file = from_handle(handle);
        const toff_t base = origin == SEEK_END ? file.bytes_.size() : (origin == SEEK_CUR ? file.position_ : 0);
        return file.position_ = base + offset;
    }

    std::string_view bytes_;
    std::string written_;
    toff_t position_ = 0;
    bool reached_eof_ = false;
    std::array<char, 200> error_{"invalid or unsupported TIFF"};
    std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

struct SampleLayout {
    int bits, format, samples, photometric;

    explicit SampleLayout(const TiffFile& tiff)
        : bits(tiff.get_field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
          format(tiff.get_field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)),
          samples(tiff.get_field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
          photometric(tiff.get_field<std::uint16_t>(TIFFTAG_PHOTOMETRIC)) {}

    [[nodiscard]] bool is_gray() const { return photometric <= PHOTOMETRIC_MINISBLACK; }
    [[nodiscard]] bool is_float() const { return format == SAMPLEFORMAT_IEEEFP; }

    /// If false, libtiff's RGBA interface converts the image to 8 bits: palettes, packed samples, YCbCr, CMYK.
    [[nodiscard]] bool is_direct() const {
        return photometric <= PHOTOMETRIC_RGB && (bits == 16 || bits == 32 || bits == (is_float() ? 64 : 8));
    }
    [[nodiscard]] int get_channel_count() const { return is_direct() ? std::min(samples, 4) : (is_gray() ? 1 : 3); }
    [[nodiscard]] ComponentType get_component_type() const {
        if (!is_direct() || bits == 8) return ComponentType::u8;
        return bits == 16 && !is_float() ? ComponentType::u16 : ComponentType::f32;
    }
};

/// Signed integers are biased to unsigned, and 32-bit integers are normalized to floats in [0, 1].
void convert_samples(const SampleLayout& layout, std::uint8_t* encoded, std::uint8_t* dst, std::size_t count) {
    const std::size_t size = layout.bits / 8;
    for (std::size_t i = 1; layout.format == SAMPLEFORMAT_INT && i <= count; ++i) encoded[i * size - 1] ^= 0x80;
    auto* floats = reinterpret_cast<float*>(dst);
    if (layout.is_float() && size == 2) {
        floats_from_halves(encoded, floats, count);
    } else if (size == 8) {
        std::copy_n(reinterpret_cast<const double*>(encoded), count, floats);
    } else if (!layout.is_float() && size == 4) {
        const auto* integers = reinterpret_cast<const std::uint32_t*>(encoded);
        for (std::size_t i = 0; i < count; ++i) floats[i] = static_cast<float>(integers[i]) * 0x1p-32F;
    } else {
        std::memcpy(dst, encoded, count * size);
    }
}

/// Strips are treated as full-width tiles. A planar file has one set of tiles per channel.
void read_direct(const TiffFile& tiff, const SampleLayout& layout, Image& image) {
    const bool tiled = TIFFIsTiled(tiff) != 0;
    const bool planar = tiff.get_field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    const std::size_t columns = tiled ? tiff.get_field<std::uint32_t>(TIFFTAG_TILEWIDTH) : image.width;
    const std::size_t rows = std::min<std::size_t>(
        tiff.get_field<std::uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP), image.height);
    const std::size_t samples = planar ? 1 : layout.samples;
    const std::size_t size = get_component_size(image.component_type);
    const std::size_t stored_row = columns * samples * layout.bits / 8;
    if (columns == 0 || rows == 0 || columns > max_image_dimension || samples > 16)
        fail_corrupt(std::format("invalid tile layout: {} x {}, {} samples per pixel", columns, rows, samples));
    std::vector<std::uint8_t> tile(stored_row * rows);
    std::vector<std::uint8_t> line(columns * samples * size);

    const auto read_tile = [&](int plane, int left, int top) {
        const int height = std::min<int>(rows, image.height - top);
        const int width = std::min<int>(columns, image.width - left);
        const auto bytes = static_cast<tmsize_t>(stored_row * height);
        tiff.check_result(
            bytes == (tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), tile.data(), bytes)
                            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), tile.data(), bytes)));
        for (int y = 0; y < height; ++y) {
            std::uint8_t* dst = image.row(top + y) + (left * image.channels + plane) * size;
            const bool same_order = std::cmp_equal(samples, image.channels);
            convert_samples(layout, &tile[y * stored_row], same_order ? dst : line.data(), width * samples);
            for (int x = 0; !same_order && x < width; ++x) {
                std::memcpy(dst + x * image.channels * size, &line[x * samples * size],
                            (planar ? 1 : image.channels) * size);
            }
        }
    };
    for (int plane = 0; plane < (planar ? image.channels : 1); ++plane) {
        for (int top = 0; top < image.height; top += rows) {
            for (int left = 0; left < image.width; left += columns) read_tile(plane, left, top);
        }
    }
}

void read_as_rgba8(const TiffFile& tiff, int orientation, Image& image) {
    std::vector<std::uint32_t> texels(static_cast<std::size_t>(image.width) * image.height);
    tiff.check_result(TIFFReadRGBAImageOriented(tiff, image.width, image.height, texels.data(), orientation, 1) != 0);
    for (std::size_t i = 0; i < texels.size(); ++i) {
        std::memcpy(&image.bytes[i * image.channels], &texels[i], image.channels);
    }
}

void invert_gray(Image& image) {
    const std::size_t size = get_component_size(image.component_type);
    for (std::size_t i = 0; i < image.bytes.size(); ++i) {
        if (i / size % image.channels == 0) image.bytes[i] = ~image.bytes[i];
    }
}

}  // namespace

Image decode_tiff(std::string_view bytes, DecodeScope scope) {
    const TiffFile tiff(bytes, "r");
    const SampleLayout layout(tiff);
    Image image = make_unallocated_image(tiff.get_field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                                         tiff.get_field<std::uint32_t>(TIFFTAG_IMAGELENGTH), layout.get_channel_count(),
                                         layout.get_component_type());
    if (scope == DecodeScope::header) return image;

    allocate_pixels(image, bytes.size(), std::size_t{1} << 16);
    const int orientation = tiff.get_field<std::uint16_t>(TIFFTAG_ORIENTATION);
    if (layout.is_direct()) {
        read_direct(tiff, layout, image);
        if (layout.photometric == PHOTOMETRIC_MINISWHITE && image.component_type != ComponentType::f32)
            invert_gray(image);
    } else {
        read_as_rgba8(tiff, orientation, image);
    }
    flip_image(image, orientation == ORIENTATION_BOTLEFT || orientation == ORIENTATION_BOTRIGHT,
               orientation == ORIENTATION_TOPRIGHT || orientation == ORIENTATION_BOTRIGHT);
    if (const char* description = tiff.get_field<char*>(TIFFTAG_IMAGEDESCRIPTION)) unpack_metadata(description, image);
    return image;
}

std::string encode_tiff(const Image& image) {
    constexpr std::size_t strip_bytes = std::size_t{1} << 18;
    const bool is_float = image.component_type == ComponentType::f32;
    const bool needs_big_tiff = image.bytes.size() > std::numeric_limits<std::int32_t>::max();
    const int strip_rows = static_cast<int>(strip_bytes / image.row_bytes());
    TiffFile tiff("", needs_big_tiff ? "w8" : "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, image.width);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, image.height);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, image.channels);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8 * get_component_size(image.component_type));
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, image.channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, strip_rows);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 1);
    TIFFSetField(tiff, TIFFTAG_PREDICTOR, is_float ? PREDICTOR_NONE : PREDICTOR_HORIZONTAL);
    const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    if (image.has_alpha()) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
    if (!image.metadata.empty()) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, pack_metadata(image).c_str());

    std::vector<std::uint8_t> strip;  // a copy, because libtiff may modify its input
    for (int top = 0; top < image.height; top += strip_rows) {
        strip.assign(image.row(top), image.row(std::min(top + strip_rows, image.height)));
        tiff.check_result(TIFFWriteEncodedStrip(tiff, top / strip_rows, strip.data(), std::ssize(strip)) >= 0);
    }
    return tiff.finish();
}

}  // namespace relief::codec

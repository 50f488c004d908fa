// libjpeg reports errors through a callback that must not return. Throwing from it is safe: jpeg_destroy() frees
// everything that the unwound frames own.
#include "image/codecs/jpeg.hpp"

#include <array>
#include <cstdio>

#include <jpeglib.h>

// Must be included after jpeglib.h.
#include <jerror.h>

#include "image/codecs/bytes.hpp"

namespace relief::codec {
namespace {

[[noreturn]] void throw_jpeg_error(j_common_ptr codec) {
    if (codec->err->msg_code == JWRN_JPEG_EOF || codec->err->msg_code == JWRN_HIT_MARKER) fail_truncated();
    std::array<char, JMSG_LENGTH_MAX> message{};
    codec->err->format_message(codec, message.data());
    fail_corrupt(message.data());
}

/// Treats most warnings as errors: libjpeg would otherwise continue and fill the missing pixels with gray.
void handle_jpeg_message(j_common_ptr codec, int level) {
    const int code = codec->err->msg_code;
    const bool is_benign = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                           code == JWRN_NOT_SEQUENTIAL;
    if (level < 0 && !is_benign) throw_jpeg_error(codec);
}

template <typename Codec>
struct JpegContext {
    Codec codec{};
    jpeg_error_mgr errors{};

    JpegContext() {
        codec.err = jpeg_std_error(&errors);
        errors.error_exit = throw_jpeg_error;
        errors.emit_message = handle_jpeg_message;
    }
    JpegContext(const JpegContext&) = delete;
    JpegContext& operator=(const JpegContext&) = delete;
    ~JpegContext() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&codec)); }
};

/// A libjpeg destination manager that appends to a string.
struct Destination : jpeg_destination_mgr {
    std::string file;

    Destination() : jpeg_destination_mgr() {
        init_destination = [](j_compress_ptr codec) { from_handle(codec).grow(); };
        empty_output_buffer = [](j_compress_ptr codec) { return from_handle(codec).grow(); };
        term_destination = [](j_compress_ptr codec) {
            from_handle(codec).file.resize(from_handle(codec).file.size() - codec->dest->free_in_buffer);
        };
    }

    static Destination& from_handle(j_compress_ptr codec) { return *static_cast<Destination*>(codec->dest); }

    boolean grow() {
        free_in_buffer = std::size_t{1} << 16;
        next_output_byte = append_zeros(file, free_in_buffer);
        return TRUE;
    }
};

}  // namespace

Image decode_jpeg(std::string_view bytes, DecodeScope scope) {
    JpegContext<jpeg_decompress_struct> context;
    jpeg_decompress_struct& jpeg = context.codec;
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, as_uint8_pointer(bytes), bytes.size());
    jpeg_read_header(&jpeg, TRUE);
    if (jpeg.num_components != 1 && jpeg.num_components != 3) throw Error("is a CMYK JPEG; save it as RGB");
    Image image = make_unallocated_image(jpeg.image_width, jpeg.image_height, jpeg.num_components, ComponentType::u8);
    if (scope == DecodeScope::header) return image;

    allocate_pixels(image, bytes.size(), jpeg.arith_code != 0 ? image.row_bytes() * image.height : 4096);
    jpeg_start_decompress(&jpeg);
    std::vector<JSAMPROW> rows(image.height);
    for (int y = 0; y < image.height; ++y) rows[y] = image.row(y);
    while (jpeg.output_scanline < jpeg.output_height) {
        jpeg_read_scanlines(&jpeg, &rows[jpeg.output_scanline], jpeg.output_height - jpeg.output_scanline);
    }
    jpeg_finish_decompress(&jpeg);
    return image;
}

std::string encode_jpeg(const Image& image) {
    return encode_jpeg(image, 95);
}

std::string encode_jpeg(const Image& image, int quality) {
    Destination destination;
    JpegContext<jpeg_compress_struct> context;
    jpeg_compress_struct& jpeg = context.codec;
    jpeg_create_compress(&jpeg);
    jpeg.dest = &destination;
    jpeg.image_width = image.width;
    jpeg.image_height = image.height;
    jpeg.input_components = image.channels;
    jpeg.in_color_space = image.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, quality, TRUE);
    // Subsampled chroma would halve a normal map's resolution.
    jpeg.comp_info[0].h_samp_factor = jpeg.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&jpeg, TRUE);
    for (int y = 0; y < image.height; ++y) {
        auto* row = const_cast<JSAMPROW>(image.row(y));
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    return std::move(destination.file);
}

}  // namespace relief::codec

// PNG decoding and encoding, compared with libpng at its fast settings.
#include <format>

#include <png.h>

#include "base/files.hpp"
#include "base/parallel.hpp"
#include "bench.hpp"
#include "fixtures/paths.hpp"
#include "material/cone_file.hpp"
#include "material/height_file.hpp"
#include "relief/material.hpp"

namespace relief::bench {
namespace {

constexpr int zlib_rle_strategy = 3;  // Z_RLE

/// Uses zlib level 1. `fast` selects the Up filter and Z_RLE; otherwise the filter is chosen per row, as in most files.
std::string write_with_libpng(const Image& image, bool fast) {
    std::string file;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const auto append = [](png_structp writer, png_bytep bytes, std::size_t count) {
        static_cast<std::string*>(png_get_io_ptr(writer))->append(reinterpret_cast<char*>(bytes), count);
    };
    png_set_write_fn(png, &file, append, nullptr);
    png_set_compression_level(png, 1);
    if (fast) png_set_compression_strategy(png, zlib_rle_strategy);
    if (fast) png_set_filter(png, 0, PNG_FILTER_UP);
    png_set_IHDR(png, info, image.width, image.height, 8 * get_component_size(image.component_type),
                 image.channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB, 0, 0, 0);
    png_write_info(png, info);
    png_set_swap(png);
    for (int y = 0; y < image.height; ++y) png_write_row(png, image.row(y));
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    return file;
}

Image read_with_libpng(std::string_view file, const ImageInfo& image_info) {
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &file, [](png_structp reader, png_bytep destination, std::size_t count) {
        auto& remaining = *static_cast<std::string_view*>(png_get_io_ptr(reader));
        remaining.remove_prefix(remaining.copy(reinterpret_cast<char*>(destination), count));
    });
    png_read_info(png, info);
    png_set_swap(png);
    Image image(image_info);
    for (int y = 0; y < image.height; ++y) png_read_row(png, image.row(y), nullptr);
    png_destroy_read_struct(&png, &info, nullptr);
    return image;
}

/// libpng is single-threaded, so Relief is timed both on one thread and on all.
void compare_with_libpng(const std::string& job, const std::function<void()>& libpng_job,
                         const std::function<void()>& relief_job, const std::function<std::string()>& format_sizes) {
    const double libpng_seconds = measure_min_seconds(2, libpng_job);
    double single_thread_seconds = 0;
    run_with_thread_limit(1, [&] { single_thread_seconds = measure_min_seconds(2, relief_job); });
    print_row({job, format_milliseconds(libpng_seconds), format_milliseconds(single_thread_seconds),
               format_milliseconds(measure_min_seconds(2, relief_job)),
               std::format("{:.2f}", single_thread_seconds / libpng_seconds), format_sizes()});
}

void compare_reading(const std::string& job, const Image& image, bool fast) {
    const std::string file = write_with_libpng(image, fast);
    if (decode_image(file, job).bytes != read_with_libpng(file, image).bytes)
        throw Error(job, "decode_image and libpng returned different pixels");
    compare_with_libpng(
        job, [&] { read_with_libpng(file, image); }, [&] { decode_image(file, job); },
        [&] { return std::format("{:.1f}", file.size() / 1e6); });
}

void compare_writing(const std::string& job, const Image& image) {
    std::string libpng_file;
    std::string relief_file;
    compare_with_libpng(
        job, [&] { libpng_file = write_with_libpng(image, true); }, [&] { relief_file = encode_image(image, "a.png"); },
        [&] { return std::format("{:.1f}, {:.1f}", libpng_file.size() / 1e6, relief_file.size() / 1e6); });
}

void run_image_benchmark() {
    require_data();
    const MaterialSource wall = find_materials(test::get_data_path("materials/plastered_stone_wall")).at(0);
    const Image normal = read_image(wall.maps.at(TextureSlot::normal).file.path);
    const Image height = read_image(wall.maps.at(TextureSlot::height).file.path);
    const ConeMap map = bake_surface({.normal = &normal, .height = &height}).cone_map;
    const Image normals = resize_image(normal, height.width, height.height);

    print_header({"job", "libpng, ms", "Relief on 1 thread, ms", std::format("on {}, ms", get_thread_count()),
                  "1 thread ÷ libpng", "file, MB (libpng's, Relief's)"});
    compare_reading("read 16-bit heights", to_image(map.heights), true);
    compare_reading("read 8-bit normals, all filters", normals, false);
    compare_writing("write a 16-bit cone map", cone_map_to_image(map));
    compare_writing("write 8-bit normals", normals);

    // `relief cone` excluding the cone search, compared with libpng's decoding and encoding alone.
    const test::TempDirectory temp_directory;
    const std::string file = write_with_libpng(to_image(map.heights), true);
    const std::filesystem::path input = temp_directory.write("height.png", file);
    const Image cones = cone_map_to_image(map);
    const auto libpng_job = [&] {
        read_with_libpng(file, {height.width, height.height, 1, ComponentType::u16});
        write_with_libpng(cones, true);
    };
    const auto relief_job = [&] {
        const ConeFileOptions options{.search = [&](const auto&...) { return map.cones; }};
        write_file(temp_directory / "cone.png", bake_cone_file(read_heights(input, {}), "cone.png", options));
    };
    compare_with_libpng("`cone` less its search, with the disk", libpng_job, relief_job, [] { return ""; });
}

const BenchmarkRegistration benchmark("images", "PNG at 4096²", run_image_benchmark);

}  // namespace
}  // namespace relief::bench

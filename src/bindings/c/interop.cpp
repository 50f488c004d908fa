#include "bindings/c/interop.hpp"

#include <format>
#include <thread>
#include <utility>

#include "base/parallel.hpp"
#include "material/height_file.hpp"

namespace relief {
namespace {

ImageInfo validate_image(const relief_image& view) {
    if (std::min(view.width, view.height) < 1 || std::max(view.width, view.height) > max_image_dimension) {
        throw BadArgument(std::format("image size is {} x {}, but width and height must be from 1 to {}", view.width,
                                      view.height, max_image_dimension));
    }
    if (view.pixels == nullptr) throw BadArgument("image.pixels is null");
    if (view.channels < 1 || view.channels > 4) {
        throw BadArgument(std::format("image must have 1 to 4 channels, but has {}", view.channels));
    }
    if (static_cast<unsigned>(view.component_type) > RELIEF_F32) {
        throw BadArgument(std::format("image.component_type has the invalid enum value {}",
                                      static_cast<unsigned>(view.component_type)));
    }
    const ImageInfo info{view.width, view.height, view.channels, static_cast<ComponentType>(view.component_type)};
    if (view.row_bytes != 0 && std::cmp_less(std::abs(view.row_bytes), info.row_bytes())) {
        throw BadArgument(
            std::format("image.row_bytes is {}, but a row needs {} bytes", view.row_bytes, info.row_bytes()));
    }
    return info;
}

/// Appends to a reserved vector, because zero-initializing it would double the cost.
template <typename T>
std::vector<T> copy_rows(const relief_image& view, const ImageInfo& info) {
    const auto row_stride = view.row_bytes == 0 ? static_cast<std::ptrdiff_t>(info.row_bytes()) : view.row_bytes;
    const std::size_t count = info.row_bytes() / sizeof(T);
    std::vector<T> components;
    components.reserve(count * info.height);
    for (int y = 0; y < info.height; ++y) {
        const auto* row = reinterpret_cast<const T*>(static_cast<const char*>(view.pixels) + y * row_stride);
        components.insert(components.end(), row, row + count);
    }
    return components;
}

}  // namespace

Image copy_image(const relief_image& view) {
    Image image;
    static_cast<ImageInfo&>(image) = validate_image(view);
    image.bytes = copy_rows<std::uint8_t>(view, image);
    return image;
}

HeightMap copy_heights(const relief_image& view, const std::filesystem::path& name) {
    const ImageInfo info = validate_image(view);
    if (info.channels != 1 || info.component_type != ComponentType::u16)
        return image_to_heights(copy_image(view), name, {});
    HeightMap heights;
    heights.width = info.width;
    heights.height = info.height;
    heights.texels = copy_rows<std::uint16_t>(view, info);
    return heights;
}

void run_with_callback(int threads, const std::function<bool(std::string_view, float)>& on_progress,
                       const std::function<void(const Progress&)>& job) {
    if (threads < 0) throw BadArgument(std::format("threads must be non-negative, but is {}", threads));
    std::atomic<bool> cancel = false;
    const auto report = [&, caller = std::this_thread::get_id()](std::string_view stage, float fraction) {
        if (std::this_thread::get_id() != caller || on_progress(stage, fraction)) return;
        cancel = true;
        throw Cancelled();
    };
    run_with_thread_limit(threads, [&] { job({report, &cancel}); });
}

}  // namespace relief

#include "image/components.hpp"

#include <array>
#include <cmath>

#include "base/parallel.hpp"

namespace relief {
namespace {

constexpr int missing_channel = -1;

/// Returns the index of `channel` in a texel of `channels` components, or `missing_channel`.
int get_channel_index(int channels, Channel channel) {
    if (channel == Channel::a) return channels % 2 == 0 ? channels - 1 : missing_channel;
    return channels < 3 ? 0 : static_cast<int>(channel);
}

/// A compile-time stride lets the compiler vectorize.
template <int FromStride, typename To, typename From>
void gather(const From* __restrict src, To* __restrict dst, int count) {
    for (int i = 0; i < count; ++i) dst[i] = convert_component<To>(src[i * FromStride]);
}

template <typename To, typename From>
void copy_components(const From* src, int src_stride, To* dst, int dst_stride, int count) {
    if (dst_stride == 1) {
        constexpr std::array gathers = {gather<1, To, From>, gather<2, To, From>, gather<3, To, From>,
                                        gather<4, To, From>};
        gathers[src_stride - 1](src, dst, count);
        return;
    }
    for (int i = 0; i < count; ++i) dst[i * dst_stride] = convert_component<To>(src[i * src_stride]);
}

template <typename To>
void copy_channel(const Image& image, int y, Channel channel, To* dst, int dst_stride) {
    const int index = get_channel_index(image.channels, channel);
    if (index == missing_channel) {
        for (int x = 0; x < image.width; ++x) dst[x * dst_stride] = unorm_max<To>;
        return;
    }
    visit_component_type(image.component_type, [&]<typename From>(From) {
        copy_components(image.row<From>(y) + index, image.channels, dst, dst_stride, image.width);
    });
}

template <typename T>
const std::vector<float>& get_srgb_to_linear_table() {
    static const std::vector<float> table = [] {
        std::vector<float> values(unorm_max<T> + 1);
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = linear_from_srgb(float(i) / unorm_max<T>);
        return values;
    }();
    return table;
}

/// Indexed by a 16-bit linear value. Where the curve is steepest, one step is 1/20 of an 8-bit sRGB step.
const std::vector<std::uint8_t>& get_linear_to_srgb_table() {
    static const std::vector<std::uint8_t> table = [] {
        std::vector<std::uint8_t> srgb_values;
        for (int srgb_value = 0; srgb_value < 255; ++srgb_value) {
            srgb_values.resize(static_cast<std::size_t>(linear_from_srgb((srgb_value + 0.5F) / 255) * 65535) + 1,
                               srgb_value);
        }
        srgb_values.resize(65536, 255);
        return srgb_values;
    }();
    return table;
}

Image convert_channels(const Image& image, int channels, ComponentType component_type) {
    Image result(image.width, image.height, channels, component_type);
    parallel_ranges(image.height, [&](int begin, int end) {
        visit_component_type(component_type, [&]<typename To>(To) {
            for (int y = begin; y < end; ++y) {
                for (int c = 0; c < channels; ++c) {
                    const Channel channel = result.has_alpha() && c == channels - 1 ? Channel::a : Channel(c);
                    copy_channel(image, y, channel, result.row<To>(y) + c, channels);
                }
            }
        });
    });
    return result;
}

Image convert_components(const Image& image, ComponentType component_type, ColorSpace color_space) {
    Image result(image.width, image.height, image.channels, component_type);
    parallel_ranges(image.height, [&](int begin, int end) {
        std::vector<float> values(static_cast<std::size_t>(image.width) * image.channels);
        for (int y = begin; y < end; ++y) {
            load_row(image, y, color_space, values.data());
            store_row(result, y, color_space, values.data());
        }
    });
    return result;
}

}  // namespace

// The sRGB transfer function, IEC 61966-2-1.
float linear_from_srgb(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

float srgb_from_linear(float linear) {
    return linear <= 0.0031308F ? linear * 12.92F : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

void load_row(const Image& image, int y, ColorSpace color_space, float* values) {
    const int count = image.width * image.channels;
    visit_component_type(image.component_type, [&]<typename T>(T) {
        const T* row = image.row<T>(y);
        if constexpr (std::is_integral_v<T>) {
            if (color_space == ColorSpace::srgb) {
                const float* linear = get_srgb_to_linear_table<T>().data();
                for (int i = 0; i < count; ++i) values[i] = linear[row[i]];
                if (image.has_alpha()) copy_channel(image, y, Channel::a, values + image.channels - 1, image.channels);
                return;
            }
        }
        gather<1>(row, values, count);
    });
}

void store_row(Image& image, int y, ColorSpace color_space, const float* values) {
    const int count = image.width * image.channels;
    visit_component_type(image.component_type, [&]<typename T>(T) {
        T* row = image.row<T>(y);
        if (color_space == ColorSpace::linear || image.component_type == ComponentType::f32)
            return gather<1>(values, row, count);
        if (image.component_type == ComponentType::u8) {
            const std::uint8_t* srgb_values = get_linear_to_srgb_table().data();
            for (int i = 0; i < count; ++i) row[i] = srgb_values[convert_component<std::uint16_t>(values[i])];
        } else {
            for (int i = 0; i < count; ++i) row[i] = convert_component<T>(srgb_from_linear(values[i]));
        }
        const int alpha = get_channel_index(image.channels, Channel::a);
        if (alpha != missing_channel)
            copy_components(values + alpha, image.channels, row + alpha, image.channels, image.width);
    });
}

float Image::at(int x, int y, int channel) const {
    return visit_component_type(
        component_type, [&]<typename T>(T) { return convert_component<float>(row<T>(y)[x * channels + channel]); });
}

template <typename T>
Array2D<T> extract_channel(const Image& image, Channel channel) {
    Array2D<T> result(image.width, image.height);
    parallel_ranges(image.height, [&](int begin, int end) {
        for (int y = begin; y < end; ++y) copy_channel(image, y, channel, result.row(y), 1);
    });
    return result;
}

template <typename T>
void set_channel(Image& image, int channel, const Array2D<T>& source) {
    parallel_ranges(image.height, [&](int begin, int end) {
        visit_component_type(image.component_type, [&]<typename To>(To) {
            for (int y = begin; y < end; ++y) {
                copy_components(source.row(y), 1, image.row<To>(y) + channel, image.channels, image.width);
            }
        });
    });
}

template <typename T>
Image to_image(const Array2D<T>& source) {
    Image image(source.width, source.height, 1, component_type_v<T>);
    set_channel(image, 0, source);
    return image;
}

template Array2D<std::uint8_t> extract_channel(const Image&, Channel);
template Array2D<std::uint16_t> extract_channel(const Image&, Channel);
template Array2D<float> extract_channel(const Image&, Channel);
template void set_channel(Image&, int, const Array2D<std::uint8_t>&);
template void set_channel(Image&, int, const Array2D<std::uint16_t>&);
template void set_channel(Image&, int, const Array2D<float>&);
template Image to_image(const Array2D<std::uint8_t>&);
template Image to_image(const Array2D<std::uint16_t>&);
template Image to_image(const Array2D<float>&);

Image convert_image(const Image& image, int channels, ComponentType component_type, ColorSpace color_space) {
    if (channels == image.channels && component_type == image.component_type) return image;
    const bool needs_transfer_function =
        color_space == ColorSpace::srgb &&
        (component_type == ComponentType::f32) != (image.component_type == ComponentType::f32);
    Image result;
    if (channels == image.channels) {
        result =
            convert_components(image, component_type, needs_transfer_function ? ColorSpace::srgb : ColorSpace::linear);
    } else if (needs_transfer_function) {
        result =
            convert_components(convert_channels(image, channels, image.component_type), component_type, color_space);
    } else {
        result = convert_channels(image, channels, component_type);
    }
    result.metadata = image.metadata;
    return result;
}

}  // namespace relief

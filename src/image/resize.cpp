#include <algorithm>
#include <array>
#include <cmath>

#include "base/parallel.hpp"
#include "image/components.hpp"

namespace relief {
namespace {

struct Tap {
    int source;
    float weight;
};

/// Precomputed filter taps for each destination texel along one axis.
class AxisFilter {
public:
    AxisFilter(int src_size, int dst_size, WrapMode wrap_mode) {
        const double scale = static_cast<double>(src_size) / dst_size;
        for (int i = 0; i < dst_size; ++i) {
            if (dst_size > src_size) {
                add_linear_taps((i + 0.5) * scale - 0.5, src_size, wrap_mode);
            } else {
                add_box_taps(static_cast<double>(i) * src_size / dst_size,
                             static_cast<double>(i + 1) * src_size / dst_size);
            }
            starts_.push_back(taps_.size());
        }
    }

    std::span<const Tap> operator[](int i) const { return {taps_.data() + starts_[i], taps_.data() + starts_[i + 1]}; }

private:
    void add_linear_taps(double position, int size, WrapMode wrap_mode) {
        const int lower_index = static_cast<int>(std::floor(position));
        const auto fraction = static_cast<float>(position - lower_index);
        taps_.push_back({wrap_index(lower_index, size, wrap_mode), 1 - fraction});
        taps_.push_back({wrap_index(lower_index + 1, size, wrap_mode), fraction});
    }

    void add_box_taps(double begin, double end) {
        for (int i = static_cast<int>(begin); i < end; ++i) {
            const double covered = std::min<double>(i + 1, end) - std::max<double>(i, begin);
            taps_.push_back({i, static_cast<float>(covered / (end - begin))});
        }
    }

    std::vector<Tap> taps_;
    std::vector<std::size_t> starts_{0};
};

template <int Channels>
void filter_row(const AxisFilter& filter, const float* __restrict src, float* __restrict dst, int width) {
    for (int x = 0; x < width; ++x) {
        std::array<float, Channels> sum{};
        for (const Tap& tap : filter[x]) {
#pragma GCC unroll 4
            for (int c = 0; c < Channels; ++c) sum[c] += tap.weight * src[tap.source * Channels + c];
        }
        std::ranges::copy(sum, dst + x * Channels);
    }
}

/// Premultiplies or unpremultiplies by alpha. Adding `min_weight` preserves the color of fully transparent regions.
template <typename Operation>
void apply_alpha_weight(std::vector<float>& values, int channels, Operation operation) {
    constexpr float min_weight = 1.0F / 1024;
    for (std::size_t i = 0; i < values.size(); i += channels) {
        const float weight = values[i + channels - 1] + min_weight;
        for (int c = 0; c < channels - 1; ++c) values[i + c] = operation(values[i + c], weight);
    }
}

}  // namespace

ImageInfo fit_extent(ImageInfo info, int max_dimension) {
    const int larger_dimension = std::max(info.width, info.height);
    if (larger_dimension <= max_dimension) return info;
    info.width = std::max((info.width * max_dimension + larger_dimension / 2) / larger_dimension, 1);
    info.height = std::max((info.height * max_dimension + larger_dimension / 2) / larger_dimension, 1);
    return info;
}

Image resize_image(const Image& image, int width, int height, ColorSpace color_space, WrapModes wrap_modes) {
    if (width == image.width && height == image.height) return image;
    constexpr std::array row_filters = {filter_row<1>, filter_row<2>, filter_row<3>, filter_row<4>};
    const AxisFilter horizontal_filter(image.width, width, wrap_modes.u);
    const AxisFilter vertical_filter(image.height, height, wrap_modes.v);
    const bool weighted = color_space == ColorSpace::srgb && image.has_alpha();
    Image result(width, height, image.channels, image.component_type);
    parallel_ranges(height, [&](int begin, int end) {
        std::vector<float> source(static_cast<std::size_t>(image.width) * image.channels);
        std::vector<float> blended(source.size());
        std::vector<float> resized(static_cast<std::size_t>(width) * image.channels);
        for (int y = begin; y < end; ++y) {
            std::ranges::fill(blended, 0.0F);
            for (const Tap tap : vertical_filter[y]) {
                load_row(image, tap.source, color_space, source.data());
                if (weighted) apply_alpha_weight(source, image.channels, std::multiplies());
                for (std::size_t i = 0; i < source.size(); ++i) blended[i] += tap.weight * source[i];
            }
            row_filters[image.channels - 1](horizontal_filter, blended.data(), resized.data(), width);
            if (weighted) apply_alpha_weight(resized, image.channels, std::divides());
            store_row(result, y, color_space, resized.data());
        }
    });
    return result;
}

std::vector<Image> generate_mips(Image base, ColorSpace color_space) {
    std::vector<Image> levels;
    levels.push_back(std::move(base));
    while (levels.back().width > 1 || levels.back().height > 1) {
        const Image& last = levels.back();
        levels.push_back(resize_image(last, std::max(last.width / 2, 1), std::max(last.height / 2, 1), color_space));
    }
    return levels;
}

}  // namespace relief

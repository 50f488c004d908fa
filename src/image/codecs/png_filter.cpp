#include "image/codecs/png_filter.hpp"

#include <cstring>
#include <format>
#include <utility>

#include "image/codecs/codecs.hpp"

namespace relief::codec {
namespace {

// Each texel depends on its left neighbor, so SIMD runs across the bytes of one texel: at most eight.
using Lanes = std::int16_t __attribute__((vector_size(16)));
using Bytes = std::uint8_t __attribute__((vector_size(8)));

Lanes load_lanes(const std::uint8_t* bytes) {
    Bytes narrow;
    std::memcpy(&narrow, bytes, sizeof narrow);
    return __builtin_convertvector(narrow, Lanes);
}

Lanes abs_lanes(Lanes value) {
    const Lanes negated = -value;
    return value > negated ? value : negated;
}

Lanes paeth(Lanes left, Lanes above, Lanes upper_left) {
    const Lanes distance_left = abs_lanes(above - upper_left);
    const Lanes distance_above = abs_lanes(left - upper_left);
    const Lanes distance_upper_left = abs_lanes(left + (above - upper_left - upper_left));
    const Lanes other = distance_above > distance_upper_left ? upper_left : above;
    return distance_left > (distance_above < distance_upper_left ? distance_above : distance_upper_left) ? other : left;
}

/// Lanes past `texel_bytes` hold unspecified values, which the next texel overwrites.
template <typename Predict>
void add_predictions(int texel_bytes, const std::uint8_t* filtered, const std::uint8_t* above, std::uint8_t* row,
                     std::size_t bytes, Predict predict) {
    Lanes left{};
    Lanes upper_left{};
    for (std::size_t i = 0; i < bytes; i += texel_bytes) {
        const Lanes up = load_lanes(above + i);
        left = (load_lanes(filtered + i) + predict(left, up, upper_left)) & 255;
        upper_left = up;
        const Bytes narrow = __builtin_convertvector(left, Bytes);
        std::memcpy(row + i, &narrow, sizeof narrow);
    }
}

}  // namespace

void unfilter_row(PngFilter filter, int texel_bytes, const std::uint8_t* __restrict filtered,
                  const std::uint8_t* __restrict above, std::uint8_t* __restrict row, std::size_t bytes) {
    const auto add = [&](auto predict) { add_predictions(texel_bytes, filtered, above, row, bytes, predict); };
    switch (filter) {
    case PngFilter::none:
        std::memcpy(row, filtered, bytes);
        return;
    case PngFilter::sub:
        return add([](Lanes left, Lanes, Lanes) { return left; });
    case PngFilter::up:
        for (std::size_t i = 0; i < bytes; ++i) row[i] = filtered[i] + above[i];
        return;
    case PngFilter::average:
        return add([](Lanes left, Lanes up, Lanes) { return (left + up) >> 1; });
    case PngFilter::paeth:
        return add([](Lanes left, Lanes up, Lanes upper_left) { return paeth(left, up, upper_left); });
    }
    fail_corrupt(std::format("invalid PNG filter type {}", std::to_underlying(filter)));
}

}  // namespace relief::codec

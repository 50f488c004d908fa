#include "heightfield/cone_filter.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace relief {
namespace {

template <typename Reduce>
void filter_3x3(const ConeCodes& codes, WrapModes wrap_modes, ConeCodes& result, Reduce reduce) {
    parallel_ranges(codes.height, [&](int begin, int end) {
        const int width = codes.width;
        std::vector<std::uint8_t> padded(width + 2);
        std::uint8_t* column = padded.data() + 1;
        for (int y = begin; y < end; ++y) {
            const std::uint8_t* north = codes.row(wrap_index(y - 1, codes.height, wrap_modes.v));
            const std::uint8_t* center = codes.row(y);
            const std::uint8_t* south = codes.row(wrap_index(y + 1, codes.height, wrap_modes.v));
            std::uint8_t* out = result.row(y);
            for (int x = 0; x < width; ++x) column[x] = reduce(reduce(north[x], center[x]), south[x]);
            column[-1] = column[wrap_index(-1, width, wrap_modes.u)];
            column[width] = column[wrap_index(width, width, wrap_modes.u)];
            for (int x = 0; x < width; ++x) out[x] = reduce(reduce(column[x - 1], column[x]), column[x + 1]);
        }
    });
}

}  // namespace

void apply_min_filter(const ConeCodes& codes, WrapModes wrap_modes, ConeCodes& result) {
    filter_3x3(codes, wrap_modes, result, [](std::uint8_t a, std::uint8_t b) { return std::min(a, b); });
}

void apply_max_filter(const ConeCodes& codes, WrapModes wrap_modes, ConeCodes& result) {
    filter_3x3(codes, wrap_modes, result, [](std::uint8_t a, std::uint8_t b) { return std::max(a, b); });
}

}  // namespace relief

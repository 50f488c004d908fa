// Exhaustive search near the apex, where bounds cull little. Each offset costs one 16-bit load and one maximum per row
// of apexes, and the eight symmetric offsets at one distance share the remaining work.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "heightfield/cone_search.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "heightfield/cone_near.cpp"
#include <hwy/foreach_target.h>

#include "heightfield/cone_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace relief::HWY_NAMESPACE {
namespace {

constexpr int radius = cone_near_radius;
constexpr int margin = 32;
constexpr int row_length = cone_tile_size + 2 * margin;
static_assert(radius <= margin);

constexpr hn::CappedTag<std::uint16_t, 2 * cone_lanes> u16_tag;

struct alignas(64) Row : std::array<std::uint16_t, row_length> {};

/// A row's heights in each quadrant: 0 where the texel does not limit.
using QuadrantRows = std::array<Row, 4>;

/// Per vertical offset, the maximum of the rows at that distance above and below, for the right and left quadrants.
struct FoldedRows {
    std::array<Row, radius + 1> right;
    std::array<Row, radius + 1> left;
};

struct Offset {
    int x;
    int y;
    float inverse_distance;  ///< 1 / distance
};

constexpr int count_offsets() {
    int count = 0;
    for (int x = 1; x <= radius; ++x) {
        for (int y = 0; y <= x && x * x + y * y <= radius * radius; ++y) ++count;
    }
    return count;
}

using Offsets = std::array<Offset, count_offsets()>;

/// The offsets within `radius` in one octant; the other seven follow by symmetry.
constexpr Offsets offsets = [] {
    Offsets result{};
    Offset* next = result.data();
    for (int x = 1; x <= radius; ++x) {
        for (int y = 0; y <= x && x * x + y * y <= radius * radius; ++y) {
            double distance = x;
            for (int step = 0; step < 8; ++step) distance = (distance + (x * x + y * y) / distance) / 2;
            *next++ = {x, y, static_cast<float>(1 / distance)};
        }
    }
    return result;
}();

void read_row(const ConePyramid& pyramid, int left, int y, Row& heights, QuadrantRows& rows) {
    y = wrap_index(y, pyramid.height, pyramid.options.edge.v);
    const ConeBlock* blocks = &pyramid.blocks(0, y / cone_fanout);
    const int lane = y % cone_fanout * cone_fanout;
    std::array<std::uint8_t, row_length> limit_masks{};
    constexpr int first = (margin - radius) / cone_fanout * cone_fanout;
    for (int i = first; i < row_length - first; i += cone_fanout) {
        const int x = left - margin + i;
        if (x >= 0 && x + cone_fanout <= pyramid.width) {
            std::memcpy(&heights[i], &blocks[x / cone_fanout].heights[lane], cone_fanout * sizeof(std::uint16_t));
            std::memcpy(&limit_masks[i], &blocks[x / cone_fanout].limit_masks[lane], cone_fanout);
            continue;
        }
        for (int k = 0; k < cone_fanout; ++k) {
            const int source = wrap_index(x + k, pyramid.width, pyramid.options.edge.u);
            heights[i + k] = blocks[source / cone_fanout].heights[lane + source % cone_fanout];
            limit_masks[i + k] = blocks[source / cone_fanout].limit_masks[lane + source % cone_fanout];
        }
    }
    for (int i = 0; i < row_length; i += hn::Lanes(u16_tag)) {
        const auto quadrants =
            PromoteTo(u16_tag, LoadU(hn::Rebind<std::uint8_t, decltype(u16_tag)>(), &limit_masks[i]));
        for (int quadrant = 0; quadrant < 4; ++quadrant) {
            const auto limiting = TestBit(quadrants, Set(u16_tag, 1 << quadrant));
            Store(IfThenElseZero(limiting, Load(u16_tag, &heights[i])), u16_tag, &rows[quadrant][i]);
        }
    }
}

/// Returns the maximum limiting height at `offset` and its reflections, for the apexes starting at `i`.
template <typename Tag>
HWY_INLINE auto get_max_height(Tag tag, const FoldedRows& folded, const Offset& offset, std::ptrdiff_t i) {
    const auto load_pair = [&](int x, int y) HWY_ATTR {
        return Max(LoadU(tag, folded.right[y].data() + x + i), LoadU(tag, folded.left[y].data() - x + i));
    };
    return Max(load_pair(offset.x, offset.y), load_pair(offset.y, offset.x));
}

class NearSearch {
public:
    explicit NearSearch(const ConePyramid& pyramid) : radius_scale_(pyramid.get_radius_scale()) {}

    void fold_rows(int y) {
        for (int dy = 0; dy <= radius; ++dy) {
            const QuadrantRows& below = get_quadrant_rows(y + dy);
            const QuadrantRows& above = get_quadrant_rows(y - dy);
            for (int i = 0; i < row_length; i += hn::Lanes(u16_tag)) {
                Store(Max(Load(u16_tag, &below[0][i]), Load(u16_tag, &above[2][i])), u16_tag, &folded_.right[dy][i]);
                Store(Max(Load(u16_tag, &below[1][i]), Load(u16_tag, &above[3][i])), u16_tag, &folded_.left[dy][i]);
            }
        }
    }

    void search(int y, std::uint8_t* codes, int count) {
        constexpr int group_size = 4 * vector_lanes;
        alignas(64) std::array<float, cone_tile_size> max_slope;
        for (int i = 0; i < count; i += group_size) {
            for (int k = 0; k < group_size; k += hn::MaxLanes(u16_tag)) {
                const std::ptrdiff_t column = margin + i + k;
                const auto apex = Load(u16_tag, &get_heights(y)[column]);
                HWY_UNROLL(128)
                for (std::size_t n = 0; n < offsets.size(); ++n) {
                    Store(SaturatedSub(get_max_height(u16_tag, folded_, offsets[n], column), apex), u16_tag,
                          &height_deltas_[n][k]);
                }
            }
            Floats lane_max[4] = {Zero(float_tag), Zero(float_tag), Zero(float_tag), Zero(float_tag)};
            for (std::size_t n = 0; n < offsets.size(); ++n) {
                HWY_UNROLL(4)
                for (int k = 0; k < 4; ++k) {
                    const auto height_delta =
                        Load(hn::Rebind<std::uint16_t, decltype(int_tag)>(), &height_deltas_[n][k * vector_lanes]);
                    lane_max[k] = Max(lane_max[k], ConvertTo(float_tag, PromoteTo(int_tag, height_delta)) *
                                                       splat(offsets[n].inverse_distance));
                }
            }
            for (int k = 0; k < 4; ++k) Store(lane_max[k], float_tag, &max_slope[i + k * vector_lanes]);
        }
        alignas(64) std::array<std::uint8_t, cone_tile_size> bytes;
        for (int i = 0; i < count; i += vector_lanes) {
            const Floats root = Sqrt(splat(1 / radius_scale_) / Max(Load(float_tag, &max_slope[i]), splat(1e-3F)));
            const Floats code = Min(Floor(root * splat(1 + relative_margin)), splat(max_cone_code));
            store(to_bytes(code), bytes, i);
            const Floats ambiguity = code - root * splat(1 - relative_margin);
            if (AllTrue(float_tag, ambiguity < Zero(float_tag))) continue;
            Store(ambiguity, float_tag, &max_slope[i]);
            for (int k = i; k < i + vector_lanes; ++k) {
                if (max_slope[k] >= 0) bytes[k] = resolve_exactly(y, margin + k, bytes[k]);
            }
        }
        std::copy_n(bytes.begin(), count, codes);
    }

    Row& get_heights(int y) { return heights_[y & (ring_size - 1)]; }
    QuadrantRows& get_quadrant_rows(int y) { return rows_[y & (ring_size - 1)]; }

private:
    static constexpr int ring_size = radius < 16 ? 32 : 64;
    static constexpr float relative_margin = 4e-7F;

    /// Applies the exact test to a `code` that rounding may have left too large by one.
    HWY_NOINLINE int resolve_exactly(int y, int i, int code) {
        for (const Offset& offset : offsets) {
            const int height_delta =
                GetLane(get_max_height(hn::CappedTag<std::uint16_t, 1>(), folded_, offset, i)) - get_heights(y)[i];
            if (cone_contains(code, radius_scale_, height_delta, offset.x, offset.y)) return code - 1;
        }
        return code;
    }

    float radius_scale_;
    std::array<Row, ring_size> heights_{};
    std::array<QuadrantRows, ring_size> rows_;
    FoldedRows folded_;
    alignas(64) std::array<std::array<std::uint16_t, 4 * vector_lanes>, offsets.size()> height_deltas_;
};

}  // namespace

void search_near_rows(const ConePyramid& pyramid, const ConeTile& tile, ConeCodes& codes) {
    NearSearch search(pyramid);
    const auto read = [&](int y) HWY_ATTR {
        read_row(pyramid, tile.left, y, search.get_heights(y), search.get_quadrant_rows(y));
    };
    for (int y = tile.top - radius; y < tile.top + radius; ++y) read(y);
    for (int y = tile.top; y < tile.bottom; ++y) {
        read(y + radius);
        search.fold_rows(y);
        search.search(y, &codes(tile.left, y), tile.right - tile.left);
    }
}

}  // namespace relief::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace relief {

HWY_EXPORT(search_near_rows);

void search_near(const ConePyramid& pyramid, const ConeTile& tile, ConeCodes& codes) {
    HWY_DYNAMIC_DISPATCH(search_near_rows)(pyramid, tile, codes);
}

}  // namespace relief
#endif

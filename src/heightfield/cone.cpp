#include "relief/cone.hpp"

#include <algorithm>
#include <atomic>
#include <format>

#include "base/parallel.hpp"
#include "heightfield/cone_filter.hpp"
#include "heightfield/cone_search.hpp"
#include "heightfield/preconditions.hpp"

namespace relief {
namespace {

/// Runs the near or far search on every tile. Reports progress from `initial_progress` to `initial_progress` + 0.5.
void search_tiles(decltype(search_near) search, const ConePyramid& pyramid, ConeCodes& codes, const Progress& progress,
                  float initial_progress) {
    const int column_count = (codes.width + cone_tile_size - 1) / cone_tile_size;
    const int tile_count = column_count * ((codes.height + cone_tile_size - 1) / cone_tile_size);
    std::atomic<int> completed_count = 0;
    parallel_each(tile_count, [&](int tile) {
        const int left = tile % column_count * cone_tile_size;
        const int top = tile / column_count * cone_tile_size;
        search(pyramid,
               {left, top, std::min(left + cone_tile_size, codes.width), std::min(top + cone_tile_size, codes.height)},
               codes);
        progress.update(
            "cones", initial_progress + 0.5F * static_cast<float>(++completed_count) / static_cast<float>(tile_count));
    });
}

}  // namespace

ConeCodes find_cones(const HeightMap& heights, const ConeOptions& options, const Progress& progress) {
    check_map_size(heights);
    if (!std::isfinite(options.max_height_value) || options.max_height_value < 1) {
        throw Error(std::format("max_height_value must be finite and at least 1, but is {}", options.max_height_value));
    }
    const ConePyramid pyramid(heights, options);
    ConeCodes codes(heights.width, heights.height);
    ConeCodes min_codes(heights.width, heights.height);
    search_tiles(search_near, pyramid, codes, progress, 0);
    // Bilinear filtering blends a cone into the adjacent cells, so the result is a 3 × 3 minimum. A cone can affect
    // that minimum only where it is below the morphological closing of the near codes. Starting the far search from the
    // closing gives the same result, and skips the wide cones of small peaks, which are the most expensive.
    apply_min_filter(codes, options.edge, min_codes);
    apply_max_filter(min_codes, options.edge, codes);
    search_tiles(search_far, pyramid, codes, progress, 0.5F);
    apply_min_filter(codes, options.edge, min_codes);
    return min_codes;
}

}  // namespace relief

#include "render/bake_gpu/bands.hpp"

#include <algorithm>

namespace relief {

double run_in_bands(gpu::CommandList& commands, int width, int height, int initial_texel_count,
                    const std::function<void(int, int)>& record, const Progress& progress) {
    // Windows resets the device after 2 s (TDR). This target tolerates a band 100 times as slow as the previous one.
    constexpr double target_ms = 20;
    constexpr double max_growth = 4;
    constexpr int row_alignment = 16;
    double total_ms = 0;
    double target_row_count = static_cast<double>(initial_texel_count) / width;
    for (int first_row = 0; first_row < height;) {
        progress.update("cones", static_cast<float>(first_row) / static_cast<float>(height));
        const int row_count = std::min(std::max(static_cast<int>(target_row_count) / row_alignment, 1) * row_alignment,
                                       height - first_row);
        const int start = commands.write_timestamp();
        record(first_row, row_count);
        const int end = commands.write_timestamp();
        commands.submit_and_wait();
        const double ms = commands.get_elapsed_ms(start, end);
        total_ms += ms;
        first_row += row_count;
        target_row_count = row_count * std::min(target_ms / ms, max_growth);
    }
    return total_ms;
}

}  // namespace relief

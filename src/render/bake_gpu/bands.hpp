#pragma once

#include <functional>

#include "relief/progress.hpp"
#include "vulkan/command_list.hpp"

namespace relief {

/// Processes a map in bands of rows, one submission each. Each band is sized from the previous band's duration, to stay
/// far below the driver's watchdog timeout. `record(first_row, row_count)` records a band; `first_row` is a multiple of
/// 16. The first band has about `initial_texel_count` texels. Returns the total GPU time in milliseconds.
double run_in_bands(gpu::CommandList& commands, int width, int height, int initial_texel_count,
                    const std::function<void(int first_row, int row_count)>& record, const Progress& progress);

}  // namespace relief

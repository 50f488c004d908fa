// Shared by the C and Python bindings: copying of caller-owned pixels, and progress callbacks on the calling thread.
#pragma once

#include <stdexcept>

#include "relief/image.hpp"
#include "relief/progress.hpp"
#include "relief/relief.h"

namespace relief {

/// A programming error in the caller, as opposed to invalid input files.
struct BadArgument : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

Image copy_image(const relief_image& view);

/// Converts `view` as `relief cone` converts a file. `name` is for error messages.
HeightMap copy_heights(const relief_image& view, const std::filesystem::path& name);

/// Runs `job` on at most `threads` threads. `on_progress` is called only on the calling thread, because engine UIs and
/// Python signal handlers are thread-affine. It returns false to cancel.
void run_with_callback(int threads, const std::function<bool(std::string_view stage, float fraction)>& on_progress,
                       const std::function<void(const Progress&)>& job);

}  // namespace relief

// Entry point of `relief view`; see docs/viewer.md.
#pragma once

#include <filesystem>
#include <functional>

#include "city/format/view_options.hpp"
#include "relief/error.hpp"
#include "render/frame.hpp"

namespace relief::viewer {

struct ViewerOptions {
    std::filesystem::path input;  ///< may be empty
    std::optional<glm::ivec2> window_size;
    render::FrameOptions frame;  ///< width and height are overridden by the viewport's
    city::ViewOptions city;
    bool starts_split = false;
    std::function<void(std::string_view)> log;  ///< receives one message per load, error and save
};

struct ViewerSummary {
    std::string device;
    int frame_count = 0;  ///< scene renders, excluding UI-only frames
    int load_count = 0;
};

/// Thrown if there is no display, or the device cannot present to it.
struct WindowError : Error {
    explicit WindowError(const std::string& message)
        : Error("cannot open a window: " + message + "; `relief render` renders to a file without a display") {}
};

/// Returns the directory in which the built-in sample is generated.
std::filesystem::path get_sample_directory();

/// Runs until the window is closed.
ViewerSummary run_viewer(const ViewerOptions& options);

}  // namespace relief::viewer

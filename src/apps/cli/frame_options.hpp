// Options shared by every command that renders a frame.
#pragma once

#include "apps/cli/command.hpp"
#include "city/runtime/city_layer.hpp"
#include "render/renderer.hpp"
#include "render/startup.hpp"

namespace relief::cli {

/// Adds --size, --show, --samples, --passes, --time and the city options.
void add_frame_options(CLI::App& app, render::FrameOptions& options, city::ViewOptions& city_options);

/// Calls `draw` with Ctrl-C set to terminate the process, because a submitted frame cannot be cancelled and may take
/// minutes. `draw` must not write output files.
void render_interruptibly(const Progress& progress, const std::function<void()>& draw);

}  // namespace relief::cli

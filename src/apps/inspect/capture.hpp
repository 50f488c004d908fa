// `relief inspect`: serializes a frame report as JSON and as a self-contained HTML page.
#pragma once

#include "apps/inspect/report.hpp"
#include "apps/inspect/texel_reader.hpp"

namespace relief::inspect {

struct CaptureOptions {
    std::string title;
    render::FrameOptions frame;
    std::vector<glm::ivec2> pixels;  ///< if empty, the first non-finite pixel, else the center
    /// Budget for uncompressed texel data in the page. The largest mip levels are dropped to fit it, those of material
    /// maps before those of render targets.
    std::size_t texture_budget_bytes = std::size_t{128} << 20;
    Progress progress;
};

struct Capture {
    std::string json;
    std::string page;
    double milliseconds = 0;
    NanPixels nans;
    std::vector<PixelReport> pixels;
    int omitted_level_count = 0;
};

/// `scene` must have been prepared from `loaded`.
Capture capture_frame(render::Renderer& renderer, const LoadedScene& loaded, const render::PreparedScene& scene,
                      const CaptureOptions& options);

}  // namespace relief::inspect

// Renders the document on demand: only when its image would change. Independent of the window.
#pragma once

#include "apps/inspect/report.hpp"
#include "apps/inspect/texel_reader.hpp"
#include "apps/viewer/document.hpp"

namespace relief::viewer {

class ViewportRenderer {
public:
    struct VariantImage : inspect::DisplayImage {
        double milliseconds = 0;  ///< GPU time of the last full-resolution frame
    };

    explicit ViewportRenderer(render::Renderer& renderer);

    /// Returns whether it rendered. While `is_moving`, lowers the resolution if frames take more than 40 ms. A render
    /// error is reported to `document` and leaves the images unchanged.
    bool update(Document& document, const render::FrameOptions& options, bool is_moving);
    /// Forces the next update() to render.
    void invalidate() { contents_.reset(); }

    /// Returns one full-viewport image per scene variant; empty before the first frame.
    [[nodiscard]] std::span<const VariantImage> get_images() const { return std::span(images_).first(variant_count_); }
    /// Whether the images have reduced resolution, or contain placeholders for data that is still streaming.
    [[nodiscard]] bool is_provisional() const { return variant_count_ > 0 && (downscale_factor_ > 1 || is_streaming_); }
    /// Describes the last variant rendered. Empty unless FrameOptions::time_draws was set.
    [[nodiscard]] const inspect::FrameReport& get_report() const { return report_; }
    [[nodiscard]] int get_frame_count() const { return frame_count_; }
    inspect::TexelReader& get_texel_reader() { return reader_; }

    /// Composites the displayed image: the first variant left of `divider` (in [0, 1]), and the second right of it.
    Image capture_screenshot(float divider);

private:
    void render_variants(const Document& document, render::FrameOptions options);

    render::Renderer& renderer_;
    gpu::CommandList commands_;
    inspect::TexelReader reader_;
    std::array<VariantImage, 2> images_;
    std::size_t variant_count_ = 0;
    inspect::FrameReport report_;
    int frame_count_ = 0;
    int downscale_factor_ = 1;
    bool is_streaming_ = false;

    std::weak_ptr<const LoadedDocument> contents_;  // the state that `images_` were rendered with
    Camera camera_;
    Lighting lighting_;
    render::FrameOptions options_;
    city::ViewOptions city_options_;
};

}  // namespace relief::viewer

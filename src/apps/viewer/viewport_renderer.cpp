#include "apps/viewer/viewport_renderer.hpp"

#include <algorithm>
#include <cmath>

#include "apps/viewer/scene_edits.hpp"
#include "render/layer.hpp"

namespace relief::viewer {

ViewportRenderer::ViewportRenderer(render::Renderer& renderer)
    : renderer_(renderer), commands_(renderer.get_device()), reader_(renderer.get_device()) {}

bool ViewportRenderer::update(Document& document, const render::FrameOptions& options, bool is_moving) {
    // Released one update after the split view ends, because that update's ImGui draw lists still reference it.
    if (variant_count_ < 2) images_[1] = {};
    if (!document.get_contents()) {
        variant_count_ = 0;
        report_ = {};
        return false;
    }
    const bool is_current = contents_.lock() == document.get_contents() && options == options_ &&
                            document.city_options == city_options_ && is_same_view(document.camera, camera_) &&
                            make_lighting_edits(lighting_, document.lighting).empty();
    if (is_current && !is_streaming_ && (is_moving || downscale_factor_ == 1)) return false;
    // A driver may defer compilation to a pipeline's first draw, which would skew the split view's timings.
    const bool needs_warmup =
        contents_.lock() != document.get_contents() && document.get_contents()->variants.size() > 1;
    contents_ = document.get_contents();
    options_ = options;
    city_options_ = document.city_options;
    camera_ = document.camera;
    lighting_ = document.lighting;

    constexpr double frame_budget_ms = 40;
    double full_resolution_ms = 0;
    for (const VariantImage& image : get_images()) full_resolution_ms += image.milliseconds;
    downscale_factor_ =
        is_moving ? std::clamp(static_cast<int>(std::ceil(std::sqrt(full_resolution_ms / frame_budget_ms))), 1, 4) : 1;
    is_streaming_ = false;
    try {
        if (needs_warmup && downscale_factor_ == 1) render_variants(document, options);
        render_variants(document, options);
        document.on_rendered(std::nullopt);
    } catch (const Error& error) {
        commands_.discard();
        document.on_rendered(make_load_error(error));
    }
    ++frame_count_;
    return true;
}

void ViewportRenderer::render_variants(const Document& document, render::FrameOptions options) {
    options.force_float_target = true;  // NaN detection needs the float color target
    options.width = std::max(options.width / downscale_factor_, 1);
    options.height = std::max(options.height / downscale_factor_, 1);
    const std::size_t variant_count = document.get_contents()->variants.size();
    for (std::size_t variant_index = 0; variant_index < variant_count; ++variant_index) {
        const render::PreparedScene scene = document.get_scene(variant_index);
        render::Frame frame = renderer_.draw(commands_, scene, options);
        commands_.submit_and_wait();
        frame.read_timings(commands_);
        reader_.visualize(frame, options.show, images_[variant_index]);
        if (downscale_factor_ == 1) images_[variant_index].milliseconds = frame.time.milliseconds;
        report_ = options.time_draws ? inspect::make_frame_report(frame, scene) : inspect::FrameReport();
        is_streaming_ = is_streaming_ || std::ranges::any_of(scene.layers, &render::Layer::is_streaming);
    }
    variant_count_ = variant_count;
}

Image ViewportRenderer::capture_screenshot(float divider) {
    Image image = reader_.read_output(images_[0].image);
    if (variant_count_ == 1) return image;
    const Image right = reader_.read_output(images_[1].image);
    const auto divider_offset = static_cast<std::size_t>(std::round(divider * image.width)) * image.channels;
    for (int y = 0; y < image.height; ++y)
        std::copy(right.row(y) + divider_offset, right.row(y + 1), image.row(y) + divider_offset);
    return image;
}

}  // namespace relief::viewer

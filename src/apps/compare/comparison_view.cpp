#include "apps/compare/comparison_view.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/parallel.hpp"
#include "heightfield/trace/cpu_shader.hpp"

namespace relief {
namespace {

using glm::vec2;
using glm::vec3;

constexpr glm::ivec2 image_size{576, 324};
constexpr double azimuth = -1.2;  // radians; aligned with neither an axis nor a diagonal of the texel grid

vec3 sample_ramp(std::span<const ColorStop> ramp, float value) {
    const auto above = std::ranges::lower_bound(ramp, value, {}, &ColorStop::value);
    if (above == ramp.begin()) return above->srgb;
    if (above == ramp.end()) return ramp.back().srgb;
    const ColorStop& below = *(above - 1);
    return glm::mix(below.srgb, above->srgb, (value - below.value) / (above->value - below.value));
}

/// Generates the rays of an orthographic view and shades their hits.
class OrthographicView {
public:
    OrthographicView(const TestMaterial& test_material, int degrees)
        : test_material_(test_material),
          size_(test_material.relaxed.heights.width, test_material.relaxed.heights.height) {
        // The view spans a few surface features, whose width is typically a small multiple of the relief depth.
        const float pixel_size = std::clamp(6 * test_material.depth, 0.15f, 1.0f) / image_size.x;
        const vec2 direction_uv = compute_direction_uv(size_, test_material.depth, degrees, azimuth);
        const vec2 right = compute_direction_uv(size_, pixel_size, 45, azimuth + std::numbers::pi / 2);
        const vec2 down =
            -compute_direction_uv(size_, pixel_size / std::cos(degrees * std::numbers::pi / 180), 45, azimuth);
        for (int y = 0; y < image_size.y; ++y) {
            for (int x = 0; x < image_size.x; ++x) {
                const vec2 center_offset = vec2(x, y) + 0.5f * vec2(1 - image_size);
                rays.push_back(
                    {0.5f - 0.5f * direction_uv + right * center_offset.x + down * center_offset.y, direction_uv});
            }
        }
        if (test_material.color.empty()) return;
        const float texels_per_pixel =
            pixel_size * std::max(test_material.color[0].width, test_material.color[0].height);
        const auto level = static_cast<std::size_t>(std::log2(std::max(texels_per_pixel, 1.0f)));
        color_ = convert_image(test_material.color[std::min(level, test_material.color.size() - 1)], 3,
                               ComponentType::f32, ColorSpace::srgb);
    }

    std::vector<TextureRay> rays;

    /// `get_color(pixel_index)` returns sRGB values in [0, 255].
    template <typename ColorFunction>
    [[nodiscard]] Image render(const ColorFunction& get_color) const {
        Image image(image_size.x, image_size.y, 3);
        parallel_ranges(static_cast<int>(rays.size()), [&](int begin, int end) {
            for (int i = begin; i < end; ++i) {
                const vec3 color = glm::clamp(get_color(i), 0.0f, 255.0f) + 0.5f;
                for (int c = 0; c < 3; ++c) image.bytes[3 * i + c] = static_cast<std::uint8_t>(color[c]);
            }
        });
        return image;
    }

    [[nodiscard]] vec3 shade(int pixel, double t, Method method) const {
        const vec2 uv = rays[pixel].origin + rays[pixel].direction_uv * static_cast<float>(t);
        const WrapModes wrap_modes = test_material_.relaxed.options.edge;
        const bool is_outside = (wrap_modes.u == WrapMode::clamp && std::abs(uv.x - 0.5f) > 0.5f) ||
                                (wrap_modes.v == WrapMode::clamp && std::abs(uv.y - 0.5f) > 0.5f);
        if (is_outside) return vec3(0);

        glsl::CpuShader shader{.mips = {&test_material_.relaxed, 1}};
        const vec2 slope_per_uv =
            shader.relief_compute_gradient(shader.make_relief_map({}, test_material_.depth), uv, 0);
        const vec2 slope = slope_per_uv * (test_material_.depth * std::max(size_.x, size_.y)) / vec2(size_);
        const vec3 normal = method == Method::flat ? vec3(0, 0, 1) : glm::normalize(vec3(-slope, 1));
        const float n_dot_l = std::max(glm::dot(normal, vec3(-0.72f, 0.24f, 0.65f)), 0.0f);
        const vec3 lit = sample_albedo(uv) * (1.5f * n_dot_l + 0.12f + 0.25f * normal.z);
        return 255.0f * vec3(srgb_from_linear(lit.x), srgb_from_linear(lit.y), srgb_from_linear(lit.z));
    }

private:
    [[nodiscard]] vec3 sample_albedo(vec2 uv) const {
        if (color_.bytes.empty()) return vec3(0.4f);
        const vec2 texel_position = uv * vec2(color_.width, color_.height) - 0.5f;
        const glm::ivec2 base = glm::floor(texel_position);
        const auto fetch_texel = [&](int dx, int dy) {
            const WrapModes wrap_modes = test_material_.relaxed.options.edge;
            const float* rgb = color_.row<float>(wrap_index(base.y + dy, color_.height, wrap_modes.v)) +
                               3 * wrap_index(base.x + dx, color_.width, wrap_modes.u);
            return vec3(rgb[0], rgb[1], rgb[2]);
        };
        const vec2 fraction = texel_position - vec2(base);
        return glm::mix(glm::mix(fetch_texel(0, 0), fetch_texel(1, 0), fraction.x),
                        glm::mix(fetch_texel(0, 1), fetch_texel(1, 1), fraction.x), fraction.y);
    }

    const TestMaterial& test_material_;
    glm::ivec2 size_;
    Image color_;
};

}  // namespace

std::span<const ColorStop> get_error_ramp() {
    static constexpr std::array<ColorStop, 4> stops{
        {{1, {255, 230, 90}}, {4, {255, 150, 40}}, {16, {240, 50, 50}}, {64, {200, 40, 220}}}};
    return stops;
}

std::span<const ColorStop> get_fetch_ramp() {
    static constexpr std::array<ColorStop, 7> stops{{{0, {8, 8, 24}},
                                                     {8, {52, 40, 130}},
                                                     {16, {40, 120, 160}},
                                                     {32, {50, 185, 120}},
                                                     {64, {235, 225, 50}},
                                                     {128, {250, 130, 40}},
                                                     {256, {255, 255, 255}}}};
    return stops;
}

ComparisonView render_comparison_view(const TracerBenchmark& benchmark, const GpuTestMaterial& test_material,
                                      int degrees) {
    const OrthographicView ortho_view(test_material.source, degrees);
    const HeightMap& heights = test_material.source.relaxed.heights;
    const std::vector<double> exact = compute_exact_hits(test_material.source.relaxed, ortho_view.rays);
    ComparisonView view{degrees, ortho_view.render([&](int i) { return ortho_view.shade(i, exact[i], Method::cone); })};

    std::vector<std::vector<TracedHit>> all_hits;
    for (const TracerConfig& tracer_config : get_tracer_configs()) {
        const auto& hits = all_hits.emplace_back(benchmark.trace(view.methods.size(), test_material, ortho_view.rays));
        const auto error_color = [&](int i) {
            const double error = compute_error_texels(heights, ortho_view.rays[i], hits[i].t, exact[i]);
            return error <= 1 ? vec3(0.4f * view.exact.bytes[3 * i + 1]) : sample_ramp(get_error_ramp(), error);
        };
        view.methods.push_back(
            {ortho_view.render([&](int i) { return ortho_view.shade(i, hits[i].t, tracer_config.tracer.method); }),
             ortho_view.render(error_color),
             ortho_view.render([&](int i) { return sample_ramp(get_fetch_ramp(), hits[i].fetches); }),
             compute_hit_metrics(heights, ortho_view.rays, hits, exact)});
    }

    static constexpr std::array<ColorStop, 3> difference_ramp{
        {{-16, {92, 200, 255}}, {0, {24, 26, 30}}, {16, {255, 150, 60}}}};
    const auto& pom_hits = all_hits[find_tracer_index("POM 32")];
    const auto& cone_hits = all_hits[find_tracer_index("cone")];
    view.fetch_difference = ortho_view.render(
        [&](int i) { return sample_ramp(difference_ramp, cone_hits[i].fetches - pom_hits[i].fetches); });
    return view;
}

}  // namespace relief

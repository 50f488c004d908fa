#include "apps/inspect/ray_plot.hpp"

#include <algorithm>
#include <cstring>
#include <format>

#include "heightfield/trace/cpu_shader.hpp"
#include "heightfield/trace/exact.hpp"

namespace relief::inspect {
namespace {

using Style = Series::Style;

ConeMap extract_cone_map_level(const Texture& texture, int level, const std::string& wrap_mode_name) {
    const int width = std::max(texture.width >> level, 1);
    const int height = std::max(texture.height >> level, 1);
    ConeMap map{{width, height}, {width, height}};
    map.options.edge = {wrap_mode_name.starts_with("wrap") ? WrapMode::wrap : WrapMode::clamp,
                        wrap_mode_name.ends_with("wrap") ? WrapMode::wrap : WrapMode::clamp};
    for (std::size_t i = 0; i < map.heights.texels.size(); ++i) {
        std::uint16_t texel[2];
        std::memcpy(texel, texture.levels[level].data() + i * sizeof texel, sizeof texel);
        map.heights.texels[i] = texel[0];
        map.cones.texels[i] = texel[1] / 257;
    }
    return map;
}

Series sample_height_profile(const ConeMap& map, glm::vec2 origin, glm::vec2 uv_per_texel, float start_x, float end_x) {
    constexpr int segment_count = 480;
    glsl::CpuShader reader{.mips = {&map, 1}};
    Series surface{"surface", Style::area, 0x8a8d94, 1.5F, {{}}};
    for (int i = 0; i <= segment_count; ++i) {
        const float x = glm::mix(start_x, end_x, static_cast<float>(i) / segment_count);
        surface.paths[0].emplace_back(x, reader.read_sample(origin + uv_per_texel * x, 0).x);
    }
    return surface;
}

}  // namespace

std::optional<RayPlot> plot_ray(const render::ProbedRay& ray, const render::PreparedMaterial& material) {
    const auto cones = material.source->maps.find("cone");
    if (cones == material.source->maps.end() || material.source->effect) return std::nullopt;
    const auto get_param = [&](std::string_view name) -> const Param& {
        return std::ranges::find(material.parameters, name, &render::Parameter::name)->value;
    };
    const auto method = get_param("method").as_enum<Method>();
    if (method < Method::offset ||
        !is_finite(make_number_value(ray.origin.x, ray.origin.y, ray.direction_uv.x, ray.direction_uv.y)))
        return std::nullopt;

    const ConeMap map = extract_cone_map_level(*cones->second.texture, ray.level, get_param("edge").as_string());
    const glm::vec2 size(map.heights.width, map.heights.height);
    const glm::vec2 tile = glm::floor(ray.origin);
    const bool is_tiled = map.options.edge == WrapModes(WrapMode::wrap);
    const TextureRay texture_ray{is_tiled ? ray.origin - tile : ray.origin, ray.direction_uv};
    std::vector<TraceStep> steps;
    const TraceOptions options{
        {method, static_cast<int>(get_param("layers").as_float())},
        std::max(get_param(method == Method::offset ? "offset_scale" : "depth").as_float(), 1e-6F)};
    const float hit = trace_ray(map, texture_ray, options, &steps).t;
    const auto exact =
        static_cast<float>(exact_hit(map.heights, map.options.edge, texture_ray.origin, texture_ray.direction_uv));

    const float length =
        glm::length(ray.direction_uv * size);  // horizontal length in texels, from height 1 to height 0
    const auto to_plot_point = [&](float t) { return glm::vec2(t * length, 1 - t); };
    Series cone_series{"cones", Style::polygon, 0x62a8e8};
    Series samples{"samples", Style::dots, 0xf0b25a, 3, {{}}};
    Series cells{"cells solved", Style::line, 0xc792ea, 5};
    float max_t = std::max(hit, exact);
    for (const TraceStep& step : steps) {
        max_t = std::max(max_t, std::min(step.end, 1.0F));
        if (step.kind == TraceStep::Kind::cell) {
            cells.paths.push_back({to_plot_point(step.t), to_plot_point(std::min(step.end, hit))});
            continue;
        }
        samples.paths[0].push_back(to_plot_point(step.t));
        if (method < Method::cone_step || step.height_above_surface <= 0) continue;
        const glm::vec2 cone_radius(step.ratio * step.height_above_surface * std::max(size.x, size.y), 0);
        cone_series.paths.push_back({to_plot_point(step.t) - glm::vec2(0, step.height_above_surface),
                                     to_plot_point(step.t) - cone_radius, to_plot_point(step.t) + cone_radius});
    }

    const float margin = std::max(0.25F * max_t * length, 10.0F);
    RayPlot plot{{-margin, 1 - max_t}, {max_t * length + margin, 1}};
    const glm::vec2 uv_per_texel = length > 0 ? ray.direction_uv / length : glm::vec2(1 / size.x, 0);
    plot.series = {sample_height_profile(map, texture_ray.origin, uv_per_texel, plot.min.x, plot.max.x),
                   cone_series,
                   cells,
                   {"ray", Style::line, 0xe8e8e6, 1.5F, {{to_plot_point(0), to_plot_point(hit)}}},
                   samples,
                   {"exact hit", Style::dots, 0x6fd08c, 6, {{to_plot_point(exact)}}},
                   {"hit", Style::dots, 0xff6b5e, 3.5F, {{to_plot_point(hit)}}}};
    std::erase_if(plot.series, [](const Series& series) { return series.paths.empty() || series.paths[0].empty(); });
    for (const glm::vec2 point : plot.series[0].paths[0]) plot.min.y = std::min(plot.min.y, point.y);
    plot.caption = std::format("{:.1f} texels across, height {:.2f} to 1", plot.max.x - plot.min.x, plot.min.y);
    const float vertical_margin = 0.07F * std::max(1 - plot.min.y, 0.05F);
    plot.min.y -= vertical_margin;
    plot.max.y += vertical_margin;
    plot.properties = {{"method", make_enum_value(method)},
                       {"fetches", make_number_value(ray.fetch_count)},
                       {"mip", make_number_value(ray.level)},
                       {"entry_uv", make_number_value(ray.origin.x, ray.origin.y)},
                       {"hit_uv", make_number_value(ray.hit.x, ray.hit.y)},
                       {"hit_height", make_number_value(1 - hit)},
                       {"error_texels", make_number_value(std::abs(hit - exact) * length)}};
    return plot;
}

}  // namespace relief::inspect

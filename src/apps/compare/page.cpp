// Computes the template values of files/body.html.
#include "pipeline/page/page.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <nlohmann/json.hpp>

#include "apps/compare/comparison.hpp"
#include "apps/compare/plot.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"

namespace relief {

const EmbeddedFiles& compare_files();

namespace {

using nlohmann::json;

json make_error_cell(const HitMetrics& score) {
    const double percent = score.get_wrong_hit_percent();
    return {{"text", format_percent(percent)},
            {"count", std::format("{} of {} rays", score.wrong_hit_count, score.ray_count)},
            {"heat", percent > 0 ? std::clamp((std::log10(percent) + 3) / 5, 0.0, 1.0) : 0}};
}

json make_table_row(const BenchmarkResult& result) {
    const TracerMetrics total = result.get_overall();
    json row{{"name", result.tracer_config.name},
             {"summary", result.tracer_config.description},
             {"highlighted", result.tracer_config.tracer.method == Method::cone},
             {"errors", json::array({make_error_cell(total.score)})},
             {"fetches", std::format("{:.1f}", total.score.get_mean_fetches())},
             {"max_fetches", total.score.max_fetches},
             {"compute", format_time_ms(total.compute_ms)},
             {"fragment", format_time_ms(total.fragment_ms)}};
    for (const TracerMetrics& metrics : result.by_angle) row["errors"].push_back(make_error_cell(metrics.score));
    return row;
}

json make_plots(const std::vector<BenchmarkResult>& results) {
    json plots;
    const auto add_plot = [&](const std::string& label, const auto& get_metrics) {
        std::vector<TracerMetrics> metrics(results.size());
        std::ranges::transform(results, metrics.begin(), get_metrics);
        json plot = plot_error_against_time(metrics);
        plot["label"] = label;
        plot["selected"] = plots.empty();
        plots.push_back(plot);
    };
    add_plot("all angles", &BenchmarkResult::get_overall);
    for (std::size_t i = 0; i < measured_angles.size(); ++i) {
        add_plot(std::format("{}°", measured_angles[i]),
                 [&](const BenchmarkResult& result) { return result.by_angle[i]; });
    }
    return plots;
}

/// Lists, for each angle, the ray-marching methods that are faster than `cone`.
json list_faster_methods(const std::vector<BenchmarkResult>& results) {
    json rows;
    for (std::size_t i = 0; i < measured_angles.size(); ++i) {
        const TracerMetrics& cone_metrics = results[find_tracer_index("cone")].by_angle[i];
        json faster = json::array();
        for (const BenchmarkResult& result : results) {
            const TracerMetrics& other_metrics = result.by_angle[i];
            if (result.tracer_config.tracer.method <= Method::offset ||
                other_metrics.compute_ms >= cone_metrics.compute_ms)
                continue;
            faster.push_back({{"name", result.tracer_config.name},
                              {"ratio", std::format("{:.2f}", cone_metrics.compute_ms / other_metrics.compute_ms)},
                              {"wrong", format_percent(other_metrics.score.get_wrong_hit_percent())}});
        }
        rows.push_back({{"degrees", measured_angles[i]},
                        {"time", format_time_ms(cone_metrics.compute_ms)},
                        {"wrong", format_percent(cone_metrics.score.get_wrong_hit_percent())},
                        {"max_fetches", cone_metrics.score.max_fetches},
                        {"faster", faster}});
    }
    return rows;
}

json make_view_values(const ComparisonView& view) {
    std::vector<json> methods(view.methods.size());
    parallel_each(static_cast<int>(methods.size()), [&](int i) {
        const MethodImages& images = view.methods[i];
        methods[i] = {{"name", get_tracer_configs()[i].name},
                      {"wrong", format_percent(images.score.get_wrong_hit_percent())},
                      {"fetches", std::format("{:.1f}", images.score.get_mean_fetches())},
                      {"shaded", make_data_uri(images.shaded, ImageFormat::jpeg)},
                      {"error", make_data_uri(images.error, ImageFormat::jpeg)},
                      {"steps", make_data_uri(images.fetches, ImageFormat::jpeg)}};
    });
    return {{"degrees", view.degrees},
            {"selected", view.degrees == 75},
            {"exact", make_data_uri(view.exact, ImageFormat::jpeg)},
            {"fetch_difference", make_data_uri(view.fetch_difference, ImageFormat::jpeg)},
            {"methods", methods}};
}

json make_legend(std::span<const ColorStop> ramp) {
    json legend;
    std::vector<std::string> colors;
    for (const auto& [value, srgb] : ramp) {
        colors.push_back(std::format("rgb({} {} {})", srgb.r, srgb.g, srgb.b));
        legend["values"].push_back(std::format("{}", value));
    }
    legend["colors"] = join(colors, ", ");
    return legend;
}

}  // namespace

std::string to_html_report(const Comparison& comparison) {
    const glm::ivec2 size = comparison.map_size;
    json values{{"material", comparison.material},
                {"size", std::format("{} × {}", size.x, size.y)},
                {"depth", std::format("{:.3g}", comparison.depth)},
                {"depth_in_texels", std::format("{:.1f}", comparison.depth * std::max(size.x, size.y))},
                {"mebibytes", std::format("{:.3g}", 4.0 * size.x * size.y / (1 << 20))},
                {"device", comparison.device.name},
                {"is_software", comparison.device.is_software},
                {"rays", comparison.options.ray_count},
                {"frame", std::format("{} × {}", comparison.options.frame_size.x, comparison.options.frame_size.y)},
                {"angles", measured_angles},
                {"plots", make_plots(comparison.results)},
                {"faster_methods", list_faster_methods(comparison.results)},
                {"error_legend", make_legend(get_error_ramp())},
                {"fetch_legend", make_legend(get_fetch_ramp())}};
    for (const BenchmarkResult& result : comparison.results) values["rows"].push_back(make_table_row(result));
    for (const char* name : {"cone", "relaxed", "POM per texel", "POM 32"}) {
        json card = make_table_row(comparison.results[find_tracer_index(name)]);
        card["wrong"] = card["errors"][0];
        values["cards"].push_back(card);
    }
    for (const ComparisonView& view : comparison.views) values["views"].push_back(make_view_values(view));
    return to_html({.title = comparison.material + ": tracing methods compared",
                    .body = {fill_template(compare_files().at("body.html"), values)},
                    .style = compare_files().at("compare.css"),
                    .script = compare_files().at("compare.js")});
}

}  // namespace relief

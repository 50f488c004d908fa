#include "apps/compare/plot.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include <nlohmann/json.hpp>

#include "apps/compare/comparison.hpp"

namespace relief {
namespace {

// The plot area in SVG units. Methods with zero errors are drawn on a separate row below the logarithmic axis.
constexpr double left = 80, right = 1040, top = 16, bottom = 344, zero_error_y = 384;

struct LogAxis {
    double min_value, max_value, start, end;

    [[nodiscard]] double to_coordinate(double value) const {
        return std::round(std::lerp(start, end, std::log(value / min_value) / std::log(max_value / min_value)));
    }
};

struct Marker {
    const TracerConfig* tracer_config;
    const TracerMetrics* metrics;
    double x, y, label_y;
};

/// Moves labels down until none overlaps another label or another marker.
void separate_labels(std::vector<Marker>& markers) {
    constexpr double line_height = 15, character_width = 8;
    std::ranges::stable_sort(markers, {}, &Marker::y);
    for (Marker& marker : markers) {
        const auto collides_with = [&](const Marker& other) {
            const auto label_spans = [&](const Marker& a, const Marker& b) {
                return b.x >= a.x &&
                       b.x < a.x + 16 + character_width * static_cast<double>(a.tracer_config->name.size());
            };
            const bool overlaps_marker =
                &other != &marker && label_spans(marker, other) && std::abs(other.y - marker.label_y) < 11;
            const bool overlaps_label = &other < &marker &&
                                        (label_spans(marker, other) || label_spans(other, marker)) &&
                                        std::abs(other.label_y - marker.label_y) < line_height;
            return overlaps_marker || overlaps_label;
        };
        while (std::ranges::any_of(markers, collides_with)) marker.label_y += 2;
    }
}

nlohmann::json make_time_ticks(const LogAxis& axis) {
    nlohmann::json ticks = nlohmann::json::array();
    for (int power = static_cast<int>(std::floor(std::log10(axis.min_value))); std::pow(10, power) < axis.max_value;
         ++power) {
        for (const int digit : {1, 2, 5}) {
            const double value = digit * std::pow(10, power);
            if (value < axis.min_value || value > axis.max_value) continue;
            ticks.push_back({{"x", axis.to_coordinate(value)}, {"text", std::format("{:g} ms", value)}});
        }
    }
    return ticks;
}

}  // namespace

nlohmann::json plot_error_against_time(const std::vector<TracerMetrics>& metrics) {
    const auto get_time = [](const TracerMetrics& entry) { return std::max(entry.compute_ms, 1e-4); };
    const auto [fastest, slowest] = std::ranges::minmax(metrics, {}, get_time);
    const LogAxis time_axis{get_time(fastest) / 1.15, get_time(slowest) * 1.15, left, right};
    const int decades = static_cast<int>(std::ceil(std::log10(std::max<double>(fastest.score.ray_count, 10))));
    const LogAxis error_axis{100 * std::pow(10, -decades), 100, bottom, top};

    std::vector<Marker> markers;
    for (std::size_t i = 0; i < metrics.size(); ++i) {
        const double y = metrics[i].score.wrong_hit_count > 0
                             ? error_axis.to_coordinate(metrics[i].score.get_wrong_hit_percent())
                             : zero_error_y;
        markers.push_back({&get_tracer_configs()[i], &metrics[i], time_axis.to_coordinate(get_time(metrics[i])), y, y});
    }
    separate_labels(markers);

    nlohmann::json plot{{"time_ticks", make_time_ticks(time_axis)}};
    for (int decade = 0; decade <= decades; ++decade) {
        const double percent = 100 * std::pow(10, -decade);
        plot["error_ticks"].push_back({{"y", error_axis.to_coordinate(percent)},
                                       {"text", std::format("{:.{}f}%", percent, std::max(decade - 2, 0))}});
    }
    plot["error_ticks"].push_back({{"y", zero_error_y}, {"text", "none"}});
    for (const Marker& marker : markers) {
        plot["marks"].push_back({{"name", marker.tracer_config->name},
                                 {"highlighted", marker.tracer_config->tracer.method == Method::cone},
                                 {"x", marker.x},
                                 {"y", marker.y},
                                 {"label_y", marker.label_y},
                                 {"wrong", format_percent(marker.metrics->score.get_wrong_hit_percent())},
                                 {"time", format_time_ms(marker.metrics->compute_ms)}});
    }

    // The Pareto front of error rate and time.
    std::ranges::sort(markers, {}, &Marker::x);
    std::string pareto_path = std::format("M{} {}", markers[0].x, markers[0].y);
    double best_y = markers[0].y;
    for (const Marker& marker : markers) {
        if (marker.y > best_y) pareto_path += std::format("H{}V{}", marker.x, best_y = marker.y);
    }
    plot["front"] = pareto_path + std::format("H{}", right);
    return plot;
}

}  // namespace relief

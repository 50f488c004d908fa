#pragma once

#include <nlohmann/json_fwd.hpp>

#include "apps/compare/tracer_benchmark.hpp"

namespace relief {

/// Lays out the log-log plot of error rate against compute time for the SVG in files/body.html. `metrics` has one entry
/// per TracerConfig, in the same order.
nlohmann::json plot_error_against_time(const std::vector<TracerMetrics>& metrics);

}  // namespace relief

// The results of `relief compare`, and their serialization as a text table, JSON and HTML.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "apps/compare/comparison_view.hpp"

namespace relief {

struct Comparison {
    std::string material;
    glm::ivec2 map_size{};
    float depth = 0;
    gpu::DeviceInfo device;
    BenchmarkOptions options;
    std::vector<BenchmarkResult> results;  ///< one per TracerConfig, in the same order
    std::vector<ComparisonView> views;
};

Comparison compare_methods(const gpu::Device& device, const TestMaterial& test_material,
                           const BenchmarkOptions& options, const Progress& progress = {});

/// Formats `percent` with two significant digits and no exponent: "0", "0.0020%", "22%".
std::string format_percent(double percent);

/// Formats `milliseconds` with three significant digits.
std::string format_time_ms(double milliseconds);

std::string to_table(const Comparison& comparison);
nlohmann::json to_json(const Comparison& comparison);
std::string to_html_report(const Comparison& comparison);

}  // namespace relief

#include "apps/inspect/property_list.hpp"

#include <algorithm>
#include <cmath>
#include <format>

namespace relief::inspect {

std::string format_value(const Param::Value& value) {
    if (const auto* string = std::get_if<std::string>(&value)) return *string;
    if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "yes" : "no";
    std::string text;
    for (const float number : std::get<std::vector<float>>(value)) {
        if (!text.empty()) text += ",  ";
        text += std::isnan(number) ? "NaN" : std::format("{:.6g}", number);
    }
    return text;
}

bool is_finite(const Param::Value& value) {
    const auto* list = std::get_if<std::vector<float>>(&value);
    return list == nullptr || std::ranges::all_of(*list, [](float number) { return std::isfinite(number); });
}

std::string format_bytes(std::size_t bytes) {
    return bytes < 1 << 20 ? std::format("{:.1f} KiB", bytes / 1024.0) : std::format("{:.1f} MiB", bytes / 1048576.0);
}

}  // namespace relief::inspect

#include "base/names.hpp"

#include <algorithm>
#include <format>
#include <numeric>

namespace relief {
namespace {

std::size_t compute_edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char character : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t substitution_cost = diagonal + (character == to[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({substitution_cost, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

}  // namespace

std::string to_string(WrapModes wrap_modes) {
    if (wrap_modes.u == wrap_modes.v) return std::string(to_string(wrap_modes.u));
    return std::format("{},{}", to_string(wrap_modes.u), to_string(wrap_modes.v));
}

std::optional<WrapModes> parse_wrap_modes(std::string_view name) {
    const std::size_t comma = name.find(',');
    const auto u = parse_enum(name.substr(0, comma), bake_wrap_modes);
    const auto v = comma == std::string_view::npos ? u : parse_enum(name.substr(comma + 1), bake_wrap_modes);
    if (!u || !v) return std::nullopt;
    return WrapModes(*u, *v);
}

std::string find_closest_name(std::string_view input, const std::vector<std::string>& known_names) {
    const std::string lowered = to_lower(input);
    const auto nearest = std::ranges::min_element(
        known_names, {}, [&](const auto& name) { return compute_edit_distance(lowered, to_lower(name)); });
    return nearest == known_names.end() ? std::string() : *nearest;
}

std::string to_lower(std::string_view text) {
    std::string lowered(text);
    for (char& character : lowered) {
        if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
    }
    return lowered;
}

}  // namespace relief

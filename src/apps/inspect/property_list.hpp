// Generic name/value lists. The viewer and the HTML page each display them with one routine, so neither depends on
// which properties a draw has.
#pragma once

#include "material/param.hpp"

namespace relief::inspect {

struct Property {
    std::string name;
    Param::Value value;
};

using PropertyList = std::vector<Property>;

template <typename... Scalars>
Param::Value make_number_value(Scalars... scalars) {
    return std::vector{static_cast<float>(scalars)...};
}

template <typename Enum>
Param::Value make_enum_value(Enum value) {
    return std::string(to_string(value));
}

std::string format_value(const Param::Value& value);
bool is_finite(const Param::Value& value);

/// Formats `bytes` as, for example, "12.5 MiB".
std::string format_bytes(std::size_t bytes);

}  // namespace relief::inspect

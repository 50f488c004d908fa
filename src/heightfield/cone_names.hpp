#pragma once

#include "base/names.hpp"
#include "relief/cone.hpp"

namespace relief {

template <>
inline constexpr auto enum_names<ConeKind> = std::to_array<std::string_view>({"relaxed", "conservative"});

}  // namespace relief

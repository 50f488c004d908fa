#pragma once

#include "base/names.hpp"
#include "relief/height.hpp"

namespace relief {

template <>
inline constexpr auto enum_names<NormalMapConvention> = std::to_array<std::string_view>({"up", "down"});

}  // namespace relief

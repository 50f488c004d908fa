// Compiles shaders/city/shared.h as C++.
#pragma once

#include <glm/common.hpp>
#include <glm/vec3.hpp>

namespace relief::city {

using glm::clamp;
using glm::floor;
using glm::mix;
using glm::vec3;

#define CITY_FUNCTION inline
#include "city/shared.h"

inline constexpr int block_map_size = CITY_BLOCK_SIZE;
inline constexpr int ground_map_size = CITY_GROUND_SIZE;

}  // namespace relief::city

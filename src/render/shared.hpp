// The structs of shaders/relief/shared.h, for C++.
#pragma once

#include <glm/mat4x4.hpp>

namespace relief::render {

using glm::ivec3;
using glm::mat4;
using glm::vec2;
using glm::vec3;
using glm::vec4;

#include "relief/shared.h"

/// A black light whose values cause no division by zero in shaders.
inline const ReliefLight null_light{.position = {0, 1, 0, 0}, .attenuation = {1, 0, 0, 0}};

}  // namespace relief::render

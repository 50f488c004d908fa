#pragma once

#include <glm/vec2.hpp>

namespace relief {

/// A ray in texture space: uv(t) = `origin` + t × `direction_uv`, where the depth t is 0 on the polygon and 1 at
/// height 0. Shaders read arrays of these as vec4.
struct TextureRay {
    glm::vec2 origin{};
    glm::vec2 direction_uv{};
};

}  // namespace relief

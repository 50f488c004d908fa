// Positions and shapes of the demo's stones. Lengths are fractions of the tile.
#pragma once

#include <random>
#include <vector>

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace relief {

/// Produces the same sequence with every standard library, unlike the std distributions.
class Random {
public:
    explicit Random(unsigned seed) : engine_(seed) {}

    float uniform(float min, float max) { return min + (max - min) * static_cast<float>(engine_() >> 7) * 0x1p-24F; }
    glm::vec2 sample_direction();

private:
    std::minstd_rand engine_;
};

/// A linear function of the offset from a cobble's center.
struct LinearFunction {
    glm::vec2 gradient;
    float constant;

    [[nodiscard]] float evaluate(glm::vec2 offset) const {
        return constant + gradient.x * offset.x + gradient.y * offset.y;
    }
};

struct Cobble {
    glm::vec2 center;
    float radius = 0;
    float bounding_radius = 0;            ///< maximum distance from `center`
    std::vector<LinearFunction> outline;  ///< signed distance to each edge of the outline, positive inside
    std::vector<LinearFunction> facets;   ///< height planes; their minimum is the top surface
    glm::vec3 color;                      ///< linear
    glm::vec2 noise_offset;               ///< decorrelates the noise of adjacent stones
    float flakiness = 0;
};

/// Returns paving stones that cover the tile, and pebbles for the joints.
std::vector<Cobble> generate_cobbles();

}  // namespace relief

// The tracer's shader files, compiled as C++. Their functions become members of CpuShader and sample its cone map.
#pragma once

#include <span>
#include <vector>

#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "heightfield/trace/tracer.hpp"
#include "relief/cone.hpp"

namespace relief::glsl {

// NOLINTBEGIN(misc-unused-using-decls): the shader files use them
using glm::abs, glm::clamp, glm::cross, glm::dot, glm::exp2, glm::floor, glm::inversesqrt, glm::length, glm::log2,
    glm::max, glm::min, glm::mix, glm::normalize, glm::smoothstep, glm::sqrt, glm::step, glm::vec2, glm::vec3,
    glm::vec4;
// NOLINTEND(misc-unused-using-decls)

/// One shader invocation. Cheap to construct; not thread safe.
struct CpuShader {
    std::span<const ConeMap> mips;
    Filtering filtering = Filtering::exact;
    std::vector<TraceStep>* steps = nullptr;  ///< if set, records each fetch
    int sample_fetch_count = 0;               ///< counted by the sampler, independently of the tracer
    int cell_fetch_count = 0;

    vec2 read_sample(vec2 uv, float level);
    vec4 read_cell(vec2 uv, float level);

    void record(const TraceStep& next) const {
        if (steps != nullptr) steps->push_back(next);
    }

#define RELIEF_SAMPLE(uv, level) read_sample(uv, level)
#define RELIEF_CELL(uv, level) read_cell(uv, level)
#define RELIEF_ON_SAMPLE(t, texel) record({TraceStep::Kind::sample, t, t, 1 - (t) - (texel).x, (texel).y * (texel).y})
#define RELIEF_ON_CELL(way) \
    record({TraceStep::Kind::cell, (way).t, (way).t + (way).t_length, (way).height_above_surface})
#include "relief/surface.h"

    /// Returns the shader's ReliefMap for `mips`, with the settings of `tracer`.
    ReliefMap make_relief_map(const Tracer& tracer, float depth);
};

}  // namespace relief::glsl

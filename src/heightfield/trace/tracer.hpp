// The shaders' tracers, run on the CPU in float32.
#pragma once

#include <optional>
#include <vector>

#include "heightfield/trace/method.hpp"
#include "heightfield/trace/ray.hpp"

namespace relief {

/// A method, with optional overrides of the shader's defaults (see ReliefMap in shaders/relief/trace.h).
struct Tracer {
    Method method = Method::cone;
    std::optional<int> layers;
    std::optional<int> bisections;
};

enum class Filtering {
    exact,
    eight_bit_weights,  ///< bilinear weights quantized as in GPU samplers
};

/// One fetch of a tracer, for plotting.
struct TraceStep {
    enum class Kind { sample, cell };
    Kind kind;
    float t;                     ///< depth of the sample, or the start of the cell's interval
    float end;                   ///< end of that interval; equals t for a sample
    float height_above_surface;  ///< of the ray at t
    float ratio = 0;             ///< cone ratio, for a sample
};

struct TracedHit {
    float t = 0;
    int fetches = 0;       ///< a cell's four heights count as one
    int patch_solves = 0;  ///< the number of fetches that were cells
};

struct TraceOptions {
    Tracer tracer;
    float depth = 0.05f;  ///< used only by Method::offset; other methods get it from the ray's direction_uv
    Filtering filtering = Filtering::exact;
};

/// Traces `ray` through one mip level. Appends each fetch to `steps`, if not null. Thread safe.
TracedHit trace_ray(const ConeMap& map, const TextureRay& ray, const TraceOptions& options = {},
                    std::vector<TraceStep>* steps = nullptr);

}  // namespace relief

#include "heightfield/trace/cpu_shader.hpp"

#include <cmath>

namespace relief::glsl {
namespace {

static_assert(static_cast<int>(Method::offset) == RELIEF_OFFSET && static_cast<int>(Method::cone) == RELIEF_CONE);
static_assert(static_cast<int>(WrapMode::clip) == RELIEF_CLIP);

/// The two texel indices of a bilinear fetch along one axis, and the weight of the second.
struct BilinearTaps {
    int index0;
    int index1;
    float weight;
};

BilinearTaps compute_taps(float coordinate, int size, WrapMode wrap_mode, Filtering filtering) {
    float position = coordinate * static_cast<float>(size) - 0.5f;
    if (filtering == Filtering::eight_bit_weights) position = std::round(position * 256) / 256;
    if (!(std::abs(position) < 1e9f)) position = 0;  // avoids overflow and NaN in the conversion to int
    int index0 = static_cast<int>(position);
    if (static_cast<float>(index0) > position) --index0;
    return {wrap_index(index0, size, wrap_mode), wrap_index(index0 + 1, size, wrap_mode),
            position - static_cast<float>(index0)};
}

template <typename T>
vec4 gather_corners(const Array2D<T>& array, const BilinearTaps& x, const BilinearTaps& y) {
    return {array(x.index0, y.index1), array(x.index1, y.index1), array(x.index1, y.index0), array(x.index0, y.index0)};
}

float interpolate_bilinear(vec4 values, const BilinearTaps& x, const BilinearTaps& y) {
    const float top = values.w + (values.z - values.w) * x.weight;
    const float bottom = values.x + (values.y - values.x) * x.weight;
    return top + (bottom - top) * y.weight;
}

}  // namespace

vec2 CpuShader::read_sample(vec2 uv, float level) {
    ++sample_fetch_count;
    const ConeMap& map = mips[static_cast<std::size_t>(level)];
    const BilinearTaps x = compute_taps(uv.x, map.heights.width, map.options.edge.u, filtering);
    const BilinearTaps y = compute_taps(uv.y, map.heights.height, map.options.edge.v, filtering);
    return {interpolate_bilinear(gather_corners(map.heights, x, y), x, y) / 65535,
            interpolate_bilinear(gather_corners(map.cones, x, y), x, y) / 255};
}

vec4 CpuShader::read_cell(vec2 uv, float level) {
    ++cell_fetch_count;
    const ConeMap& map = mips[static_cast<std::size_t>(level)];
    const BilinearTaps x = compute_taps(uv.x, map.heights.width, map.options.edge.u, filtering);
    const BilinearTaps y = compute_taps(uv.y, map.heights.height, map.options.edge.v, filtering);
    return gather_corners(map.heights, x, y) / 65535.0f;
}

CpuShader::ReliefMap CpuShader::make_relief_map(const Tracer& tracer, float depth) {
    const HeightMap& heights = mips.front().heights;
    ReliefMap map = relief_map(vec2(heights.width, heights.height), static_cast<float>(mips.size()), depth,
                               static_cast<int>(tracer.method));
    map.layers = tracer.layers.value_or(map.layers);
    map.bisections = tracer.bisections.value_or(map.bisections);
    return map;
}

}  // namespace relief::glsl

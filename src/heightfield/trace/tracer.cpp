#include "heightfield/trace/tracer.hpp"

#include "heightfield/trace/cpu_shader.hpp"

namespace relief {

TracedHit trace_ray(const ConeMap& map, const TextureRay& ray, const TraceOptions& options,
                    std::vector<TraceStep>* steps) {
    glsl::CpuShader shader{.mips = {&map, 1}, .filtering = options.filtering, .steps = steps};
    const auto shader_map = shader.make_relief_map(options.tracer, options.depth);
    const auto hit =
        shader.relief_trace(shader_map, shader.relief_make_ray(ray.origin, ray.direction_uv, 0, shader_map.size, 0));
    return {.t = hit.t,
            .fetches = shader.sample_fetch_count + shader.cell_fetch_count,
            .patch_solves = shader.cell_fetch_count};
}

}  // namespace relief

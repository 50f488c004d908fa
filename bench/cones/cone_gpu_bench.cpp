#include <cmath>
#include <format>
#include <numeric>
#include <print>

#include "bench.hpp"
#include "cones/ring_search.hpp"
#include "fixtures/height_maps.hpp"
#include "render/bake_gpu/cone_gpu.hpp"
#include "vulkan/command_list.hpp"

namespace relief::bench {
namespace {

/// Uses a single dispatch, which is fastest. At 4096², that would trigger a desktop driver's watchdog timeout.
double time_ring_shader(const gpu::Pipeline& pipeline, const HeightMap& heights) {
    const gpu::Device device = gpu::Device::get_shared();
    const std::vector<int> words(heights.texels.begin(), heights.texels.end());
    const gpu::Buffer input(device, {.name = "heights", .size = 4 * words.size()});
    const gpu::Buffer ratios(device, {.name = "ratios", .size = 4 * words.size()});
    gpu::CommandList commands(device);
    commands.upload(input, gpu::as_bytes(words));
    commands.bind(pipeline, {{"Heights", input}, {"Ratios", ratios}});
    commands.push_constants(std::array{heights.width, heights.height});
    const int start = commands.write_timestamp();
    commands.dispatch(heights.width / 16, heights.height / 16);
    const int end = commands.write_timestamp();
    const gpu::Buffer readback = commands.download(ratios);
    commands.submit_and_wait();
    for (int x = 0; x < heights.width; x += heights.width / 8) {
        if (std::abs(readback.as_span<float>()[x] / compute_ring_search_ratio(heights, x, 0) - 1) > 1e-3F) {
            throw Error("the GLSL and C++ ring searches computed different cone ratios");
        }
    }
    return commands.get_elapsed_ms(start, end);
}

double get_total_ms(const GpuConeResult& cones) {
    return std::accumulate(cones.stage_ms.begin(), cones.stage_ms.end(), 0.0);
}

void measure_maps(const std::vector<test::NamedHeights>& maps) {
    const gpu::Device device = gpu::Device::get_shared();
    if (device.get_info().is_software)
        throw BenchmarkSkipped("requires a GPU: a software device limits loop iterations");
    const GpuConeSearch search(device);
    const gpu::Pipeline ring(device, compile_shader({.file = "ring_search.comp",
                                                     .stage = ShaderStage::compute,
                                                     .embedded = true,
                                                     .library = &bench_shaders()}));
    std::print("\n{}\n", device.get_info().name);
    print_header({"map", "ring search, ms", "Relief, ms", "speed-up", "near", "bounds", "far", "with transfers, ms"});
    for (const test::NamedHeights& map : maps) {
        GpuConeResult best = search.find_cones(map.heights, {});
        const double total_seconds = measure_min_seconds(5, [&] {
            GpuConeResult candidate = search.find_cones(map.heights, {});
            if (get_total_ms(candidate) < get_total_ms(best)) best = std::move(candidate);
        });
        if (best.codes != find_cones(map.heights)) throw Error("the GPU and the CPU computed different cone ratios");
        const double ring_ms = time_ring_shader(ring, map.heights);
        const auto format_stage_ms = [&](int i) { return std::format("{:.2f}", best.stage_ms[i]); };
        print_row({map.name, std::format("{:.1f}", ring_ms), std::format("{:.2f}", get_total_ms(best)),
                   std::format("{:.0f}×", ring_ms / get_total_ms(best)), format_stage_ms(0), format_stage_ms(1),
                   format_stage_ms(2), format_milliseconds(total_seconds)});
    }
}

const BenchmarkRegistration materials("cone-gpu",
                                      "Relaxed cones at 1024² on the GPU, versus the ring search as a shader", [] {
                                          require_data();
                                          measure_maps(test::load_all_material_heights());
                                      });
const BenchmarkRegistration large("cone-gpu-large", "Relaxed cones at 4096² on the GPU", [] {
    const std::string name = gpu::Device::get_shared().get_info().name;
    if (!name.contains("H100") && !name.contains("H200"))
        throw BenchmarkSkipped("requires an H100 or H200: the ring search exceeds a display GPU's watchdog timeout");
    require_data();
    measure_maps({{"plastered_stone_wall", test::load_wall_heights(4096)}});
});

}  // namespace
}  // namespace relief::bench

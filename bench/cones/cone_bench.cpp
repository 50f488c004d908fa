#include <algorithm>
#include <format>

#include <hwy/targets.h>

#include "base/parallel.hpp"
#include "bench.hpp"
#include "cones/ring_search.hpp"
#include "fixtures/height_maps.hpp"
#include "fixtures/paths.hpp"
#include "fixtures/worst_case_heights.hpp"
#include "relief/image.hpp"

namespace relief::bench {
namespace {

double time_cone_search(const HeightMap& heights, int threads = 1, ConeKind kind = ConeKind::relaxed) {
    double seconds = 0;
    run_with_thread_limit(threads, [&] { seconds = measure_min_seconds(3, [&] { find_cones(heights, {kind}); }); });
    return seconds;
}

/// Times the search with Highway's targets limited to AVX2 and below.
double time_avx2_cone_search(const HeightMap& heights) {
    hwy::SetSupportedTargetsForTest(hwy::SupportedTargets() & ~(HWY_AVX2 - 1));
    const double seconds = time_cone_search(heights);
    hwy::SetSupportedTargetsForTest(0);
    return seconds;
}

struct ConeTimings {
    double ring_seconds;
    double native_seconds;
    double avx2_seconds;
    double two_thread_seconds;

    static ConeTimings measure(const HeightMap& heights) {
        return {time_ring_search(heights, find_cones(heights), 4096), time_cone_search(heights),
                time_avx2_cone_search(heights), time_cone_search(heights, 2)};
    }

    static void print_header() {
        const std::string target_name = hwy::TargetName(hwy::SupportedAndGeneratedTargets().front());
        bench::print_header({"map", "ring search (from 4,096 texels), s", target_name + ", ms", "speed-up", "AVX2, ms",
                             "speed-up", "two threads"});
    }

    void print(const std::string& name) const {
        print_row({name, std::format("{:.1f}", ring_seconds), format_milliseconds(native_seconds),
                   std::format("{:.0f}×", ring_seconds / native_seconds), format_milliseconds(avx2_seconds),
                   std::format("{:.0f}×", ring_seconds / avx2_seconds),
                   std::format("{:.2f}×", native_seconds / two_thread_seconds)});
    }
};

void measure_materials() {
    require_data();
    const std::vector<test::NamedHeights> maps = test::load_all_material_heights();
    ConeTimings::print_header();
    std::vector<ConeTimings> timings;
    for (const auto& [name, heights] : maps) timings.emplace_back(ConeTimings::measure(heights)).print(name);
    const auto get_mean = [&](double ConeTimings::* field) {
        std::vector<double> values(timings.size());
        std::ranges::transform(timings, values.begin(), field);
        return compute_geometric_mean(values);
    };
    ConeTimings{get_mean(&ConeTimings::ring_seconds), get_mean(&ConeTimings::native_seconds),
                get_mean(&ConeTimings::avx2_seconds), get_mean(&ConeTimings::two_thread_seconds)}
        .print("geometric mean");
}

void measure_sizes() {
    require_data();
    ConeTimings::print_header();
    for (const int size : {1024, 2048, 4096})
        ConeTimings::measure(test::load_wall_heights(size)).print(std::format("wall, {}²", size));
}

void measure_shapes() {
    require_data();
    constexpr std::array kinds{ConeKind::relaxed, ConeKind::conservative};
    std::array<std::vector<double>, kinds.size()> real_seconds;
    for (const auto& [name, heights] : test::load_all_material_heights()) {
        for (std::size_t i = 0; i < kinds.size(); ++i)
            real_seconds[i].push_back(time_cone_search(heights, 1, kinds[i]));
    }
    print_header({"map, 1024²", "relaxed, ms", "÷ real", "conservative, ms", "÷ real"});
    print_row({"real materials, geometric mean", format_milliseconds(compute_geometric_mean(real_seconds[0])), "",
               format_milliseconds(compute_geometric_mean(real_seconds[1])), ""});
    for (const std::string& name : test::get_worst_case_names()) {
        std::vector<std::string> row{name};
        for (std::size_t i = 0; i < kinds.size(); ++i) {
            const double seconds = time_cone_search(test::make_worst_case_heights(name, 1024, 1024), 1, kinds[i]);
            row.insert(row.end(), {format_milliseconds(seconds),
                                   std::format("{:.1f}×", seconds / compute_geometric_mean(real_seconds[i]))});
        }
        print_row(row);
    }
}

void measure_command() {
    require_data();
    const Image wall = to_image(test::load_wall_heights(4096));
    print_command_by_size("cone", {256, 1024, 4096, 16384}, [&](int size) { return resize_image(wall, size, size); });
}

const BenchmarkRegistration materials("cones", "Relaxed cones at 1024² on one core, versus the ring search",
                                      measure_materials);
const BenchmarkRegistration sizes("cone-sizes", "Relaxed cones by size on one core, versus the ring search",
                                  measure_sizes);
const BenchmarkRegistration shapes("cone-shapes", "Cones of worst-case shapes on one core, versus real materials",
                                   measure_shapes);
const BenchmarkRegistration command("cone-command", "End-to-end `relief cone`, 16-bit PNG in and out", measure_command);

}  // namespace
}  // namespace relief::bench

// The same operations through the C++, C and Python APIs, at three input sizes.
#include <cmath>
#include <format>
#include <fstream>
#include <print>
#include <sstream>

#include <malloc.h>

#include "bench.hpp"
#include "fixtures/paths.hpp"
#include "overview/inputs.hpp"
#include "relief/material.hpp"
#include "relief/relief.h"
#include "relief/render.hpp"

namespace relief::bench {
namespace {
namespace fs = std::filesystem;

struct Measurement {
    double seconds = 0;
    long bytes = 0;
};

/// The memory figure is the first call's increase in peak RSS. time_calls.py measures it the same way.
Measurement measure_call(int run_count, const std::function<void()>& call) {
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5";  // resets VmHWM
    const long initial_bytes = read_memory_status("self", "VmRSS:");
    const double first_seconds = measure_min_seconds(1, call);
    const long bytes = read_memory_status("self", "VmHWM:") - initial_bytes;
    return {std::min(first_seconds, measure_min_seconds(run_count - 1, call)), bytes};
}

Measurement measure_python_call(const std::string& call, int run_count, int width, const fs::path& directory) {
    const fs::path package = test::get_relief_executable().parent_path() / "../python";
    const test::ProcessResult result =
        test::run_program({"/usr/bin/python3", "-B", test::get_source_path("bench/overview/time_calls.py"), call,
                           std::to_string(run_count), std::to_string(width), directory},
                          {.environment = {"PYTHONPATH=" + package.string()}});
    if (result.exit_code != 0) throw BenchmarkSkipped("time_calls.py failed: " + result.err);
    Measurement measurement;
    std::istringstream(result.out) >> measurement.seconds >> measurement.bytes;
    return measurement;
}

relief_image make_image_view(const Image& image) {
    return {image.bytes.data(), image.width, image.height, image.channels,
            static_cast<relief_component_type>(image.component_type)};
}

void time_calls(const InputSize& size, int run_count) {
    const RockMaterial rock = make_rock(size.width, size.height, 1);
    const test::TempDirectory temp_directory;
    const fs::path source = temp_directory / "rock";
    const fs::path output = temp_directory / "baked";
    write_rock(source, rock);
    for (const auto& [name, image] : {std::pair{"normals", &rock.normals}, {"heights", &rock.heights}}) {
        temp_directory.write(name, {reinterpret_cast<const char*>(image->bytes.data()), image->bytes.size()});
    }

    const auto print = [&](const std::string& call, const std::vector<Measurement>& measurements) {
        std::vector<std::string> cells{call, std::format("{} × {}", size.width, size.height)};
        for (const Measurement& measurement : measurements)
            cells.insert(cells.end(), {format_milliseconds(measurement.seconds), format_megabytes(measurement.bytes)});
        cells.resize(8);
        print_row(cells);
    };
    const auto measure_row = [&](const std::string& call, const auto& cpp_call, const auto& c_call) {
        const auto checked_c = [&] {
            if (c_call() != RELIEF_OK) throw Error(relief_last_error());
        };
        print(call, {measure_call(run_count, cpp_call), measure_call(run_count, checked_c),
                     measure_python_call(call, run_count, size.width, temp_directory.path())});
    };
    const HeightMap heights = extract_channel<std::uint16_t>(rock.heights);
    const relief_image normal_view = make_image_view(rock.normals);
    const relief_image height_view = make_image_view(rock.heights);
    std::vector<std::uint16_t> result(2 * heights.texels.size());
    measure_row(
        "height", [&] { height_from_normal_map(rock.normals, ""); },
        [&] { return relief_height_from_normal(&normal_view, nullptr, result.data(), nullptr); });
    measure_row(
        "cone", [&] { find_cones(heights); }, [&] { return relief_cone_map(&height_view, nullptr, result.data()); });
    measure_row(
        "bake", [&] { bake(source, output); },
        [&] { return relief_bake(source.c_str(), output.c_str(), nullptr, nullptr); });
    render_image(output);
    print("render", {measure_call(2, [&] { render_image(output); })});
}

void run_library_benchmark() {
    std::print("\nMinimum time of several calls in one process, and the first call's increase in peak memory.\n");
    print_header({"call", "size", "C++, ms", "MB", "C, ms", "MB", "Python, ms", "MB"});
    time_calls(input_sizes[0], 50);
    time_calls(input_sizes[1], 5);
    time_calls(input_sizes[2], 2);
}

const BenchmarkRegistration benchmark("libraries", "Calls from C++, C and Python", run_library_benchmark);

}  // namespace
}  // namespace relief::bench

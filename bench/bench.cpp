#include "bench.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <format>
#include <fstream>
#include <limits>
#include <map>
#include <print>

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "fixtures/paths.hpp"
#include "fixtures/process_status.hpp"
#include "relief/error.hpp"
#include "vulkan/device.hpp"

namespace relief::bench {
namespace {

struct Entry {
    std::string title;
    std::function<void()> run;
};

std::map<std::string, Entry>& get_registry() {
    static std::map<std::string, Entry> registry;
    return registry;
}

std::string get_cpu_name() {
    std::ifstream lines("/proc/cpuinfo");
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    }
    return "";
}

void print_hardware() {
    std::string device;
    try {
        device = gpu::Device::get_shared().get_info().name;
    } catch (const Error&) {
        device = "none";
    }
    std::print("Processor: {}, {} threads. Vulkan device: {}.\n", get_cpu_name(), get_thread_count(), device);
}

int run_benchmarks(std::vector<std::string> names) {
    if (names.empty()) names = {"commands", "libraries"};
    if (names == std::vector<std::string>{"all"}) {
        names.clear();
        for (const auto& [name, entry] : get_registry()) names.push_back(name);
    }
    for (const std::string& name : names) {
        if (get_registry().contains(name)) continue;
        std::print(stderr, "Usage: ./run bench [all | NAME...]; the default is commands and libraries\n");
        for (const auto& [available_name, entry] : get_registry())
            std::print(stderr, "  {:<18}{}\n", available_name, entry.title);
        return 2;
    }
    print_hardware();
    for (const std::string& name : names) {
        std::print("\n## {} (`./run bench {}`)\n", get_registry().at(name).title, name);
        try {
            get_registry().at(name).run();
        } catch (const BenchmarkSkipped& skip) {
            std::print("\nSkipped: {}\n", skip.what());
        }
    }
    return 0;
}

}  // namespace

BenchmarkRegistration::BenchmarkRegistration(std::string name, std::string title, std::function<void()> run) {
    get_registry().emplace(std::move(name), Entry{std::move(title), std::move(run)});
}

void require_data(const std::vector<std::string>& relative_paths) {
    if (const auto missing_path = test::find_missing_data(relative_paths))
        throw BenchmarkSkipped("data not found: " + missing_path->string());
}

double measure_min_seconds(int run_count, const std::function<void()>& job) {
    double best = std::numeric_limits<double>::infinity();
    for (int run = 0; run < run_count; ++run) {
        const auto start = std::chrono::steady_clock::now();
        job();
        best = std::min(best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    return best;
}

test::ProcessResult time_relief(const std::vector<std::string>& arguments, test::RunOptions options) {
    options.measure_memory = true;
    test::ProcessResult result = test::run_relief(arguments, options);
    if (result.exit_code != 0) throw Error(result.err);
    return result;
}

void print_command_by_size(const std::string& command, const std::vector<int>& sizes,
                           const std::function<Image(int)>& make_image) {
    print_header({"side", "seconds", "peak bytes a texel"});
    const test::TempDirectory temp_directory;
    for (const int size : sizes) {
        write_image(temp_directory / "in.png", make_image(size));
        const test::ProcessResult result = time_relief({command, "in.png", "-o", "out.png"}, {temp_directory.path()});
        print_row({std::to_string(size), std::format("{:.3f}", result.seconds),
                   std::format("{:.1f}", static_cast<double>(result.peak_bytes) / size / size)});
    }
}

long read_memory_status(const std::string& process, const std::string& key) {
    return 1024 * test::read_proc_status("/proc/" + process, key);
}

double compute_geometric_mean(const std::vector<double>& values) {
    double sum = 0;
    for (const double value : values) sum += std::log(value);
    return std::exp(sum / static_cast<double>(values.size()));
}

std::string format_milliseconds(double seconds) {
    return std::format("{:.1f}", seconds * 1e3);
}

std::string format_megabytes(long bytes) {
    return std::format("{:.0f}", static_cast<double>(bytes) / 1e6);
}

void print_header(const std::vector<std::string>& columns) {
    std::print("\n");
    print_row(columns);
    print_row(std::vector<std::string>(columns.size(), "---"));
}

void print_row(const std::vector<std::string>& cells) {
    std::print("| {} |\n", join(cells, " | "));
    std::fflush(stdout);
}

}  // namespace relief::bench

int main(int argc, char** argv) {
    return relief::bench::run_benchmarks({argv + 1, argv + argc});
}

// Benchmark harness. Each benchmark times Relief and a baseline in the same run, and prints a Markdown table.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/embedded.hpp"
#include "fixtures/paths.hpp"
#include "fixtures/process.hpp"
#include "relief/image.hpp"

namespace relief::bench {

/// Registers a benchmark during static initialization. Each *_bench.cpp defines instances at namespace scope.
struct BenchmarkRegistration {
    BenchmarkRegistration(std::string name, std::string title, std::function<void()> run);
};

/// Thrown by a benchmark that cannot run on this machine. The message gives the reason.
struct BenchmarkSkipped : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Throws BenchmarkSkipped unless the data set has every one of `relative_paths`.
void require_data(const std::vector<std::string>& relative_paths = test::get_material_paths());

/// Returns the minimum wall time of `run_count` calls of `job`, in seconds.
double measure_min_seconds(int run_count, const std::function<void()>& job);

/// Runs the relief executable once and measures its peak memory. Throws if the exit code is nonzero.
test::ProcessResult time_relief(const std::vector<std::string>& arguments, test::RunOptions options = {});

/// For each of `sizes`, prints the time and peak bytes per texel of `relief COMMAND IN -o OUT` on `make_image(size)`.
void print_command_by_size(const std::string& command, const std::vector<int>& sizes,
                           const std::function<Image(int size)>& make_image);

/// Returns the value of `key`, such as "VmHWM:", in /proc/`process`/status, in bytes.
long read_memory_status(const std::string& process, const std::string& key);

double compute_geometric_mean(const std::vector<double>& values);

/// These format a table cell, without the unit.
std::string format_milliseconds(double seconds);
std::string format_megabytes(long bytes);

void print_header(const std::vector<std::string>& columns);
void print_row(const std::vector<std::string>& cells);

}  // namespace relief::bench

namespace relief {

/// The embedded contents of bench/shaders.
const EmbeddedFiles& bench_shaders();

}  // namespace relief

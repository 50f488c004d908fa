// End-to-end time of every command, including process startup and file I/O, at three input sizes.
#include <csignal>
#include <format>
#include <fstream>
#include <iterator>
#include <print>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <utility>

#include "base/files.hpp"
#include "bench.hpp"
#include "fixtures/paths.hpp"
#include "fixtures/process_status.hpp"
#include "fixtures/wait.hpp"
#include "overview/inputs.hpp"

namespace relief::bench {
namespace {
namespace fs = std::filesystem;
using namespace std::chrono_literals;

struct CommandCase {
    const char* label;
    const char* command;
};

/// The order matters: later commands read the output or the cache entries of earlier ones.
constexpr auto command_cases = std::to_array<CommandCase>({
    {"`convert`, PNG to KTX2", "convert rock/rock_normal.png normal.ktx2"},
    {"`height`", "height rock/rock_normal.png -o height.png"},
    {"`cone`", "cone rock/rock_height.png -o cone.png"},
    {"`check`", "check cone.png"},
    {"`bake`, three maps", "bake rock -o baked"},
    {"`bake`, a lone normal map", "bake lone/rock_normal.png -o baked-lone"},
    {"`bake`, a batch", "bake batch -o baked-batch"},
    {"the same again", "bake batch -o baked-batch"},
    {"`export --to godot`", "export baked --to godot -o godot"},
    {"`export --to three`", "export baked --to three -o three"},
    {"`export --to unreal`", "export baked --to unreal -o unreal"},
    {"`compare`", "compare baked -o report"},
    {"`render`, a new material", "render rock -o rock.png"},
    {"the same again", "render rock -o rock.png"},
    {"`view`, that material", "view rock"},
    {"`inspect`, that material", "inspect rock -o frame"},
    {"`render`, a new OBJ", "render torus.obj -o torus.png"},
    {"the same again", "render torus.obj -o torus.png"},
    {"`render`, entities", "render crowd.scene.toml -o crowd.png"},
    {"`build`", "build assets.toml"},
    {"the same again", "build assets.toml"},
    {"`city`", "city town.geojson -o town"},
    {"`render`, that city", "render town/city.scene.toml -o town.png"},
});

constexpr auto cases_without_input = std::to_array<CommandCase>({
    {"`--help`", "--help"},
    {"`new effect`", "new effect toon"},
    {"`demo`", "demo --no-window"},
});

void write_inputs(const fs::path& directory, const InputSize& size, unsigned seed) {
    write_rock(directory / "rock", make_rock(size.width, size.height, seed));
    fs::create_directory(directory / "lone");
    fs::copy(directory / "rock/rock_normal.png", directory / "lone");
    for (int i = 0; i < size.asset_count; ++i) {
        const Image normals = make_rock(240, 200, 1000 * seed + i).normals;
        write_image(directory / std::format("batch/wall{:03}_normal.png", i), normals);
        write_file(directory / std::format("wall{:03}.material.toml", i),
                   std::format("maps.normal = 'batch/wall{:03}_normal.png'\n", i));
    }
    write_file(directory / "assets.toml", "assets = ['*.material.toml']\n");
    write_file(directory / "torus.obj", make_torus_obj(size.triangle_count));
    write_file(directory / "crowd.scene.toml", make_entity_scene(size.entity_count));
    write_file(directory / "town.geojson", make_city_geojson(size.building_count));
}

bool is_viewer_command(std::string_view command) {
    return command.starts_with("view");
}

/// The viewer does not exit, so it is timed until its CPU time stops increasing for 500 ms.
test::ProcessResult run_viewer(const std::string& command, test::RunOptions options) {
    const fs::path pid_file = options.working_directory / "viewer-process";
    fs::remove(pid_file);  // the PID of an earlier run may now be another process's
    double seconds = 0;
    long peak_bytes = 0;
    options.on_spawn = [&](int /*launcher*/) {
        int viewer_pid = 0;
        // A PID of 0 would make kill() signal this whole process group.
        if (!test::wait_until([&] { return std::ifstream(pid_file) >> viewer_pid && viewer_pid > 0; }))
            throw std::runtime_error("the viewer did not start: no PID in " + pid_file.string());
        const auto start = std::chrono::steady_clock::now();
        auto last_active_time = start;
        for (double cpu_seconds = -1; std::chrono::steady_clock::now() - last_active_time < 500ms;
             std::this_thread::sleep_for(5ms)) {
            const double previous_seconds = std::exchange(cpu_seconds, test::read_cpu_seconds(viewer_pid));
            if (cpu_seconds != previous_seconds) last_active_time = std::chrono::steady_clock::now();
        }
        seconds = std::chrono::duration<double>(last_active_time - start).count();
        peak_bytes = read_memory_status(std::to_string(viewer_pid), "VmHWM:");
        kill(viewer_pid, SIGTERM);
    };
    test::run_program({"xvfb-run", "-a", "sh", "-c", R"(echo $$ >"$1"; exec "$0" )" + command,
                       test::get_relief_executable(), pid_file},
                      options);
    return {.seconds = seconds, .peak_bytes = peak_bytes};
}

test::ProcessResult run_command(const std::string& command, const fs::path& directory, const fs::path& cache) {
    const test::RunOptions options{.working_directory = directory, .environment = {"RELIEF_CACHE=" + cache.string()}};
    if (is_viewer_command(command)) return run_viewer(command, options);
    std::istringstream arguments(command);
    return time_relief({std::istream_iterator<std::string>(arguments), {}}, options);
}

void time_commands() {
    const test::TempDirectory cache;
    const bool has_xvfb = test::run_program({"sh", "-c", "command -v xvfb-run"}).exit_code == 0;
    std::vector<std::vector<test::ProcessResult>> results(command_cases.size());
    // Two unreported warm-up rounds fill the shader caches for small and large scenes.
    unsigned seed = 0;
    for (const InputSize& size : {InputSize{90, 70, 200, 5, 2, 50}, InputSize{90, 70, 300, 900, 2, 6000},
                                  input_sizes[0], input_sizes[1], input_sizes[2]}) {
        const test::TempDirectory directory;
        write_inputs(directory.path(), size, ++seed);
        for (std::size_t i = 0; i < command_cases.size(); ++i) {
            if (!has_xvfb && is_viewer_command(command_cases[i].command)) continue;
            const test::ProcessResult result = run_command(command_cases[i].command, directory.path(), cache.path());
            if (seed > 2) results[i].push_back(result);
        }
    }

    std::print(
        "\nOne run of each whole process, with its defaults, with its shaders cached; wall time and peak resident "
        "memory.\n");
    print_header({"command", "small, ms", "MB", "usual, ms", "MB", "ten times, ms", "MB", "÷ usual"});
    const auto print_results = [](const char* label, const std::vector<test::ProcessResult>& measured) {
        std::vector<std::string> row{label};
        for (const test::ProcessResult& result : measured) {
            row.insert(row.end(), {std::format("{:.0f}", 1e3 * result.seconds), format_megabytes(result.peak_bytes)});
        }
        if (measured.size() > 1) row.push_back(std::format("{:.1f}", measured[2].seconds / measured[1].seconds));
        row.resize(8);
        print_row(row);
    };
    for (const CommandCase& row : cases_without_input) {
        run_command(row.command, test::TempDirectory().path(), cache.path());
        print_results(row.label, {run_command(row.command, test::TempDirectory().path(), cache.path())});
    }
    for (std::size_t i = 0; i < command_cases.size(); ++i) print_results(command_cases[i].label, results[i]);
}

const BenchmarkRegistration benchmark("commands", "Every command", time_commands);

}  // namespace
}  // namespace relief::bench

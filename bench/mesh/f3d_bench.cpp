
#include <format>

#include "base/platform/platform.hpp"
#include "bench.hpp"
#include "fixtures/paths.hpp"
#include "fixtures/process.hpp"
#include "relief/error.hpp"

namespace relief::bench {
namespace {
namespace fs = std::filesystem;

/// The state of Relief's and the driver's caches at the start of a run.
enum class CacheState { cold, new_model, warm };

/// Times one program on one model, with a private cache directory.
class CommandTimer {
public:
    CommandTimer(std::vector<std::string> command, const fs::path& directory)
        : command_(std::move(command)), directory_(directory) {}

    /// Must be called with each CacheState in declaration order.
    [[nodiscard]] double measure_seconds(CacheState cache_state, const fs::path& model) const {
        double best = 1e9;
        for (int run = 0; run < (cache_state == CacheState::warm ? 3 : 1); ++run) {
            if (cache_state == CacheState::cold) fs::remove_all(directory_ / "cache");
            // Relief's cache key for a texture includes the model's file name, so a new name causes a miss.
            const fs::path copy = directory_ / (cache_state == CacheState::cold ? "first.glb" : "next.glb");
            fs::copy_file(model, copy, fs::copy_options::overwrite_existing);
            std::vector<std::string> command = command_;
            command.push_back(copy.string());
            const std::string cache = (directory_ / "cache").string();
            const test::ProcessResult result =
                test::run_program(command, {directory_, {"XDG_CACHE_HOME=" + cache, "RELIEF_CACHE=" + cache}});
            if (result.exit_code != 0 || !fs::remove(directory_ / "out.png"))
                throw Error(command[0] + " failed: " + result.err);
            best = std::min(best, result.seconds);
        }
        return best;
    }

private:
    std::vector<std::string> command_;
    fs::path directory_;
};

void compare_with_f3d() {
    require_data({"gltf"});
    if (!has_display() || test::run_program({"sh", "-c", "command -v f3d"}).exit_code != 0) {
        throw BenchmarkSkipped(
            "requires f3d and a display: install f3d, xvfb and xauth, then xvfb-run ./run bench f3d");
    }
    print_header({"model", "again: F3D, ms", "Relief, ms", "gain", "new model: F3D, ms", "Relief, ms", "gain",
                  "first ever: F3D, ms", "Relief, ms", "gain"});
    for (const std::string name : {"BoxTextured", "OrientationTest", "TextureCoordinateTest", "TextureSettingsTest",
                                   "VertexColorTest", "NormalTangentMirrorTest"}) {
        const fs::path model = test::get_data_path("gltf") / name / "glTF-Binary" / (name + ".glb");
        const test::TempDirectory f3d_directory;
        const test::TempDirectory relief_directory;
        const CommandTimer f3d({"f3d", "--dry-run", "--resolution=1920,1080", "--output=out.png"},
                               f3d_directory.path());
        const CommandTimer relief(
            {test::get_relief_executable().string(), "render", "--size=1920x1080", "-o", "out.png"},
            relief_directory.path());
        std::vector<std::string> cells{name};
        for (const CacheState cache_state : {CacheState::cold, CacheState::new_model, CacheState::warm}) {
            const double baseline_seconds = f3d.measure_seconds(cache_state, model);
            const double relief_seconds = relief.measure_seconds(cache_state, model);
            cells.insert(cells.begin() + 1, {format_milliseconds(baseline_seconds), format_milliseconds(relief_seconds),
                                             std::format("{:.1f}×", baseline_seconds / relief_seconds)});
        }
        print_row(cells);
    }
}

const BenchmarkRegistration benchmark("f3d", "One 1920 × 1080 image of a glTF model, whole process, versus F3D",
                                      compare_with_f3d);

}  // namespace
}  // namespace relief::bench

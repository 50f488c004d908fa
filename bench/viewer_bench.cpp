// Hot-reload latency, from a file write to the finished frame, through the viewer's watcher, loader and renderer. It
// runs headless; a window adds the UI and up to one display refresh interval.
#include <algorithm>
#include <format>
#include <print>
#include <random>
#include <semaphore>

#include "apps/viewer/viewport_renderer.hpp"
#include "base/files.hpp"
#include "bench.hpp"
#include "fixtures/paths.hpp"
#include "fixtures/process.hpp"
#include "fixtures/surfaces.hpp"

namespace relief::bench {
namespace {
namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr int save_count = 5;
const render::FrameOptions viewport_options{.width = 1120, .height = 832};  // at the default window size

/// `make_next_version` must return unique contents on each call, so that every load misses the cache.
void time_saves(const std::string& name, const fs::path& input, const fs::path& file,
                const std::function<std::string()>& make_next_version) {
    render::Renderer renderer;
    std::counting_semaphore<> update_signal(0);
    viewer::Document document(renderer, [&] { update_signal.release(); });
    viewer::ViewportRenderer viewport(renderer);
    const auto wait_for_frame = [&] {
        while (!document.update()) update_signal.acquire();
        const Clock::time_point loaded = Clock::now();
        viewport.update(document, viewport_options, false);
        if (document.get_error()) throw std::runtime_error(document.get_error()->message);
        return loaded;
    };
    write_file(file, make_next_version());
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    document.open(input, 1.35F);
    wait_for_frame();

    std::vector<std::pair<double, double>> times;
    for (int i = 0; i < save_count; ++i) {
        write_file(file, make_next_version());
        const Clock::time_point saved = Clock::now();
        const Clock::time_point loaded = wait_for_frame();
        times.emplace_back(std::chrono::duration<double>(Clock::now() - saved).count(),
                           std::chrono::duration<double>(loaded - saved).count());
    }
    std::ranges::sort(times);
    write_file(file, make_next_version());
    const test::TempDirectory output;
    const double restart_seconds =
        test::run_relief({"render", input, "-o", output / "a.tga", "--size", "1120x832"}).seconds;
    const auto [median, load_seconds] = times[save_count / 2];
    print_row({name, format_milliseconds(median), format_milliseconds(times.back().first),
               format_milliseconds(load_seconds), format_milliseconds(viewport.get_images()[0].milliseconds / 1000),
               format_milliseconds(restart_seconds)});
}

void run_reloads() {
    require_data();
    std::random_device random;
    const test::TempDirectory directory;
    std::print("{}, {} x {}, {} saves each\n\n", gpu::Device::get_shared().get_info().name, viewport_options.width,
               viewport_options.height, save_count);
    print_header({"saved", "median", "worst", "of which loading", "drawing", "`relief render` instead"});

    for (const std::string language : {"glsl", "hlsl"}) {
        test::run_relief({"new", "effect", language, "--language", language}, {directory.path()});
        const fs::path file = directory / (language == "glsl" ? "glsl.frag" : "hlsl.hlsl");
        const std::string text = read_file(file);
        time_saves(language + " shader", directory / (language + ".scene.toml"), file, [&] {
            return std::string(text).insert(text.find("albedo = ") + 9, std::format("0.9{} * ", random()));
        });
    }
    const fs::path scene = directory / "hlsl.scene.toml";
    const std::string text = read_file(scene);
    time_saves("scene file", scene, scene, [&] { return std::format("exposure = 1.{}\n{}", random(), text); });

    for (const char* material : {"Rocks007", "PavingStones138", "Tiles036"}) {
        fs::copy(test::get_data_path("materials") / material, directory / material);
        for (const std::string slot : {"displacement", "color"}) {
            const fs::path file = test::find_map_file(directory / material, slot);
            Image map = read_image(file);
            time_saves(std::format("{} {}, {} × {}", material, slot, map.width, map.height), directory / material, file,
                       [&] {
                           std::fill_n(map.row(static_cast<int>(random() % map.height)), 64, random());
                           return encode_image(map, file);
                       });
        }
    }
}

const BenchmarkRegistration reloads("viewer", "From saving a file to the viewer's next frame", run_reloads);

}  // namespace
}  // namespace relief::bench

// Incremental versus full `relief build` and load_scene(), and the example fast effect versus the standard effect.
#include <chrono>
#include <format>

#include "base/files.hpp"
#include "bench.hpp"
#include "fixtures/paths.hpp"
#include "fixtures/process.hpp"
#include "fixtures/surfaces.hpp"
#include "pipeline/assets/loaded_scene.hpp"
#include "relief/image.hpp"
#include "render/renderer.hpp"

namespace relief::bench {
namespace {
namespace fs = std::filesystem;

void write_noise(const fs::path& file, unsigned seed) {
    Image image(128, 128, 3);
    for (std::uint8_t& byte : image.bytes) byte = (seed = seed * 1664525 + 1013904223) >> 24;
    write_image(file, image);
}

void time_builds() {
    print_header({"assets", "first build, ms", "nothing to do, ms", "one texture changed, ms", "files written then"});
    for (const int count : {100, 1000, 10000}) {
        const test::TempDirectory directory;
        for (int i = 0; i < count / 2; ++i) {
            write_noise(directory / std::format("src/maps/{}.png", i), i);
            write_file(directory / std::format("src/{}.material.toml", i),
                       std::format("maps.color = 'maps/{}.png'", i));
        }
        write_file(directory / "src/assets.toml", "assets = ['*.material.toml', 'maps/*.png']");
        std::string summary;
        const auto build = [&] {
            const test::ProcessResult result =
                test::run_relief({"build", directory / "src/assets.toml"},
                                 {.environment = {"RELIEF_CACHE=" + (directory / "cache").string()}});
            if (result.exit_code != 0) throw std::runtime_error(result.err);
            summary = result.err;
        };
        const double full_seconds = measure_min_seconds(1, build);
        const double no_op_seconds = measure_min_seconds(3, build);
        write_noise(directory / "src/maps/7.png", count);
        const double incremental_seconds = measure_min_seconds(1, build);
        print_row({std::to_string(count), format_milliseconds(full_seconds), format_milliseconds(no_op_seconds),
                   format_milliseconds(incremental_seconds),
                   std::to_string(std::stoi(summary.substr(summary.find(';') + 1)))});
    }
}

/// Modifies a byte chosen by the current time, so that the file's content hash misses the cache.
void modify_image(const fs::path& file) {
    Image image = read_image(file);
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    image.bytes[now % image.bytes.size()] ^= 1 + now / image.bytes.size() % 3;
    write_image(file, image);
}

void time_reloads() {
    require_data();
    print_header({"material", "all maps changed, ms", "nothing changed, ms", "height map changed, ms"});
    for (const char* name : {"Rocks007", "PavingStones138", "Tiles036"}) {
        const test::TempDirectory directory;
        const fs::path source = test::get_data_path("materials") / name;
        const std::array slots{"color", "normal", "roughness", "displacement"};
        const auto get_map_path = [&](const char* slot) { return directory / std::format("a_{}.png", slot); };
        for (const char* slot : slots) {
            write_image(get_map_path(slot), read_image(test::find_map_file(source, slot)));
            modify_image(get_map_path(slot));
        }
        const fs::path file = directory.write("m.toml",
                                              "maps = { color = 'a_color.png', normal = 'a_normal.png', "
                                              "roughness = 'a_roughness.png', height = 'a_displacement.png' }");
        LoadedScene scene;
        const auto load = [&] { scene = load_scene(file); };
        const double cold_seconds = measure_min_seconds(1, load);
        const double cached_seconds = measure_min_seconds(3, load);
        modify_image(get_map_path("displacement"));
        print_row({name, format_milliseconds(cold_seconds), format_milliseconds(cached_seconds),
                   format_milliseconds(measure_min_seconds(1, load))});
    }
}

void time_fast_variant() {
    const test::TempDirectory directory;
    const fs::path maps = test::get_source_path("examples/fast-far");
    if (!fs::exists(maps)) throw BenchmarkSkipped("examples/fast-far not found");
    fs::copy(maps, directory.path());
    render::Renderer renderer(gpu::Device::get_shared());
    print_header({"effect", "1280 × 720 frame, ms"});
    for (const auto& [name, settings] :
         {std::pair("standard, cone", "params.shading = 'blinn-phong'"),
          {"standard, offset", "params = { shading = 'blinn-phong', method = 'offset' }"},
          {"fast.hlsl", "effect = 'fast.effect.toml'"}}) {
        // Trilinear filtering for both: without driver support, only the standard effect would emulate anisotropy.
        write_file(directory / "bricks.material.toml",
                   std::format("maps.color = {{ file = 'bricks_color.png', filter = 'linear' }}\n"
                               "maps.normal = {{ file = 'bricks_normal.png', filter = 'linear' }}\n"
                               "maps.height = 'bricks_height.png'\n{}",
                               settings));
        render::PreparedScene scene = renderer.prepare(load_scene(directory / "lane.scene.toml"));
        print_row({name, format_milliseconds(measure_min_seconds(5, [&] { renderer.render(scene, {.samples = 1}); }))});
    }
}

const BenchmarkRegistration builds("build", "relief build, whole process", time_builds);
const BenchmarkRegistration reloads("reload", "Reloading a 1024² material", time_reloads);
const BenchmarkRegistration fast_variant("fast-variant", "The example fast effect", time_fast_variant);

}  // namespace
}  // namespace relief::bench

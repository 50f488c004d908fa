// End-to-end time of `relief bake`, including process startup and file I/O.

#include <format>

#include "bench.hpp"
#include "fixtures/paths.hpp"
#include "fixtures/process.hpp"
#include "fixtures/surfaces.hpp"
#include "heightfield/normal_image.hpp"
#include "relief/material.hpp"

namespace relief::bench {
namespace {
namespace fs = std::filesystem;

test::ProcessResult run_fastest_bake(int run_count, const fs::path& source, const fs::path& output,
                                     std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"bake", source, "-o", output});
    test::ProcessResult best;
    for (int run_index = 0; run_index < run_count; ++run_index) {
        const test::ProcessResult result = time_relief(flags);
        if (run_index == 0 || result.seconds < best.seconds) best = result;
    }
    return best;
}

std::string format_seconds(const test::ProcessResult& result) {
    return std::format("{:.2f}", result.seconds);
}

void run_materials() {
    require_data();
    const test::TempDirectory temp_directory;
    print_header({"material", "heights", "s", "peak MB", "from its normals alone, s"});
    for (const fs::path& directory : test::list_material_directories()) {
        const test::ProcessResult result = run_fastest_bake(2, directory, temp_directory.path());
        const Image cones = read_image(temp_directory / "cone.png");
        print_row({directory.filename(), std::format("{} × {}", cones.width, cones.height), format_seconds(result),
                   format_megabytes(result.peak_bytes),
                   format_seconds(run_fastest_bake(2, directory, temp_directory.path(), {"--height", "none"}))});
    }
}

/// Simulates a legacy game's texture directory: `count` distinct 256² crops of the data set's normal maps.
void write_game_textures(const fs::path& directory, int count) {
    std::vector<NormalMap> maps;
    for (const fs::path& material : test::list_material_directories()) {
        const test::PublishedMaps published = test::read_published_maps(material);
        maps.push_back(published.convention == NormalMapConvention::directx ? published.normals
                                                                            : test::flip_normal_y(published.normals));
    }
    for (int i = 0; i < count; ++i) {
        const NormalMap crop = test::crop_wrapped(maps[i % maps.size()], i * 37 % 768, i * 101 % 256, 256, 256);
        write_image(directory / std::format("wall{:03}_local.tga", i), to_image(crop));
    }
}

void run_batch() {
    require_data();
    constexpr int count = 800;
    const test::TempDirectory temp_directory;
    write_game_textures(temp_directory / "game", count);
    print_header({"run", "s", "ms a map", "peak MB"});
    const auto add_row = [&](const std::string& name, const std::string& output,
                             const std::vector<std::string>& flags) {
        const test::ProcessResult result = run_fastest_bake(1, temp_directory / "game", temp_directory / output, flags);
        print_row({name, format_seconds(result), format_milliseconds(result.seconds / count),
                   format_megabytes(result.peak_bytes)});
    };
    add_row("materials", "materials", {});
    add_row("again, nothing changed", "materials", {});
    add_row("`--layout gems3 --format tga`", "gems3", {"--layout", "gems3", "--format", "tga"});
}

const BenchmarkRegistration materials("bake", "Baking a material", run_materials);
const BenchmarkRegistration batch("batch", "Baking 800 normal maps of 256²", run_batch);

}  // namespace
}  // namespace relief::bench

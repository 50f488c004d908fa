
#include <format>

#include "bench.hpp"
#include "fixtures/paths.hpp"
#include "fixtures/surfaces.hpp"
#include "height/fft_solve.hpp"
#include "heightfield/normal_convention_names.hpp"
#include "heightfield/normal_image.hpp"

namespace relief::bench {
namespace {

/// The work of `relief height` with default options, excluding file I/O.
HeightField reconstruct_with_defaults(const NormalMap& normals) {
    const NormalMapAnalysis analysis = analyze_normal_map(normals);
    return integrate_normal_map(normals, {analysis.normal_convention, analysis.edge});
}

/// The mean errors of the baseline and of Relief.
struct MeanErrors {
    double baseline_mean = 0;
    double relief_mean = 0;
    int count = 0;

    void add(double baseline_error, double relief_error) {
        ++count;
        baseline_mean += (baseline_error - baseline_mean) / count;
        relief_mean += (relief_error - relief_mean) / count;
    }

    void print(const std::string& label) const {
        print_row({std::format("mean of {} {}", label, count), std::format("{:.2f}", baseline_mean),
                   std::format("{:.2f}", relief_mean), "", "", "", "", ""});
    }
};

void measure_materials() {
    require_data();
    print_header({"material", "FFT, error %", "Relief, error %", "FFT, ms", "Relief, ms", "cost", "green", "depth"});
    MeanErrors all;
    MeanErrors consistent;
    for (const std::filesystem::path& directory : test::list_material_directories()) {
        const test::PublishedMaps maps = test::read_published_maps(directory);
        HeightMap baseline_heights;
        HeightField height_field;
        const double baseline_seconds =
            measure_min_seconds(3, [&] { baseline_heights = solve_poisson_fft(maps.normals, maps.convention); });
        const double relief_seconds =
            measure_min_seconds(3, [&] { height_field = reconstruct_with_defaults(maps.normals); });
        const double baseline_error = test::compute_height_error(baseline_heights, maps.heights);
        const double relief_error = test::compute_height_error(height_field.heights, maps.heights);
        all.add(baseline_error, relief_error);
        if (maps.is_consistent) consistent.add(baseline_error, relief_error);
        const NormalMapAnalysis analysis = analyze_normal_map(maps.normals);
        print_row({maps.name + (maps.is_consistent ? " *" : ""), std::format("{:.2f}", baseline_error),
                   std::format("{:.2f}", relief_error), format_milliseconds(baseline_seconds),
                   format_milliseconds(relief_seconds), std::format("{:.1f}×", relief_seconds / baseline_seconds),
                   std::format("{} ({:.2f})", analysis.normal_convention == maps.convention ? "right" : "WRONG",
                               analysis.convention_confidence),
                   std::format("{:.4f}", height_field.depth)});
    }
    all.print("all");
    consistent.print("the starred");
}

/// Returns a data set normal map, tiled or cropped to `size`².
NormalMap load_wall_normals(int size) {
    require_data();
    const Image image =
        read_image(test::find_map_file(test::get_data_path("materials/plastered_stone_wall"), "nor_gl_2k"));
    return test::crop_wrapped(decode_normal_map(image), 0, 0, size, size);
}

void measure_sizes() {
    print_header({"side", "FFT, ms", "Relief, ms", "cost", "ns a texel", "occlusion, ms", "fine detail, ms"});
    for (const int size : {256, 1021, 1024, 2048, 4093, 4096}) {
        const NormalMap normals = load_wall_normals(size);
        const int run_count = size > 2048 ? 2 : 3;
        HeightField height_field;
        const double relief_seconds =
            measure_min_seconds(run_count, [&] { height_field = reconstruct_with_defaults(normals); });
        // KISS FFT takes quadratic time for a prime size.
        const double baseline_seconds =
            size % 2 == 0
                ? measure_min_seconds(run_count, [&] { solve_poisson_fft(normals, NormalMapConvention::opengl); })
                : 0;
        const double occlusion_seconds =
            measure_min_seconds(1, [&] { occlusion_from_height(height_field.heights, height_field.depth, {}); });
        for (std::uint16_t& height : height_field.heights.texels) height = height / 257 * 257;
        const double detail_seconds =
            measure_min_seconds(1, [&] { add_fine_detail(height_field.heights, normals, {}); });
        print_row({std::to_string(size), baseline_seconds > 0 ? format_milliseconds(baseline_seconds) : "",
                   format_milliseconds(relief_seconds),
                   baseline_seconds > 0 ? std::format("{:.1f}×", relief_seconds / baseline_seconds) : "",
                   std::format("{:.0f}", relief_seconds * 1e9 / size / size), format_milliseconds(occlusion_seconds),
                   format_milliseconds(detail_seconds)});
    }
}

void measure_command() {
    print_command_by_size("height", {1024, 4096}, [](int size) { return to_image(load_wall_normals(size)); });
}

const BenchmarkRegistration materials("height-quality", "Normal map to height, versus one FFT solve",
                                      measure_materials);
const BenchmarkRegistration sizes("height-sizes", "Normal map to height, by size", measure_sizes);
const BenchmarkRegistration command("height-command", "End-to-end `relief height`, 16-bit PNG in and out",
                                    measure_command);

}  // namespace
}  // namespace relief::bench

// Block maps versus meshoptimizer's simplified meshes, in one quadtree at equal image error; and scaling to 16 Londons.
#include <cmath>
#include <format>
#include <fstream>
#include <print>

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/parallel.hpp"
#include "bench.hpp"
#include "city/build/build.hpp"
#include "city/runtime/city_layer.hpp"
#include "fixtures/paths.hpp"

namespace relief::bench {
namespace {

namespace fs = std::filesystem;
using city::CameraPathType;
using city::FarLodMode;
using render::FrameOptions;

fs::path get_london_path() {
    const std::string relative_path = "city/london_central.geojson";
    require_data({relative_path});
    return test::get_data_path(relative_path);
}

struct BuiltCity {
    explicit BuiltCity(const fs::path& source) {
        seconds = measure_min_seconds(
            1, [&] { run_with_thread_limit(2, [&] { report = city::build_city(source, directory.path()); }); });
    }

    test::TempDirectory directory;
    city::BuildReport report;
    double seconds = 0;
};

const BuiltCity& get_london() {
    static const BuiltCity built(get_london_path());
    return built;
}

/// Tiles the London footprints 4 × 4 times.
fs::path write_tiled_london(const test::TempDirectory& directory) {
    const city::Footprints footprints = city::parse_geojson(read_file(get_london_path()), get_london_path());
    std::ofstream file(directory / "sixteen.geojson");
    for (int copy = 0; copy < 16; ++copy) {
        const glm::dvec2 shift = glm::dvec2(glm::ivec2(copy % 4, copy / 4)) * glm::dvec2(0.154, 0.055);
        for (const city::Footprint& footprint : footprints.items) {
            nlohmann::json polygons;
            for (const city::Polygon& polygon : footprint.polygons) {
                nlohmann::json& rings = polygons.emplace_back();
                for (const city::Ring& ring : polygon) {
                    nlohmann::json& points = rings.emplace_back();
                    for (const glm::dvec2 point : ring) {
                        points.push_back(
                            {std::round((point.x + shift.x) * 1e6) / 1e6, std::round((point.y + shift.y) * 1e6) / 1e6});
                    }
                }
            }
            file << std::format(
                R"({{"type":"Feature","properties":{{"height":{},"min_height":{}}},"geometry":{{"type":"MultiPolygon","coordinates":{}}}}})"
                "\n",
                footprint.top, footprint.base, polygons.dump());
        }
    }
    return directory / "sixteen.geojson";
}

struct RenderConfig {
    FrameOptions frame;
    city::ViewOptions city;
};

struct Measurement {
    RenderConfig options;
    double error = 0;
    double seconds = 1e9;  ///< from the start of command recording to the end of execution
    double device_seconds = 1e9;
    std::size_t bytes = 0;
};

/// Renders one view of one city with different options.
class ViewBenchmark {
public:
    ViewBenchmark(const BuiltCity& built, CameraPathType path, bool has_shadows)
        : scene_(get_renderer().prepare(load_scene(built.report.scene_file))) {
        scene_.lighting.lights.at(0).shadows = has_shadows;
        defaults_.frame = {.width = is_software() ? 1280 : 1920, .height = is_software() ? 720 : 1080, .time = 10};
        defaults_.city.path = path;
    }

    static render::Renderer& get_renderer() {
        static render::Renderer shared(gpu::Device::get_shared(), render::create_city_layer);
        return shared;
    }

    static bool is_software() { return get_renderer().get_device().get_info().is_software; }

    [[nodiscard]] RenderConfig make_options(FarLodMode far, float pixel_error, int samples) const {
        RenderConfig options = defaults_;
        options.frame.samples = samples;
        options.city.far = far;
        options.city.error = pixel_error;
        if (pixel_error == 0) options.city.budget_mib = 4096;
        return options;
    }

    /// Returns the RMS difference from the supersampled full-resolution meshes, in 8-bit sRGB values.
    double get_rms_error(const RenderConfig& options) {
        if (reference_.bytes.empty())
            reference_ = render_frame(make_options(FarLodMode::meshes, 0, is_software() ? 16 : 64));
        const auto [entry, is_new] = errors_.try_emplace({options.city.far, options.city.error, options.frame.samples});
        if (!is_new) return entry->second;
        const Image image = render_frame(options);
        double sum = 0;
        for (std::size_t i = 0; i < image.bytes.size(); ++i) sum += std::pow(image.bytes[i] - reference_.bytes[i], 2);
        return entry->second = std::sqrt(sum / static_cast<double>(image.bytes.size()));
    }

    Measurement measure_frame(const RenderConfig& options) {
        Measurement measurement{options};
        set_city_options(scene_, options.city);
        gpu::CommandList commands(get_renderer().get_device());
        for (int run = 0; run < (is_software() ? 3 : 12); ++run) {
            render::Frame frame;
            measurement.seconds = std::min(measurement.seconds, measure_min_seconds(1, [&] {
                                               frame = get_renderer().draw(commands, scene_, options.frame);
                                               commands.submit_and_wait();
                                           }));
            frame.read_timings(commands);
            measurement.device_seconds = std::min(measurement.device_seconds, frame.time.milliseconds / 1000);
        }
        measurement.bytes = find_city_layer(scene_)->get_stats().required_bytes;
        return measurement;
    }

    /// Returns the fastest configuration whose RMS error is at most `max_error`: with or without MSAA, at the largest
    /// LOD threshold from 0.25 to 4 pixels, found by bisection.
    std::optional<Measurement> find_fastest(FarLodMode far, double max_error) {
        std::optional<Measurement> best;
        for (const int samples : {1, 4}) {
            const auto make_step_options = [&](int step) {
                return make_options(far, std::exp2(static_cast<float>(step) / 8 - 2), samples);
            };
            int passing_step = -1;
            for (int failing_step = 33; failing_step - passing_step > 1;) {
                const int step = (passing_step + failing_step) / 2;
                (get_rms_error(make_step_options(step)) <= max_error ? passing_step : failing_step) = step;
            }
            if (passing_step < 0) continue;
            Measurement measurement = measure_frame(make_step_options(passing_step));
            measurement.error = get_rms_error(measurement.options);
            if (!best || measurement.seconds < best->seconds) best = measurement;
        }
        return best;
    }

private:
    Image render_frame(const RenderConfig& options) {
        set_city_options(scene_, options.city);
        return get_renderer().render(scene_, options.frame);
    }

    render::PreparedScene scene_;
    RenderConfig defaults_;
    Image reference_;
    std::map<std::tuple<FarLodMode, float, int>, double> errors_;
};

std::string format_measurement(const Measurement& measurement) {
    std::string time = std::format("{:.1f} ms", measurement.seconds * 1e3);
    if (!ViewBenchmark::is_software()) time += std::format(" (GPU {:.1f})", measurement.device_seconds * 1e3);
    return std::format("{}, {:.1f} MB", time, static_cast<double>(measurement.bytes) / 1e6);
}

constexpr std::array methods{FarLodMode::blocks, FarLodMode::meshes, FarLodMode::automatic};

void print_comparison_header() {
    std::print("\n{}\n", ViewBenchmark::get_renderer().get_device().get_info().name);
    print_header(
        {"view", "shadows", "bar", "block maps (limit: error)", "meshes", "default", "frame rate ×", "memory ×"});
}

/// `measure` returns a method's measurement, or nothing if it cannot meet the target error.
void print_comparison(std::vector<std::string> cells,
                      const std::function<std::optional<Measurement>(FarLodMode)>& measure) {
    std::vector<std::optional<Measurement>> measurements;
    for (const FarLodMode far : methods) {
        const std::optional<Measurement>& measurement = measurements.emplace_back(measure(far));
        cells.push_back(measurement
                            ? std::format("{} ({:.2f} px{}: {:.1f})", format_measurement(*measurement),
                                          measurement->options.city.error,
                                          measurement->options.frame.samples > 1 ? ", MSAA" : "", measurement->error)
                            : "target not met");
    }
    const bool has_both = measurements[0] && measurements[1];
    cells.push_back(has_both ? std::format("{:.2f}", measurements[1]->seconds / measurements[0]->seconds) : "");
    cells.push_back(has_both ? std::format("{:.2f}", static_cast<double>(measurements[0]->bytes) /
                                                         static_cast<double>(measurements[1]->bytes))
                             : "");
    print_row(cells);
}

/// Each method sets the target error once, at the default threshold: block maps with 1 sample, meshes with 4× MSAA.
void compare_at_equal_error(const BuiltCity& built, CameraPathType path, const std::string& name) {
    for (const bool has_shadows : {false, true}) {
        ViewBenchmark view(built, path, has_shadows);
        for (const FarLodMode target_method : {FarLodMode::blocks, FarLodMode::meshes}) {
            if (target_method == FarLodMode::meshes && !has_shadows) continue;
            const double error =
                view.get_rms_error(view.make_options(target_method, 1, target_method == FarLodMode::blocks ? 1 : 4));
            print_comparison({name, has_shadows ? "on" : "off", std::string(to_string(target_method))},
                             [&](FarLodMode far) { return view.find_fastest(far, error); });
        }
    }
}

void compare_on_path(CameraPathType path) {
    const BuiltCity& built = get_london();
    print_comparison_header();
    if (path != CameraPathType::street) return compare_at_equal_error(built, path, std::string(to_string(path)));
    // Distant geometry is occluded, so the LOD threshold does not affect the error.
    ViewBenchmark view(built, path, true);
    print_comparison({"street", "on", "none"}, [&](FarLodMode far) {
        Measurement measurement = view.measure_frame(view.make_options(far, 1, 4));
        measurement.error = view.get_rms_error(measurement.options);
        return measurement;
    });
}

void compare_sizes() {
    const test::TempDirectory directory;
    const BuiltCity& original = get_london();
    const BuiltCity tiled(write_tiled_london(directory));
    print_header({"city", "buildings", "build on two threads, s", "file, MB"});
    for (const BuiltCity* built : {&original, &tiled}) {
        print_row({built == &original ? "London" : "16 Londons", std::to_string(built->report.building_count),
                   std::format("{:.1f}", built->seconds),
                   std::to_string(file_size(built->directory / "city.blocks") / 1'000'000)});
    }
    std::print("\n{}\n", ViewBenchmark::get_renderer().get_device().get_info().name);
    print_header({"view", "--far", "London", "16 Londons", "time ×"});
    for (const CameraPathType path : {CameraPathType::aerial, CameraPathType::oblique, CameraPathType::street}) {
        std::array views{ViewBenchmark(original, path, true), ViewBenchmark(tiled, path, true)};
        for (const FarLodMode far : methods) {
            const Measurement small = views[0].measure_frame(views[0].make_options(far, 1, 4));
            const Measurement large = views[1].measure_frame(views[1].make_options(far, 1, 4));
            print_row({std::string(to_string(path)), std::string(to_string(far)), format_measurement(small),
                       format_measurement(large), std::format("{:.2f}", large.seconds / small.seconds)});
        }
    }
    // On a software device, the reference image alone would take minutes.
    if (ViewBenchmark::is_software()) return;
    print_comparison_header();
    compare_at_equal_error(tiled, CameraPathType::aerial, "aerial, 16 Londons");
}

const BenchmarkRegistration aerial("city-aerial", "London from above, at equal error",
                                   [] { compare_on_path(CameraPathType::aerial); });
const BenchmarkRegistration oblique("city-oblique", "London from an oblique view, at equal error",
                                    [] { compare_on_path(CameraPathType::oblique); });
const BenchmarkRegistration street("city-street", "London from the street",
                                   [] { compare_on_path(CameraPathType::street); });
const BenchmarkRegistration sizes("city-sizes", "London, and London 16 times", compare_sizes);

}  // namespace
}  // namespace relief::bench

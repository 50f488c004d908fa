// Tests of the GPU tracers and of `relief compare`.
#include <nlohmann/json.hpp>

#include "apps/compare/comparison.hpp"
#include "base/files.hpp"
#include "fixtures/worst_case_heights.hpp"
#include "pipeline/page/page.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

using nlohmann::json;
using testing::Not;

TEST(GpuTracers, MatchCpuTracers) {
    const HeightMap heights = make_worst_case_heights("plateaus", 96, 64);
    const TestMaterial material("plateaus", {heights, find_cones(heights)}, 0.2f);
    const gpu::Device device = gpu::Device::get_shared();
    const TracerBenchmark benchmark(device, {.frame_size = {1, 1}});
    const GpuTestMaterial gpu_material(device, material);
    const auto rays = make_random_rays(heights, material.depth, 70, 4000, 1);
    for (std::size_t i = 0; i < get_tracer_configs().size(); ++i) {
        const Tracer& tracer = get_tracer_configs()[i].tracer;
        const auto cpu_hits = trace_rays(material.get_cone_map(tracer.method), rays, {tracer, material.depth});
        std::vector<double> depths;
        double fetches = 0;
        for (const TracedHit& hit : cpu_hits) {
            depths.push_back(hit.t);
            fetches += hit.fetches;
        }
        const HitMetrics gpu_metrics =
            compute_hit_metrics(heights, rays, benchmark.trace(i, gpu_material, rays), depths);
        EXPECT_LE(gpu_metrics.wrong_hit_count, 4) << get_tracer_configs()[i].name;
        // On the GPU the tracer counts its own fetches; on the CPU the sampler counts them.
        EXPECT_NEAR(gpu_metrics.fetches, fetches, 0.02 * fetches) << get_tracer_configs()[i].name;
    }
}

TEST(HtmlPage, EscapesText) {
    EXPECT_EQ(fill_template("<p title='{{a}}'>{{#b}}{{.}};{{/b}}{{^c}}no{{/c}}",
                            {{"a", "<'{{c}}\"&"}, {"b", {1, 2.5}}, {"c", false}}),
              "<p title='&lt;&apos;{{c}}&quot;&amp;'>1;2.5;no");
    const json script_injection{{"name", "</script><!--"}};
    EXPECT_THAT(to_inline_json(script_injection), Not(HasSubstr("<")));
    EXPECT_EQ(json::parse(to_inline_json(script_injection)), script_injection);
}

TEST(HtmlPage, EncodesValidImageDataUris) {
    for (const int width : {1, 2, 3, 4}) {
        const Image image = to_image(make_worst_case_heights("noise", width, 3));
        const TempDirectory temp_directory;
        const std::string uri = make_data_uri(image, ImageFormat::png);
        ASSERT_THAT(uri, testing::StartsWith("data:image/png;base64,"));
        const ProcessResult decoded =
            run_program({"base64", "-d", temp_directory.write("text", uri.substr(uri.find(',') + 1))});
        EXPECT_EQ(decoded.exit_code, 0);
        EXPECT_EQ(decode_image(decoded.out, "image"), image);
    }
}

TEST(Compare, FormatsNumbersWithoutExponents) {
    EXPECT_EQ(format_percent(0), "0");
    EXPECT_EQ(format_percent(0.0000098), "0.0000098%");
    EXPECT_EQ(format_percent(21.6), "22%");
    EXPECT_EQ(format_time_ms(0.10249), "0.102");
}

TEST(Compare, MeasuresEveryMethodAndWritesOnePage) {
    const TempDirectory temp_directory;
    const std::filesystem::path directory = temp_directory / "<img src=x> & 石";
    write_image(directory / "wall_height.png", to_image(make_worst_case_heights("plateaus", 128, 64)));
    const ProcessResult process = run_relief({"compare", directory, "-o", temp_directory / "report", "--depth", "0.3",
                                              "--rays", "2000", "--size", "32x16", "--json"});
    ASSERT_EQ(process.exit_code, 0) << process.err;

    const json result = json::parse(process.out);
    EXPECT_EQ(result, json::parse(read_file(temp_directory / "report/compare.json")));
    EXPECT_EQ(result["material"], "<img src=x> & 石");
    std::map<std::string, json> methods;
    for (const json& method : result["methods"]) methods[method["name"]] = method;
    for (const std::string& name : get_enum_names<Method>()) {
        EXPECT_EQ(methods[name]["rays"], 10000) << name;
        EXPECT_GT(methods[name]["compute_ms"], 0) << name;
    }
    EXPECT_LE(methods["cone"]["wrong"], 1);
    EXPECT_GT(methods["POM 32"]["angles"][4]["wrong_percent"], 5);
    EXPECT_EQ(methods["binary"]["fetches"], 8);

    const std::string page = read_file(temp_directory / "report/index.html");
    EXPECT_TRUE(page.contains("<h1>&lt;img src=x&gt; &amp; 石</h1>"));
    for (const char* forbidden : {"<img src=x>", "{{", "http:", "https:", "nan%", "\"nan\""}) {
        EXPECT_EQ(page.find(forbidden), std::string::npos) << forbidden;
    }
}

TEST(Compare, RejectsInvalidInputWithoutOutput) {
    const TempDirectory temp_directory;
    const auto run_compare = [&](const std::filesystem::path& input) {
        return run_relief({"compare", input, "-o", temp_directory / "report"});
    };
    expect_error(run_compare(temp_directory / "absent.toml"), "absent.toml", "");
    expect_error(run_compare(temp_directory.write("plain.material.toml", "[params]\ncolor = [1, 0, 0]\n")),
                 "plain.material.toml", "nothing to trace");
    write_image(temp_directory / "h.png", to_image(make_worst_case_heights("dome", 8, 8)));
    expect_error(run_compare(temp_directory.write("level.material.toml", "maps.height = 'h.png'\nparams.depth = 0\n")),
                 "level.material.toml", "--depth");
    expect_error(run_compare(temp_directory.write("deep.material.toml", "maps.height = 'h.png'\nparams.depth = 1e9\n")),
                 "deep.material.toml", "over 1");
    expect_error(run_compare(temp_directory.write("a.scene.toml", "[[entity]]\nmesh = 'box'\n")), "a.scene.toml",
                 "not a material");
    EXPECT_EQ(
        run_relief({"compare", temp_directory / "h.png", "-o", temp_directory / "report", "--size", "0x4"}).exit_code,
        2);
    EXPECT_FALSE(std::filesystem::exists(temp_directory / "report"));
}

}  // namespace
}  // namespace relief::test

// Renders each unmodified export, and compares the images with the exact ray caster.
#include <cmath>
#include <iostream>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "export/engines.hpp"
#include "export/materials.hpp"
#include "heightfield/normal_image.hpp"
#include "heightfield/trace/exact.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {
using glm::dvec2;
using glm::dvec3;

constexpr double depth = 0.15;

dvec3 make_direction(double degrees_from_normal, double azimuth) {
    const double theta = glm::radians(degrees_from_normal);
    const double phi = glm::radians(azimuth);
    return {std::sin(theta) * std::cos(phi), std::sin(theta) * std::sin(phi), std::cos(theta)};
}

struct GroundTruth {
    HeightMap heights;
    WrapModes edge;
    double world_depth = depth;  ///< of one unit of height, in meters
};

/// A render request with its ground truth and the rendered image.
struct RenderCase {
    std::string category;
    GroundTruth ground_truth;
    RenderRequest request;
    Image image;

    [[nodiscard]] dvec2 get_direction_uv(const dvec3& ray_direction) const {
        return dvec2(request.mirrored ? -ray_direction.x : ray_direction.x, -ray_direction.y) *
               (ground_truth.world_depth / -ray_direction.z);
    }

    /// Calls `visit(x, y, uv, t)` with the exact hit of each pixel that is 3 texels or more inside the quad's border.
    template <typename Visitor>
    void for_each_hit(const Visitor& visit) const {
        const dvec3 forward = glm::normalize(-request.eye);
        const dvec3 right = glm::normalize(glm::cross(forward, dvec3(0, 0, 1)));
        const dvec3 up = glm::cross(right, forward);
        const double margin = 3.0 / std::min(ground_truth.heights.width, ground_truth.heights.height);
        const auto is_inside = [&](dvec2 uv) {
            return std::max(std::abs(uv.x - 0.5), std::abs(uv.y - 0.5)) < 0.5 - margin;
        };
        for (int y = 0; y < render_size; ++y) {
            for (int x = 0; x < render_size; ++x) {
                const dvec3 image_offset =
                    right * ((x + 0.5) / render_size - 0.5) + up * (0.5 - (y + 0.5) / render_size);
                const dvec3 ray_origin = request.eye + image_offset * request.ortho;
                const dvec3 ray_direction =
                    forward + image_offset * (request.ortho > 0 ? 0 : 2 * std::tan(glm::radians(render_fov / 2)));
                const dvec3 plane_point = ray_origin - ray_direction * (ray_origin.z / ray_direction.z);
                const dvec2 origin(0.5 + (request.mirrored ? -plane_point.x : plane_point.x), 0.5 - plane_point.y);
                if (!is_inside(origin)) continue;
                const double t =
                    exact_hit(ground_truth.heights, ground_truth.edge, origin, get_direction_uv(ray_direction));
                if (const dvec2 uv = origin + get_direction_uv(ray_direction) * t; is_inside(uv)) visit(x, y, uv, t);
            }
        }
    }
};

struct ErrorCounter {
    int total_count = 0;
    int error_count = 0;

    void add(bool is_correct) {
        ++total_count;
        error_count += is_correct ? 0 : 1;
    }
    void expect_error_rate(int min_count, double max_error_rate) const {
        EXPECT_GE(total_count, min_count);
        EXPECT_LE(error_count, max_error_rate * total_count) << "of " << total_count;
    }
};

/// Renders all test cases in one batch, so that the engine starts only once.
class RenderBatch {
public:
    explicit RenderBatch(Engine engine) : engine_(engine) {
        add_pit_cases();
        add_trim_cases();
        add_disc_cases();
        std::vector<RenderRequest> requests;
        requests.reserve(cases.size());
        for (const RenderCase& render_case : cases) requests.push_back(render_case.request);
        std::vector<Image> images = render_in_engine(engine, requests);
        for (std::size_t i = 0; i < cases.size(); ++i) cases[i].image = std::move(images[i]);
    }

    std::vector<RenderCase> cases;

private:
    RenderRequest export_test_material(const std::string& name, const std::string& map, const Image& image,
                                       std::vector<std::string> options) {
        write_uv_encoding_maps(temp_directory_ / "in" / name);
        write_image(temp_directory_ / "in" / name / map, image);
        options.insert(options.end(), {"--depth", std::to_string(depth), "--json"});
        const ProcessResult result =
            run_export(temp_directory_ / "in" / name, engine_, temp_directory_ / "out" / name, options);
        EXPECT_EQ(result.exit_code, 0) << result.err;
        return {.directory = temp_directory_ / "out" / name, .name = name, .export_json = result.out};
    }

    RenderRequest& add_case(const std::string& category, const GroundTruth& ground_truth, RenderRequest request,
                            const dvec3& eye_direction, double ortho) {
        request.eye = eye_direction * 2.6;
        request.ortho = ortho;
        return cases.emplace_back(category, ground_truth, std::move(request)).request;
    }

    void add_pit_cases() {
        const GroundTruth ground_truth{make_pit(128, 128)};
        const RenderRequest request =
            export_test_material(metacharacter_name, "height.png", to_image(ground_truth.heights), {"--true-depth"});
        for (const bool mirrored : {false, true}) {
            for (int quadrant = 0; quadrant < 4; ++quadrant) {
                add_case("pit", ground_truth, request, make_direction(60, 20 + 90 * quadrant),
                         quadrant % 2 == 0 ? 1.3 : 0)
                    .mirrored = mirrored;
            }
            RenderRequest& lit = add_case("shadow", ground_truth, request, make_direction(20, 250), 1.3);
            lit.to_light = make_direction(60, 160);
            lit.mirrored = mirrored;
        }
        // One pixel covers 2.8 texels at ortho = 5.6, and 5.6 texels at ortho = 11.2.
        const std::vector<HeightMap> mips = generate_height_mips(ground_truth.heights);
        add_case("mips", {mips[1]}, request, make_direction(45, 200), 5.6);
        add_case("mips", {mips[2]}, request, make_direction(45, 200), 11.2);
        add_case("mips", {mips[1]}, request, make_direction(45, 110), 5.6).uses_gltf_uvs = true;
        add_case("floor", ground_truth, request, make_direction(50, 290), 0).floor_z = -depth / 2;
    }

    void add_trim_cases() {
        const auto waves = [](double u, double v) { return 0.5 + 0.6 * std::sin(12.566 * u) * std::cos(4 * v); };
        const GroundTruth ground_truth{
            make_height_map(120, 50, waves), {WrapMode::wrap, WrapMode::clamp}, depth * std::sqrt(120.0 / 50)};
        const RenderRequest request =
            export_test_material("trim", "height.png", to_image(ground_truth.heights), {"--edge", "wrap,clamp"});
        for (const double azimuth : {30, 240})
            add_case("trim", ground_truth, request, make_direction(30, azimuth), 1.3);
    }

    void add_disc_cases() {
        const GroundTruth ground_truth{make_disc()};
        Image packed =
            convert_image(to_image(normals_from_height(ground_truth.heights, depth, {})), 4, ComponentType::u8);
        set_channel(packed, 3, ground_truth.heights);
        for (const RenderRequest& request :
             {export_test_material("disc", "height.png", to_image(ground_truth.heights), {"--no-self-shadows"}),
              export_test_material("alpha", "normal.png", packed, {"--no-self-shadows"})}) {
            add_case("disc", ground_truth, request, make_direction(30, 250), 1.3);
            RenderRequest& lit = add_case("lit disc", ground_truth, request, make_direction(5, 270), 1.3);
            lit.to_light = make_direction(45, request.name == "disc" ? 135 : 315);
            lit.uses_gltf_uvs = request.name != "disc";
        }
    }

    Engine engine_;
    TempDirectory temp_directory_;
};

class EngineRendering : public testing::TestWithParam<Engine> {
protected:
    static std::vector<RenderCase> get_cases(const std::string& category) {
        static std::map<Engine, RenderBatch> batches;
        std::vector<RenderCase> matching = batches.try_emplace(GetParam(), GetParam()).first->second.cases;
        std::erase_if(matching, [&](const RenderCase& render_case) { return render_case.category != category; });
        EXPECT_FALSE(matching.empty()) << "no render case has the category " << category;
        return matching;
    }

    /// A hit is wrong if it is more than one texel from the exact hit.
    static ErrorCounter compare_hits(const std::string& category) {
        ErrorCounter counter;
        for (const RenderCase& render_case : get_cases(category)) {
            const dvec2 size(render_case.ground_truth.heights.width, render_case.ground_truth.heights.height);
            render_case.for_each_hit([&](int x, int y, dvec2 uv, double) {
                const auto [u, v] = decode_uv(render_case.image, x, y);
                counter.add(glm::length((dvec2(u, v) - uv) * size) <= 1);
            });
        }
        return counter;
    }
};

TEST_P(EngineRendering, HitsMatchExactFromFourAzimuthsAndWithMirroredUvs) {
    const ErrorCounter counter = compare_hits("pit");
    counter.expect_error_rate(100'000, 0.001);
    std::cout << to_string(GetParam()) << ": " << counter.error_count << " wrong hits of " << counter.total_count
              << '\n';
}

TEST_P(EngineRendering, TracesCoarserMipsWhenMinified) {
    compare_hits("mips").expect_error_rate(1000, 0.01);  // the uv ramp itself is blurred at these levels
}

TEST_P(EngineRendering, PreservesDepthOfNonPowerOfTwoTrim) {
    compare_hits("trim").expect_error_rate(30'000, 0.001);
}

TEST_P(EngineRendering, RendersWhiteDiscAsBump) {
    compare_hits("disc").expect_error_rate(40'000, 0.001);
    for (const RenderCase& render_case : get_cases("lit disc")) {
        // Inverted heights or the wrong normal map convention would light other parts of the rim.
        ErrorCounter counter;
        render_case.for_each_hit([&](int x, int y, dvec2 uv, double t) {
            const double n_dot_l =
                glm::dot(glm::normalize(dvec3(uv.x - 0.5, 0.5 - uv.y, 0)), *render_case.request.to_light);
            const float lit = render_case.image.at(x, y, 2);
            if (t > 0.2 && t < 0.8 && std::abs(n_dot_l) > 0.6) counter.add(n_dot_l > 0 ? lit > 0.85 : lit < 0.5);
        });
        counter.expect_error_rate(1000, 0);
    }
}

TEST_P(EngineRendering, CastsSelfShadows) {
    for (const RenderCase& render_case : get_cases("shadow")) {
        ErrorCounter shadowed;
        ErrorCounter unshadowed;
        render_case.for_each_hit([&](int x, int y, dvec2 uv, double t) {
            if (t < 0.9999) return;
            // Test only points for which both limbs of the light (60 +/- 6 degrees) agree.
            const auto is_lit = [&](double degrees) {
                const dvec2 direction_uv = render_case.get_direction_uv(-make_direction(degrees, 160));
                return exact_hit(render_case.ground_truth.heights, render_case.ground_truth.edge, uv - direction_uv,
                                 direction_uv) > 0.999;
            };
            if (!is_lit(54) && !is_lit(66)) shadowed.add(render_case.image.at(x, y, 2) < 0.1);
            if (is_lit(54) && is_lit(66)) unshadowed.add(render_case.image.at(x, y, 2) > 0.4);
        });
        shadowed.expect_error_rate(1000, 0.02);
        unshadowed.expect_error_rate(1000, 0.1);  // the normals tilt near the walls
    }
}

TEST_P(EngineRendering, IntersectsPlaneAtTrueDepth) {
    const RenderCase render_case = get_cases("floor").at(0);
    ErrorCounter hidden;
    ErrorCounter visible;
    render_case.for_each_hit([&](int x, int y, dvec2, double t) {
        const bool shows_floor = render_case.image.at(x, y, 2) > 0.9;
        if (t > 0.52) hidden.add(shows_floor);
        if (t < 0.48) visible.add(!shows_floor);
    });
    hidden.expect_error_rate(2000, 0.001);
    visible.expect_error_rate(2000, 0.001);
}

INSTANTIATE_TEST_SUITE_P(Engines, EngineRendering,
                         testing::Values(Engine::three, Engine::godot, Engine::ogre, Engine::unity, Engine::unreal,
                                         Engine::glsl, Engine::hlsl),
                         [](const auto& param_info) { return std::string(to_string(param_info.param)); });

TEST(ExportAtZeroDepth, MatchesEngineStandardMaterial) {
    const TempDirectory temp_directory;
    write_uv_encoding_maps(temp_directory / "stone");
    std::filesystem::rename(temp_directory / "stone/emission.png", temp_directory / "stone/color.png");
    write_image(temp_directory / "stone/height.png", to_image(make_disc()));
    for (const Engine engine : {Engine::ogre, Engine::three}) {
        if (engine == Engine::three) {  // Ogre's fixed-function passes do not support these maps
            write_image(temp_directory / "stone/normal.png", to_image(normals_from_height(make_disc(), 0.1, {})));
            write_image(temp_directory / "stone/roughness.png",
                        to_image(make_height_map(32, 32, [](double u, double) { return 0.3 + u / 2; })));
            write_image(temp_directory / "stone/metallic.png", to_image(make_pit(64, 64)));
        }
        RenderRequest request{temp_directory / to_string(engine),
                              "stone",
                              make_direction(40, 250) * 2.6,
                              0,
                              false,
                              make_direction(45, 100)};
        ASSERT_EQ(run_export(temp_directory / "stone", engine, request.directory, {"--depth", "0"}).exit_code, 0);
        RenderRequest standard_request = request;
        standard_request.uses_standard_material = true;
        const std::vector<Image> images = render_in_engine(engine, {request, standard_request});
        ErrorCounter counter;
        RenderCase{"", {make_disc(), {}, 0}, request}.for_each_hit([&](int x, int y, dvec2, double) {
            for (int c = 0; c < 3; ++c) {
                if (images[1].at(x, y, c) > 0.1)
                    counter.add(std::abs(images[0].at(x, y, c) - images[1].at(x, y, c)) < 2.5 / 255);
            }
        });
        SCOPED_TRACE(to_string(engine));
        counter.expect_error_rate(30'000, 0.001);
    }
}

}  // namespace
}  // namespace relief::test

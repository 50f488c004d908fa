#include "support/rendering.hpp"

#include <algorithm>

#include <glm/glm.hpp>

#include "city/format/shared.hpp"
#include "city/runtime/city_layer.hpp"
#include "relief/render.hpp"
#include "test_cities.hpp"

namespace relief::test {
namespace {

using namespace city;
using glm::vec3;
using render::DebugView;
using render::FrameOptions;
using render::PreparedScene;

/// Prepares a scene with one directional light, no shadows and no environment map.
PreparedScene prepare_city_scene(const std::filesystem::path& directory, const Camera& camera) {
    return get_shared_renderer().prepare(
        {.camera = camera,
         .lighting = {.ambient = vec3(0.3F),
                      .lights = {{.type = LightType::directional, .direction = glm::normalize(vec3(1, -2, -1))}}},
         .layer_file = directory / "city.blocks"});
}

Image render_city(const PreparedScene& scene, DebugView debug_view, const ViewOptions& city, int samples = 1) {
    set_city_options(scene, city);
    return get_shared_renderer().render(scene, {.width = 96, .height = 96, .show = debug_view, .samples = samples});
}

Camera make_top_down_camera(vec3 target, float width) {
    return {.position = target + vec3(0, 100, 0), .look_at = target, .up = {0, 0, -1}, .ortho = width, .far = 200};
}

vec3 compute_mean_color(const Image& image) {
    vec3 sum(0);
    for (int i = 0; i < image.width * image.height; ++i) sum += get_pixel(image, i % image.width, i / image.width);
    return sum / static_cast<float>(image.width * image.height);
}

float compute_mean_difference(Image a, const Image& b) {
    for (std::size_t i = 0; i < a.bytes.size() / 4; ++i)
        a.row<float>(0)[i] = std::abs(a.row<float>(0)[i] - b.row<float>(0)[i]);
    return compute_mean_color(a).g;
}

std::size_t get_city_gpu_bytes() {
    std::size_t sum = 0;
    for (const gpu::LiveObject& object : get_shared_renderer().get_device().get_live_objects())
        sum += object.name.starts_with("city") ? object.byte_count : 0;
    return sum;
}

/// Returns the ray parameter of the first hit with the ground or any prism of `map`, by brute force.
double find_first_hit(const std::vector<std::uint32_t>& map, const Aabb& box, glm::dvec3 origin, glm::dvec3 direction) {
    double nearest_t = direction.y < 0 ? -origin.y / direction.y : 1e30;
    const glm::dvec3 cell_size = glm::dvec3(box.max - box.min) / glm::dvec3(block_map_size, 254, block_map_size);
    const glm::dvec3 start = (origin - glm::dvec3(box.min)) / cell_size;
    const glm::dvec3 inverse_direction = cell_size / direction;
    for (int z = 0; z < block_map_size; ++z) {
        const auto [t_row_enter, t_row_exit] =
            std::minmax({(z - start.z) * inverse_direction.z, (z + 1 - start.z) * inverse_direction.z});
        for (int x = 0; x < block_map_size; ++x) {
            const double t_planes[] = {(x - start.x) * inverse_direction.x, (x + 1 - start.x) * inverse_direction.x};
            const double t_enter = std::max(t_row_enter, std::min(t_planes[0], t_planes[1]));
            const double t_exit = std::min(t_row_exit, std::max(t_planes[0], t_planes[1]));
            if (t_enter > t_exit) continue;
            const double t_top = ((map[z * block_map_size + x] & 255) - 1.0 - start.y) * inverse_direction.y;
            const double t_hit = direction.y < 0 ? std::max(t_enter, t_top) : t_enter;
            if (t_hit > 0 && t_hit <= t_exit && (direction.y < 0 || t_hit <= t_top))
                nearest_t = std::min(nearest_t, t_hit);
        }
    }
    return nearest_t;
}

class CityRenderingTest : public testing::Test {
protected:
    static void SetUpTestSuite() {
        temp_directory = std::make_unique<TempDirectory>();
        directory = build_test_city(*temp_directory, make_building_grid(17));
        // Keeps the pipelines alive across tests.
        base_scene = prepare_city_scene(directory, oblique_camera);
    }

    static void TearDownTestSuite() {
        base_scene = {};
        temp_directory.reset();
    }

    static PreparedScene make_scene(const Camera& camera) {
        PreparedScene scene = base_scene;
        scene.camera = camera;
        return scene;
    }

    static inline std::unique_ptr<TempDirectory> temp_directory;
    static inline std::filesystem::path directory;
    static inline PreparedScene base_scene;
    static inline const Camera oblique_camera{.position = {-330, 170, -400}, .look_at = {-100, 0, -150}, .far = 5000};
};

TEST_F(CityRenderingTest, BlockMapHitsMatchBruteForce) {
    const CityFile file(directory / "city.blocks");
    const std::vector<std::uint32_t> map = file.read_node(file.get_root_index(), LodRepresentation::blocks).block_map;
    const Aabb box = file.get_layout().get_node_bounds(file.get_node(file.get_root_index()));
    // Cameras outside the box, looking upward, and inside it. This error selects the root unless the camera is in it.
    for (const Camera& camera : {oblique_camera, Camera{.position = {-600, 5, 30}, .look_at = {0, 40, 0}, .far = 5000},
                                 Camera{.position = {3, 37, 2}, .look_at = {200, 0, 130}, .far = 5000}}) {
        const Image depth =
            render_city(make_scene(camera), DebugView::depth, {.far = FarLodMode::blocks, .error = 1e30F});
        const glm::dmat3 world_from_view = glm::transpose(glm::mat3(camera.view_from_world()));
        int hit_count = 0;
        int mismatch_count = 0;
        for (int i = 0; i < 96 * 96; i += 7) {
            const glm::dvec2 clip = (glm::dvec2(glm::ivec2(i % 96, i / 96)) + 0.5) / 48.0 - 1.0;
            const double slope = std::tan(glm::radians(22.5));
            const double expected_depth = find_first_hit(
                map, box, camera.position, world_from_view * glm::dvec3(clip.x * slope, -clip.y * slope, -1));
            if (expected_depth > 3000) continue;
            ++hit_count;
            mismatch_count += std::abs(depth.at(i % 96, i / 96, 0) - expected_depth) > 2e-3 * expected_depth ? 1 : 0;
        }
        EXPECT_GT(hit_count, 100);
        EXPECT_LE(mismatch_count, 1);
    }
}

TEST_F(CityRenderingTest, HasNoCracksBetweenLevels) {
    // With no lights, a covered sample is at most 1, and a crack shows the background value of 1000.
    PreparedScene scene = make_scene(oblique_camera);
    scene.lighting = {.background = vec3(1000)};
    scene.camera.fov = 35;
    for (const FarLodMode far : {FarLodMode::blocks, FarLodMode::meshes, FarLodMode::automatic}) {
        for (const float error : {0.5F, 1.0F, 1.5F}) {
            const Image image = render_city(scene, DebugView::color, {.far = far, .error = error}, 4);
            EXPECT_EQ(std::ranges::max(image.bytes), 0) << to_string(far) << ' ' << error;
        }
    }
}

TEST_F(CityRenderingTest, FarLodLightingMatchesDetailMeshes) {
    PreparedScene scene = make_scene({.position = {-500, 700, 600}, .look_at = {0, 0, 0}, .fov = 25, .far = 5000});
    const Light lamp{.position = {0, 150, 0}, .color = {1, 0.2F, 0.1F}, .attenuation = {1, 0.002F, 0}};
    for (const Light& light : {scene.lighting.lights[0], lamp}) {
        scene.lighting.lights = {light};
        const Image reference = render_city(scene, DebugView::linear, {.error = 0}, 4);
        const float aliasing = compute_mean_difference(render_city(scene, DebugView::linear, {.error = 0}), reference);
        for (const FarLodMode far : {FarLodMode::blocks, FarLodMode::meshes}) {
            const Image image = render_city(scene, DebugView::linear, {.far = far, .error = 0.6F}, 4);
            EXPECT_EQ(find_city_layer(scene)->get_stats().block_map_count > 0, far == FarLodMode::blocks);
            EXPECT_LT(glm::distance(compute_mean_color(image), compute_mean_color(reference)),
                      0.04 * glm::length(compute_mean_color(reference)))
                << to_string(far);
            // LOD popping is then comparable in magnitude to edge aliasing.
            EXPECT_LT(compute_mean_difference(image, reference), 2 * aliasing) << to_string(far);
        }
    }
}

TEST_F(CityRenderingTest, StreamingConvergesToSameImageWithinBudget) {
    const TempDirectory copy;
    std::filesystem::copy(directory, copy.path());
    const std::size_t initial_bytes = get_city_gpu_bytes();
    const PreparedScene scene = prepare_city_scene(copy.path(), oblique_camera);
    for (const float seconds : {0.0F, 20.0F, 35.0F, 59.0F, 5.0F}) {
        const FrameOptions options{.width = 96, .height = 96, .show = DebugView::linear, .samples = 1, .time = seconds};
        ViewOptions city_options{.far = FarLodMode::blocks,
                                 .error = 0.5F,
                                 .budget_mib = 2,
                                 .path = CameraPathType::descent,
                                 .is_streaming = true};
        set_city_options(scene, city_options);
        Image streamed = get_shared_renderer().render(scene, options);
        EXPECT_TRUE(seconds > 0 || scene.layers[0]->is_streaming());
        ASSERT_TRUE(wait_until([&] {
            if (scene.layers[0]->is_streaming()) streamed = get_shared_renderer().render(scene, options);
            return !scene.layers[0]->is_streaming();
        }));
        EXPECT_GT(get_city_gpu_bytes(), initial_bytes);
        EXPECT_LE(get_city_gpu_bytes() - initial_bytes, 2 << 20);
        city_options.is_streaming = false;
        set_city_options(scene, city_options);
        EXPECT_LT(get_max_difference(streamed, get_shared_renderer().render(scene, options)), 0.01);
    }
}

TEST_F(CityRenderingTest, RendererWithoutLayerFactoryRejectsCity) {
    const LoadedScene scene = load_scene(directory);
    EXPECT_THAT([&] { render::Renderer().prepare(scene); },
                testing::ThrowsMessage<Error>(HasSubstr("city.blocks: cannot draw: the Renderer has no LayerFactory")));
}

TEST_F(CityRenderingTest, PublicApiDrawsCity) {
    const Image depth = render_image(directory, {.width = 32, .height = 32, .show = "depth", .samples = 1});
    EXPECT_GT(depth.at(16, 16, 0), 0);
}

TEST(CityGeometry, HeightsCourtyardsAndBridgesMatchInput) {
    const TempDirectory temp_directory;
    const auto directory = build_test_city(
        temp_directory,
        {make_feature(make_rectangle(-28, 28, 40, 40) + "," + make_rectangle(-28, 28, 16, 16), R"("height": "40 ft")"),
         make_feature(make_rectangle(28, -28, 40, 40), R"("height": 30, "min_height": 20)")});
    PreparedScene scene = prepare_city_scene(directory, {});
    for (const ViewOptions& options : {ViewOptions{.error = 0}, {.far = FarLodMode::blocks, .error = 1e30F}}) {
        scene.camera = make_top_down_camera({}, 96);
        const Image depth = render_city(scene, DebugView::depth, options);
        EXPECT_NEAR(depth.at(6, 6, 0), 100 - 12.192, 0.06);
        EXPECT_NEAR(depth.at(20, 20, 0), 100, 0.01);
        EXPECT_NEAR(depth.at(76, 76, 0), 70, 0.01);
        EXPECT_NEAR(depth.at(76, 20, 0), 100, 0.01);
        scene.camera = {.position = {28, 10, 100}, .look_at = {28, 10, 0}, .ortho = 48, .far = 500};
        const Image from_south = render_city(scene, DebugView::depth, options);
        EXPECT_NEAR(from_south.at(48, 18, 0), 52, 0.01);
        EXPECT_EQ(from_south.at(48, 48, 0), 0) << "under the bridge";
    }
}

TEST(CityGeometry, WindowReliefIsRecessedAndStable20KmFromOrigin) {
    const TempDirectory temp_directory;
    const auto directory =
        build_test_city(temp_directory, {make_feature(make_rectangle(-20000, 0, 9.6, 9.6), R"("height": 9.6)"),
                                         make_feature(make_rectangle(20000, 0, 9.6, 9.6), R"("height": 9.6)")});
    PreparedScene scene = prepare_city_scene(directory, {});
    const auto render_u_row = [&](float x, float camera_offset) {
        scene.camera = {.position = {x + camera_offset, 4.9F, 9.8F}, .look_at = {x, 4.9F, 4.8F}, .fov = 60};
        const Image uv = render_city(scene, DebugView::uv, {});
        std::vector<float> row(96);
        for (int i = 0; i < 96; ++i) row[i] = uv.at(i, 48, 0);
        return row;
    };
    // Equal camera steps of a few ULPs each must shift u by equal amounts.
    float previous_u = render_u_row(20000, 0)[48];
    for (int step = 1; step < 6; ++step) {
        const float u = render_u_row(20000 + static_cast<float>(step) / 256, 0)[48];
        EXPECT_NEAR((u - previous_u) * 9.6, 1.0 / 256, 2e-4);
        previous_u = u;
    }
    // At 45°, the parallax offset equals the recess depth.
    const float recess_depth = std::remainder(render_u_row(20000, 0)[48] - render_u_row(20000, 5)[48], 1.0F) * 9.6F;
    EXPECT_NEAR(recess_depth, 0.29, 0.04);
}

TEST(CityMaterials, ModelTexturesAppearInEveryRepresentation) {
    const TempDirectory temp_directory;
    Image texture(64, 64, 3);
    for (int i = 0; i < 64 * 64; ++i) texture.bytes[3 * i + (i % 64 < 32 ? 0 : 2)] = 255;
    write_image(temp_directory / "halves.png", texture);
    temp_directory.write("town.mtl", "newmtl halves\nKd 1 1 1\nmap_Kd halves.png\n");
    build_city(temp_directory.write(
                   "town.obj", "mtllib town.mtl\nusemtl halves\n" + make_boxes_obj({{{-40, 0, -40}, {40, 10, 40}}})),
               temp_directory / "city");
    PreparedScene scene = prepare_city_scene(temp_directory / "city", make_top_down_camera({}, 96));
    scene.lighting = {.ambient = vec3(1)};
    for (const ViewOptions& options :
         {ViewOptions{.error = 0}, {.far = FarLodMode::blocks}, {.far = FarLodMode::meshes}, {}}) {
        const Image image = render_city(scene, DebugView::linear, options);
        EXPECT_LT(glm::distance(get_pixel(image, 48, 24), vec3(1, 0, 0)), 0.02);
        EXPECT_LT(glm::distance(get_pixel(image, 48, 72), vec3(0, 0, 1)), 0.02);
        EXPECT_EQ(get_pixel(image, 94, 94), vec3(0));
    }
}

TEST(CityMaterials, AppliesCustomRoofMaterial) {
    const TempDirectory temp_directory;
    Image green(8, 8, 3);
    for (int i = 0; i < 64; ++i) green.bytes[3 * i + 1] = 255;
    write_image(temp_directory / "turf/turf_color.png", green);
    write_image(temp_directory / "turf/turf_height.png", Image(8, 8, 1));
    const auto directory =
        build_test_city(temp_directory, make_building_grid(1),
                        {.materials = {.facades = temp_directory / "turf", .roofs = temp_directory / "turf"}});
    const vec3 roof = get_pixel(
        render_city(prepare_city_scene(directory, make_top_down_camera({}, 96)), DebugView::linear, {}), 48, 48);
    EXPECT_GT(roof.g, 0.8);
    EXPECT_EQ(roof.r + roof.b, 0);
}

}  // namespace
}  // namespace relief::test

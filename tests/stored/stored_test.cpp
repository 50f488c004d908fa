// Backward compatibility: every later version must read the files in format-N, which are never regenerated.
// They contain a red 16² map with a square pit of depth 0.125, and a city of one block, 40 × 10 × 40 m.
#include "city/runtime/city_layer.hpp"
#include "pipeline/assets/loaded_scene.hpp"
#include "support/rendering.hpp"
#include "support/testing.hpp"

namespace relief::test {
namespace {

const std::filesystem::path format_1_directory = get_source_path("tests/stored/format-1");
constexpr render::FrameOptions depth_options{.width = 64, .height = 64, .show = render::DebugView::depth, .samples = 1};

TEST(Format1, ConeMapsValidateAgainstTheirMetadata) {
    for (const auto& [name, text] : {std::pair{"pit/cone.png", R"("edge":"wrap",)"},
                                     {"cone.tga", R"("kind":"conservative")"},
                                     {"cone.dds", R"("edge":"clamp")"},
                                     {"cone.ktx2", R"("edge":"wrap,clamp")"}}) {
        const ProcessResult result = run_relief({"check", format_1_directory / name, "--json"});
        EXPECT_EQ(result.exit_code, 0) << result.err;
        EXPECT_THAT(result.out, HasSubstr(text));
    }
}

TEST(Format1, SceneRendersBakedMaterial) {
    const Image depth = render_file(format_1_directory / "pit.scene.toml", depth_options);
    EXPECT_NEAR(depth.at(4, 4, 0), 2, 1e-3);
    EXPECT_NEAR(depth.at(32, 32, 0), 2.125, 1e-3);
    const glm::vec3 color = get_pixel(render_file(format_1_directory / "pit.scene.toml"), 4, 4);
    EXPECT_GT(color.r, 0.8);
    EXPECT_LT(color.g, 0.1);
}

TEST(Format1, CityRendersInEveryLodRepresentation) {
    render::PreparedScene scene =
        get_shared_renderer().prepare(load_scene(format_1_directory / "city/city.scene.toml"));
    scene.camera = {.position = {0, 100, 0}, .look_at = {0, 0, 0}, .ortho = 80, .far = 200};
    for (const city::ViewOptions& view_options :
         {city::ViewOptions{.error = 0}, {city::FarLodMode::meshes, 1e30F}, {city::FarLodMode::blocks, 1e30F}}) {
        render::set_city_options(scene, view_options);
        const Image depth = get_shared_renderer().render(scene, depth_options);
        EXPECT_NEAR(depth.at(32, 32, 0), 90, 0.05);
        EXPECT_EQ(depth.at(4, 4, 0), 0);
    }
}

}  // namespace
}  // namespace relief::test

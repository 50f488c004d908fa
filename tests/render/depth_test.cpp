// Reversed Z, and the forward-Z convention that user shaders see.
#include <format>

#include "apps/inspect/texel_reader.hpp"
#include "support/render_fixture.hpp"

namespace relief::test {
namespace {

constexpr float near_plane = 0.01F;
constexpr float far_plane = 1e5F;

const std::string transforming_vertex_shader = R"(
    uniform mat4 WorldViewProjection;
    in vec3 position;
    void main() { gl_Position = WorldViewProjection * vec4(position, 1); })";

class DepthBuffer : public RenderFixture {
protected:
    /// Renders through a perspective camera at the origin that looks along −Z.
    Image render_perspective(const std::string& entities, const render::FrameOptions& options = small_linear_options) {
        const std::string camera = std::format(
            "camera = {{ position = [0, 0, 0], look_at = [0, 0, -1], near = {}, far = {} }}\n", near_plane, far_plane);
        return render_scene_text(directory, camera + entities, options, &frame);
    }

    /// A quad that fills the view at `distance`.
    static std::string make_quad(double distance, const std::string& material) {
        return make_entity("quad", std::format("position = [0, 0, {}]\nscale = {}", -distance, 2 * distance), material);
    }

    static std::string make_unlit(const std::string& color) {
        return "params = { shading = 'unlit', color = " + color + " }";
    }

    /// Writes a GLSL effect whose fragment shader has the statements `body`. Returns the material's `effect` key.
    std::string write_effect(const std::string& name, const std::string& body, const std::string& extra_toml = "") {
        const std::string inputs = body.contains("position") ? "in vec4 position;\n" : "";
        directory.write("transform.vert", transforming_vertex_shader);
        directory.write(name + ".frag", "#include \"relief/view.h\"\nuniform mat4 Projection;\n" + inputs +
                                            "out vec4 color; void main() { color = vec4(0, 1, 0, 1); " + body + " }");
        directory.write(name + ".effect.toml", "fragment = '" + name + ".frag'\n" + extra_toml);
        return "effect = '" + name + ".effect.toml'";
    }

    [[nodiscard]] bool is_reversed_z() const { return frame.depth.get_options().is_reversed_z; }

    static float get_forward_depth(float distance) {
        return (1 - near_plane / distance) / (1 - near_plane / far_plane);
    }

    static float get_error_from_green(const Image& image) {
        return get_max_error(image, [](int, int) { return glm::vec3(0, 1, 0); });
    }

    const std::string red = make_unlit("[1, 0, 0]");
};

TEST_F(DepthBuffer, ResolvesDistantSurfacesThatForwardZCannot) {
    // Forward Z resolves about 150 m at this distance. The farther quad is drawn last, and so wins a tie.
    const auto render_pair = [&](const std::string& green) {
        return render_perspective(make_quad(5000, green) + make_quad(5000.05, red));
    };
    EXPECT_EQ(get_error_from_green(render_pair(make_unlit("[0, 1, 0]"))), 0);
    EXPECT_EQ(get_error_from_green(render_pair(write_effect("a", "color.b = gl_FragCoord.x * 0.0;"))), 0);
    const std::string vertex = "vertex = 'transform.vert'\n";
    EXPECT_EQ(
        get_error_from_green(render_pair(write_effect("b", "", vertex + "defines.RELIEF_ALLOW_REVERSED_Z = true"))), 0);
    EXPECT_EQ(
        get_error_from_green(render_pair(write_effect("c", "", vertex + "defines.RELIEF_ALLOW_REVERSED_Z = false"))),
        1);
    EXPECT_FALSE(is_reversed_z());
}

TEST_F(DepthBuffer, DepthViewIsAccurateAtLargeDistances) {
    render::FrameOptions options = small_linear_options;
    options.show = render::DebugView::depth;
    EXPECT_NEAR(render_perspective(make_quad(54321, red), options).at(32, 32, 0), 54321, 0.05);
    EXPECT_EQ(render_perspective(make_quad(2 * far_plane, red), options).at(32, 32, 0), 0);
}

TEST_F(DepthBuffer, DepthTestLessMeansNearer) {
    // Whether the test passes in front of, on and behind the opaque quad.
    const std::map<std::string, std::string> expected_results{
        {"less", "100"},    {"less-equal", "110"},    {"equal", "010"},  {"not-equal", "101"},
        {"greater", "001"}, {"greater-equal", "011"}, {"always", "111"}, {"never", "000"}};
    for (const auto& [depth_test, expected] : expected_results) {
        const std::string effect =
            write_effect("a", "", "state = { depth_write = false, depth_test = '" + depth_test + "' }");
        std::string results;
        for (const double distance : {1, 2, 4})
            results +=
                render_perspective(make_quad(2, red) + make_quad(distance, effect)).at(32, 32, 1) > 0 ? '1' : '0';
        EXPECT_EQ(results, expected) << depth_test;
        EXPECT_TRUE(is_reversed_z());
    }
}

TEST_F(DepthBuffer, UserShadersSeeForwardZ) {
    const std::vector<std::pair<std::string, bool>> expressions_and_conventions{
        {"gl_FragCoord.z", false},
        {"gl_FragCoord.zw.x", false},
        {"0; vec4 copy = vec4(0); for (int i = 0; i < 2; ++i) { color.r = copy.z; copy = gl_FragCoord; }", false},
        {"gl_FragCoord[int(position.w) + 1]", false},
        {"dot(gl_FragCoord, vec4(0, 0, 1, 0))", false},
        {"(Projection * position).z * gl_FragCoord.w", true},
        {"relief_clip_from_world(position.xyz).z / -position.z + relief_view.near_depth", true},
        {"-relief_view.clip_from_view[2][2] - relief_view.clip_from_view[3][2] / position.z", true}};
    for (const auto& [expression, expected_reversed_z] : expressions_and_conventions) {
        const Image image = render_perspective(make_quad(0.04, write_effect("a", "color.r = " + expression + ";")));
        EXPECT_NEAR(image.at(32, 32, 0), get_forward_depth(0.04F), 1e-5) << expression;
        EXPECT_EQ(is_reversed_z(), expected_reversed_z) << expression;
    }
}

TEST_F(DepthBuffer, HlslShaderForcesForwardZOnlyIfItAccessesDepth) {
    const auto render_hlsl = [&](const std::string& parameter, const std::string& body) {
        directory.write("a.hlsl", std::format("struct Input {{ float4 clip : SV_Position; }};\n"
                                              "float4 main(Input input{}) : SV_Target {{ {} }}",
                                              parameter, body));
        directory.write("a.effect.toml", "fragment = 'a.hlsl'");
        return render_perspective(make_quad(0.04, "effect = 'a.effect.toml'")).at(32, 32, 0);
    };
    EXPECT_EQ(render_hlsl("", "return input.clip.xyxy;"), 32.5);
    EXPECT_TRUE(is_reversed_z());
    EXPECT_NEAR(render_hlsl("", "return input.clip.z;"), get_forward_depth(0.04F), 1e-5);
    EXPECT_EQ(render_hlsl(", out float depth : SV_Depth", "depth = 0.5; return 1;"), 1);
    EXPECT_FALSE(is_reversed_z());
}

TEST_F(DepthBuffer, UserFragmentDepthIsForwardZ) {
    const auto render_at_distance = [&](float distance) {
        const std::string effect = write_effect("a", std::format("gl_FragDepth = {};", get_forward_depth(distance)));
        return get_pixel(render_perspective(make_quad(2, red) + make_quad(5, effect)), 32, 32);
    };
    EXPECT_THAT(render_at_distance(1.9F), is_rgb(0, 1, 0));
    EXPECT_THAT(render_at_distance(2.1F), is_rgb(1, 0, 0));
}

TEST_F(DepthBuffer, InspectorShowsForwardZ) {
    render_perspective(make_entity("quad", "position = [0, 0, -0.04]\nscale = 0.01", red));
    ASSERT_TRUE(is_reversed_z());
    inspect::TexelReader reader(get_shared_renderer().get_device());
    EXPECT_NEAR(reader.read_texel({frame.depth}, {32, 32}).r, get_forward_depth(0.04F), 1e-6);
    EXPECT_EQ(reader.read_texel({frame.depth}, {0, 0}).r, 1);
}

TEST_F(DepthBuffer, ReliefAndSkyMatchInBothConventions) {
    write_texture("sky.exr", {0, 0, 1, 1});
    write_texture("height.png", 16, 16, [](float u, float) { return glm::vec4(glm::vec3(u), 1); });
    // The red quad lies inside the relief's depth range, so it shows only where the relief is deep.
    const std::string scene = "environment = 'sky.exr'\n" +
                              make_entity("quad", "position = [0, 0, -2]",
                                          "maps.height = 'height.png', params = { shading = 'unlit', color = [0, 1, "
                                          "0], depth = 0.2, edge = 'clamp' }") +
                              make_entity("quad", "position = [0, 0, -2.1]\nscale = 0.9", red);
    const render::FrameOptions options{.width = 64, .height = 64};
    const Image reversed = render_perspective(scene, options);
    ASSERT_TRUE(is_reversed_z());
    EXPECT_GT(reversed.at(0, 0, 2), 0.5);
    EXPECT_GT(reversed.at(24, 32, 0), 0.5);
    EXPECT_GT(reversed.at(40, 32, 1), 0.5);
    const std::string behind_camera =
        make_entity("quad", "position = [0, 0, 9]", write_effect("a", "gl_FragDepth = 0;"));
    EXPECT_EQ(render_perspective(scene + behind_camera, options), reversed);
    EXPECT_FALSE(is_reversed_z());
}

TEST_F(DepthBuffer, ProbeReportsForwardZ) {
    const render::PreparedScene scene = get_shared_renderer().prepare(load_scene(directory.write(
        "probe.scene.toml",
        "camera = { position = [0, 0, 0], look_at = [0, 0, -1], near = 1, far = 5 }\n" + make_quad(2, red))));
    const std::vector<render::PixelEvent> events = get_shared_renderer().probe(scene, small_linear_options, {9, 9});
    ASSERT_EQ(events.size(), 1);
    EXPECT_NEAR(events[0].depth, 0.625, 1e-6);
}

}  // namespace
}  // namespace relief::test

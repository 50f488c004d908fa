// A fixture that renders a screen-filling quad, for tests with analytic pixel values.
#pragma once

#include <format>
#include <functional>

#include "support/rendering.hpp"
#include "support/testing.hpp"

namespace relief::test {

/// An orthographic camera that looks along −Z and covers x and y in [−1, 1].
inline const std::string front_camera = "camera = { position = [0, 0, 5], look_at = [0, 0, 0], ortho = 2 }\n";

/// The world position at z = 0 of the center of pixel (x, y), for front_camera and a 64 × 64 image.
inline glm::vec3 get_wall_position(int x, int y) {
    return {(x + 0.5F) / 32 - 1, 1 - (y + 0.5F) / 32, 0};
}

/// Returns an [[entity]] table. `material` is the contents of a TOML inline table.
inline std::string make_entity(const std::string& mesh, const std::string& transform, const std::string& material) {
    return std::format("[[entity]]\nmesh = '{}'\n{}\nmaterial = {{ {} }}\n", mesh, transform, material);
}

inline std::string make_wall(const std::string& material) {
    return make_entity("quad", "scale = 2", material);
}

inline const std::string head_light = "[[light]]\ntype = 'directional'\ndirection = [0, 0, -1]\n";

// NOLINTNEXTLINE(readability-identifier-naming): the macro names a class after the function
MATCHER_P2(is_near, expected, tolerance, std::format("is near {}, {}, {}", expected.x, expected.y, expected.z)) {
    *result_listener << std::format("which is {}, {}, {}", arg.x, arg.y, arg.z);
    return glm::all(glm::lessThanEqual(glm::abs(arg - expected), glm::vec3(tolerance)));
}

inline auto is_rgb(float red, float green, float blue, float tolerance = 2e-3F) {
    return is_near(glm::vec3(red, green, blue), tolerance);
}

class RenderFixture : public testing::Test {
protected:
    Image render_scene(const std::string& scene, const render::FrameOptions& options = small_linear_options) {
        return render_scene_text(directory, front_camera + scene, options, &frame);
    }

    glm::vec3 render_center_pixel(const std::string& scene) { return get_pixel(render_scene(scene), 32, 32); }

    /// Writes an image whose texel at (u, v) is `color(u, v)`: float for EXR, else 8-bit.
    void write_texture(const std::string& name, int width, int height,
                       const std::function<glm::vec4(float, float)>& color) {
        Image image(width, height, 4, ComponentType::f32);
        for (int y = 0; y < height; ++y) {
            for (int x = 0; x < width; ++x) image.row<glm::vec4>(y)[x] = color((x + 0.5F) / width, (y + 0.5F) / height);
        }
        write_image(directory / name, name.ends_with(".exr") ? image : convert_image(image, 4, ComponentType::u8));
    }

    void write_texture(const std::string& name, glm::vec4 color) {
        write_texture(name, 4, 4, [&](float, float) { return color; });
    }

    /// The maximum absolute error of `image` against `expected` over all pixels.
    static float get_max_error(const Image& image, const std::function<glm::vec3(int x, int y)>& expected) {
        Image reference(image.width, image.height, 3, ComponentType::f32);
        for (int y = 0; y < image.height; ++y) {
            for (int x = 0; x < image.width; ++x) reference.row<glm::vec3>(y)[x] = expected(x, y);
        }
        return get_max_difference(image, reference);
    }

    TempDirectory directory;
    render::Frame frame;
};

}  // namespace relief::test

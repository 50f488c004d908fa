// Small test scenes, and geometric ground truth for their images that shares no code with the renderer.
#pragma once

#include <functional>
#include <optional>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "support/rendering.hpp"
#include "support/testing.hpp"

namespace relief::test {

using glm::dvec2;
using glm::dvec3;
using render::DebugView;

struct WorldRay {
    dvec3 origin;
    dvec3 direction;
};

/// A camera for square images, which looks at `target` from `tilt_degrees` off +Z. At azimuth 0 it is on the −Y side.
struct CameraSetup {
    double tilt_degrees = 0;
    double azimuth = 0;
    double ortho = 0;  ///< orthographic view height; 0 for perspective
    double fov = 30;
    double distance = 2;
    dvec3 target{0};

    [[nodiscard]] dvec3 get_backward() const;
    [[nodiscard]] dvec3 get_up() const;
    [[nodiscard]] std::string to_toml() const;
    [[nodiscard]] WorldRay get_pixel_ray(int x, int y, int size) const;
};

struct ReferenceHit {
    dvec2 entry;  ///< uv at which the ray crosses the polygon
    dvec2 uv;
    dvec3 position;
};

/// A height field below an infinite plane, in world space. The defaults match the built-in quad.
struct ReferenceSurface {
    HeightMap heights;
    dvec3 up;  ///< one unit of height
    WrapModes edge;
    dvec3 uv_origin{-0.5, 0.5, 0};  ///< position of uv = (0, 0)
    dvec3 u{1, 0, 0};
    dvec3 v{0, -1, 0};

    [[nodiscard]] ReferenceHit intersect(const WorldRay& ray) const;
};

/// `height_at` is evaluated at each texel's center.
HeightMap make_height_map(int width, int height, const std::function<double(double u, double v)>& height_at);

/// A pit with a sloped floor, and no rotational or mirror symmetry.
HeightMap make_asymmetric_pit(int width, int height);

void for_each_pixel(const Image& image, const std::function<void(int x, int y, glm::vec3 value)>& visit);

/// The percentage of covered pixels in a DebugView::uv image whose hit is more than one texel from the exact hit.
double compute_wrong_hit_percent(const Image& image, const CameraSetup& camera, const ReferenceSurface& surface);

class SurfaceFixture : public testing::Test {
protected:
    void write_map(const std::string& name, const HeightMap& map) const;

    /// TOML for an [[entity]] whose material has the height map `heights`, plus the TOML lines `params` and `maps`.
    std::string make_entity(const HeightMap& heights, const std::string& params, const std::string& mesh = "quad",
                            const std::string& maps = "");

    [[nodiscard]] Image render_view(const CameraSetup& camera, const std::string& contents, DebugView debug_view,
                                    int size = 128, int samples = 1) const;

    TempDirectory temp_directory;

private:
    int material_count_ = 0;
};

/// TOML for a directional [[light]] that shines along `direction`.
std::string make_directional_light(const dvec3& direction, const std::string& extra_lines = "");

}  // namespace relief::test

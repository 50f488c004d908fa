#include "surface/surface_fixture.hpp"

#include <format>

#include <glm/matrix.hpp>

#include "heightfield/trace/exact.hpp"

namespace relief::test {
namespace {

std::string to_toml_array(const dvec3& vector) {
    return std::format("[{:.9f}, {:.9f}, {:.9f}]", vector.x, vector.y, vector.z);
}

}  // namespace

dvec3 CameraSetup::get_backward() const {
    const dvec2 horizontal(std::sin(glm::radians(azimuth)), -std::cos(glm::radians(azimuth)));
    return {horizontal * std::sin(glm::radians(tilt_degrees)), std::cos(glm::radians(tilt_degrees))};
}

dvec3 CameraSetup::get_up() const {
    return CameraSetup{tilt_degrees - 90, azimuth}.get_backward();
}

std::string CameraSetup::to_toml() const {
    return std::format("camera = {{ position = {}, look_at = {}, up = {}, {} = {} }}\n",
                       to_toml_array(target + distance * get_backward()), to_toml_array(target),
                       to_toml_array(get_up()), ortho > 0 ? "ortho" : "fov", ortho > 0 ? ortho : fov);
}

WorldRay CameraSetup::get_pixel_ray(int x, int y, int size) const {
    const dvec3 image_offset =
        glm::cross(get_up(), get_backward()) * ((x + 0.5) / size - 0.5) - get_up() * ((y + 0.5) / size - 0.5);
    const dvec3 position = target + distance * get_backward();
    if (ortho > 0) return {position + image_offset * ortho, -get_backward()};
    return {position, image_offset * (2 * std::tan(glm::radians(fov / 2))) - get_backward()};
}

ReferenceHit ReferenceSurface::intersect(const WorldRay& ray) const {
    const glm::dmat3 texture_from_world = glm::inverse(glm::dmat3(u, v, up));
    const dvec3 origin = texture_from_world * (ray.origin - uv_origin);
    const dvec3 direction = texture_from_world * ray.direction;
    const dvec2 direction_uv = dvec2(direction) / -direction.z;
    const dvec2 entry = dvec2(origin) + direction_uv * origin.z;
    const double t = exact_hit(heights, edge, entry, direction_uv);
    const dvec2 uv = entry + direction_uv * t;
    return {entry, uv, uv_origin + u * uv.x + v * uv.y - up * t};
}

HeightMap make_height_map(int width, int height, const std::function<double(double u, double v)>& height_at) {
    HeightMap heights(width, height);
    for (int y = 0; y < height; ++y) {
        for (int x = 0; x < width; ++x)
            heights(x, y) = std::lround(65535 * height_at((x + 0.5) / width, (y + 0.5) / height));
    }
    return heights;
}

HeightMap make_asymmetric_pit(int width, int height) {
    return make_height_map(width, height, [](double u, double v) {
        const bool is_inside = u > 0.15 && v > 0.2 && v < 0.85 && u < (v < 0.55 ? 0.85 : 0.5);
        return is_inside ? std::max(0.6 * (u - 0.3), 0.0) : 1;
    });
}

void for_each_pixel(const Image& image, const std::function<void(int x, int y, glm::vec3 value)>& visit) {
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) visit(x, y, get_pixel(image, x, y));
    }
}

double compute_wrong_hit_percent(const Image& image, const CameraSetup& camera, const ReferenceSurface& surface) {
    int covered_count = 0;
    int wrong_hit_count = 0;
    for_each_pixel(image, [&](int x, int y, glm::vec3 value) {
        if (value.z == 0) return;
        ++covered_count;
        const dvec2 uv_error = dvec2(value) - surface.intersect(camera.get_pixel_ray(x, y, image.width)).uv;
        const double texels =
            glm::length((uv_error - glm::round(uv_error)) * dvec2(surface.heights.width, surface.heights.height));
        wrong_hit_count += texels <= 1 ? 0 : 1;
    });
    EXPECT_GT(covered_count, image.width * image.height / 20);
    return 100.0 * wrong_hit_count / covered_count;
}

void SurfaceFixture::write_map(const std::string& name, const HeightMap& map) const {
    write_image(temp_directory / name, to_image(map));
}

std::string SurfaceFixture::make_entity(const HeightMap& heights, const std::string& params, const std::string& mesh,
                                        const std::string& maps) {
    const int number = ++material_count_;
    write_map(std::format("height{}.png", number), heights);
    temp_directory.write(std::format("{}.material.toml", number),
                         std::format("[maps]\nheight = 'height{}.png'\n{}\n[params]\n{}\n{}\n", number, maps, params,
                                     params.contains("edge") ? "" : "edge = 'wrap'"));
    return std::format("[[entity]]\nmesh = '{}'\nmaterial = '{}.material.toml'\n", mesh, number);
}

Image SurfaceFixture::render_view(const CameraSetup& camera, const std::string& contents, DebugView debug_view,
                                  int size, int samples) const {
    return render_scene_text(temp_directory, camera.to_toml() + contents,
                             {.width = size, .height = size, .show = debug_view, .samples = samples});
}

std::string make_directional_light(const dvec3& direction, const std::string& extra_lines) {
    return std::format("[[light]]\ntype = 'directional'\ndirection = {}\n{}\n", to_toml_array(direction), extra_lines);
}

}  // namespace relief::test

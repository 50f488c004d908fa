#include "test_cities.hpp"

#include <cmath>
#include <format>

#include <glm/trigonometric.hpp>

#include "base/text.hpp"
#include "city/build/facades.hpp"

namespace relief::test {

std::string make_rectangle(double x, double y, double width, double depth, double degrees) {
    const double cosine = std::cos(glm::radians(degrees));
    const double sine = std::sin(glm::radians(degrees));
    std::vector<std::string> points;
    for (const auto& [right, up] : {std::pair(-1, -1), {1, -1}, {1, 1}, {-1, 1}, {-1, -1}}) {
        const double u = right * width / 2;
        const double v = up * depth / 2;
        points.push_back(std::format("[{}, {}]", x + u * cosine - v * sine, y + u * sine + v * cosine));
    }
    return std::format("[{}]", join(points, ", "));
}

std::string make_feature(const std::string& rings, const std::string& properties) {
    return R"({"type": "Feature", "properties": {)" + properties +
           R"(}, "geometry": {"type": "Polygon", "coordinates": [)" + rings + "]}}";
}

std::string make_feature_collection(const std::vector<std::string>& features) {
    return std::format("{{\"type\": \"FeatureCollection\", \"features\": [\n{}\n]}}\n", join(features, ",\n"));
}

std::vector<std::string> make_building_grid(int grid_size, double x, double y) {
    std::vector<std::string> features;
    for (int i = 0; i < grid_size * grid_size; ++i) {
        const glm::dvec2 center = (glm::dvec2(glm::ivec2(i % grid_size, i / grid_size)) - (grid_size - 1) / 2.0) * 56.0;
        features.push_back(
            make_feature(make_rectangle(x + center.x, y + center.y, 20 + 14 * city::hash_to_float(i, 0),
                                        20 + 14 * city::hash_to_float(i, 1), 90 * city::hash_to_float(i, 2)),
                         std::format("\"height\": {}", 8 + 32 * city::hash_to_float(i, 3))));
    }
    return features;
}

std::string make_boxes_obj(const std::vector<Aabb>& boxes) {
    std::string text = "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
    for (const auto& [min_corner, max_corner] : boxes) {
        for (int i = 0; i < 8; ++i) {
            text += std::format("v {} {} {}\n", (i & 1 ? max_corner : min_corner).x,
                                (i & 2 ? max_corner : min_corner).y, (i & 4 ? max_corner : min_corner).z);
        }
        for (const auto& [a, b, c, d] :
             {std::array{2, 6, 7, 3}, {4, 5, 7, 6}, {1, 0, 2, 3}, {5, 1, 3, 7}, {0, 4, 6, 2}, {0, 1, 5, 4}}) {
            text += std::format("f {}/1 {}/2 {}/3 {}/4\n", a - 8, b - 8, c - 8, d - 8);
        }
    }
    return text;
}

std::filesystem::path build_test_city(const TempDirectory& directory, const std::vector<std::string>& features,
                                      city::BuildOptions options) {
    options.footprints.coordinates = city::Coordinates::meters;
    city::build_city(directory.write("town.geojson", make_feature_collection(features)), directory / "city", options);
    return directory / "city";
}

}  // namespace relief::test

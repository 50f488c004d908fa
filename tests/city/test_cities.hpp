// Small test cities with known dimensions. Coordinates are meters east and north.
#pragma once

#include "city/build/build.hpp"
#include "support/testing.hpp"

namespace relief::test {

/// Returns a closed GeoJSON ring: a rectangle centered at (x, y) and rotated by `degrees`.
std::string make_rectangle(double x, double y, double width, double depth, double degrees = 0);
/// Returns a Polygon feature. `properties` is the JSON text between the braces of its "properties" object.
std::string make_feature(const std::string& rings, const std::string& properties);
std::string make_feature_collection(const std::vector<std::string>& features);

/// Returns a grid of randomly rotated buildings, 8 to 40 m tall, centered at (x, y).
std::vector<std::string> make_building_grid(int grid_size, double x = 0, double y = 0);

/// Returns OBJ text for closed boxes, with UVs from 0 to 1 on every face.
std::string make_boxes_obj(const std::vector<Aabb>& boxes);

/// Builds a city in `directory`/city and returns that path.
std::filesystem::path build_test_city(const TempDirectory& directory, const std::vector<std::string>& features,
                                      city::BuildOptions options = {});

}  // namespace relief::test

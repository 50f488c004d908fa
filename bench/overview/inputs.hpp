// Procedural inputs of any size, so that the overview needs no data set. Relief was not tuned on them.
#pragma once

#include <array>
#include <filesystem>
#include <string>

#include "relief/image.hpp"

namespace relief::bench {

/// The input dimensions of one benchmark round.
struct InputSize {
    int width, height;  ///< of a material's maps
    int triangle_count;
    int entity_count;  ///< with one light per 50
    int asset_count;   ///< also the number of maps in a batch
    int building_count;
};

/// Small, typical, and ten times typical. No image dimension is a power of two.
inline constexpr std::array<InputSize, 3> input_sizes{{{120, 100, 2'000, 10, 4, 100},
                                                       {1200, 1000, 200'000, 1'000, 40, 10'000},
                                                       {3795, 3162, 2'000'000, 10'000, 400, 100'000}}};

/// A tileable rock material. A higher resolution adds finer octaves to the same surface.
struct RockMaterial {
    Image color;    ///< 8-bit RGB
    Image normals;  ///< 8-bit RGB
    Image heights;  ///< 16-bit grayscale
};

RockMaterial make_rock(int width, int height, unsigned seed);

/// Writes get_rock_color.jpg, rock_normal.png and rock_height.png, like a downloaded material.
void write_rock(const std::filesystem::path& directory, const RockMaterial& rock);

/// Returns a displaced torus, with UVs and without normals.
std::string make_torus_obj(int triangle_count);

/// Returns a grid of spheres and boxes in eight colors, with short-range lights.
std::string make_entity_scene(int entity_count);

/// Returns randomly rotated L-shaped buildings, 6 to 60 m tall.
std::string make_city_geojson(int building_count);

}  // namespace relief::bench

// Relief materials for facades and roofs.
#pragma once

#include <cstdint>

#include "city/build/textures.hpp"

namespace relief::city {

/// A procedural facade tile is this many bays wide and this many stories high. A bay is story_height square.
inline constexpr int bays_per_tile = 3;

enum class Facade { red_brick, stock_brick, stucco, stone, glass };
inline constexpr int facade_count = 5;

enum class Roof { sheet_metal, gravel };
inline constexpr int roof_count = 2;

CityMaterial make_facade(Facade kind, int resolution);
CityMaterial make_roof(Roof kind, int resolution);

/// Loads each material that find_materials() finds in `source`, resized to `resolution`². The longer edge of the
/// original covers `tile_meters`.
std::vector<CityMaterial> load_city_materials(const std::filesystem::path& source, int resolution, float tile_meters,
                                              const Progress& progress);

/// An integer hash. It and hash_to_float(), which maps it to [0, 1), give the same values on every platform.
constexpr std::uint32_t hash_uint(std::uint32_t a, std::uint32_t b) {
    std::uint32_t bits = a * 0x9e3779b1U + b * 0x85ebca77U + 0x165667b1U;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
    bits = (bits ^ bits >> 12) * 0x297a2d39U;
    return bits ^ bits >> 15;
}

constexpr float hash_to_float(std::uint32_t a, std::uint32_t b) {
    return static_cast<float>(hash_uint(a, b) >> 8) * 0x1p-24F;
}

}  // namespace relief::city

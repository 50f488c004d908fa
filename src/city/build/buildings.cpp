#include "city/build/buildings.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <unordered_map>

#include <glm/glm.hpp>

#include "city/build/facades.hpp"
#include "city/build/outline.hpp"

namespace relief::city {
namespace {

using glm::vec2;
using glm::vec3;

/// Meters, which gives leaf prisms 4 m wide. Finer block maps would use more memory than the meshes they replace.
constexpr float leaf_size = 256;

/// Shared by a building and all footprints nested in it, so that overlapping parts look like one building.
struct Style {
    std::uint8_t facade = 0;
    std::uint8_t roof = 0;
    vec3 facade_tint{1};
    vec3 roof_tint{1};
    float floor_height = story_height;
    vec2 roof_origin{0};
    vec2 roof_axis{1, 0};
};

struct Building {
    Outline outline;
    Footprint footprint;  ///< with `polygons` cleared
    Aabb bounds;
    Style style;
    int nesting_depth = 0;  ///< number of larger buildings that contain this one
};

struct BuildingSet {
    std::vector<Building> buildings;
    std::vector<CityMaterial> materials;  ///< facades, then roofs
    int facade_material_count = 0;
    bool has_custom_facades = false;
    bool has_custom_roofs = false;
};

Facade choose_facade(float top, float area, float random_value) {
    if (top > 60) return random_value < 0.7F ? Facade::glass : Facade::stone;
    if (top > 28 || area > 2500)
        return random_value < 0.25F ? Facade::glass : random_value < 0.8F ? Facade::stone : Facade::red_brick;
    if (top > 13 && random_value < 0.3F) return Facade::stone;
    const float second_random_value = glm::fract(random_value * 16);
    return second_random_value < 0.33F   ? Facade::red_brick
           : second_random_value < 0.75F ? Facade::stock_brick
                                         : Facade::stucco;
}

vec3 choose_roof_tint(bool is_metal, float random_value) {
    if (!is_metal) return glm::mix(vec3(0.24F, 0.245F, 0.25F), vec3(0.75F, 0.73F, 0.66F), random_value * random_value);
    if (random_value < 0.22F) return {0.5F, 0.25F, 0.17F};
    return glm::mix(vec3(0.15F, 0.165F, 0.19F), vec3(0.38F, 0.39F, 0.41F), random_value);
}

/// `top` is the height of the building's tallest part.
Style choose_style(const BuildingSet& building_set, const Building& building, float top, std::uint32_t seed) {
    Style style;
    const float area = building.outline.area;
    const int roof_material_count =
        static_cast<int>(building_set.materials.size()) - building_set.facade_material_count;
    const bool is_metal = hash_to_float(seed, 1) * 900 > area && top < 25;
    style.facade = building_set.has_custom_facades ? hash_uint(seed, 2) % building_set.facade_material_count
                                                   : static_cast<int>(choose_facade(top, area, hash_to_float(seed, 2)));
    style.roof = building_set.facade_material_count +
                 (building_set.has_custom_roofs ? hash_uint(seed, 1) % roof_material_count
                                                : static_cast<int>(is_metal ? Roof::sheet_metal : Roof::gravel));
    style.facade_tint = (0.75F + 0.25F * hash_to_float(seed, 3)) *
                        glm::mix(vec3(1, 0.96F, 0.9F), vec3(0.94F, 0.97F, 1), hash_to_float(seed, 4));
    style.roof_tint = (0.8F + 0.2F * hash_to_float(seed, 5)) *
                      (building_set.has_custom_roofs ? vec3(1) : choose_roof_tint(is_metal, hash_to_float(seed, 6)));

    const Footprint& footprint = building.footprint;
    const float tagged_story_height = footprint.top / static_cast<float>(std::max(footprint.story_count, 1));
    const bool is_plausible = footprint.story_count > 0 && tagged_story_height > 2 && tagged_story_height < 6;
    style.floor_height = is_plausible
                             ? tagged_story_height
                             : std::max(footprint.top / std::max(std::round(footprint.top / story_height), 1.0F), 2.0F);

    const std::vector<vec2>& ring = building.outline.rings.front();
    float max_edge_length = 0;
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const vec2 edge = ring[(i + 1) % ring.size()] - ring[i];
        if (glm::length(edge) <= max_edge_length) continue;
        max_edge_length = glm::length(edge);
        style.roof_axis = edge / max_edge_length;
    }
    style.roof_origin = ring.front() + vec2(hash_to_float(seed, 7), hash_to_float(seed, 8)) * 20.0F;
    return style;
}

/// Returns the centroid of the outline's largest triangle.
vec2 find_interior_point(const Outline& outline) {
    const std::vector<vec2>& points = outline.triangles;
    const auto get_triangle_area = [&](std::size_t i) {
        return compute_signed_area(points[i], points[i + 1], points[i + 2]);
    };
    std::size_t largest_index = 0;
    for (std::size_t i = 3; i < points.size(); i += 3)
        largest_index = get_triangle_area(i) > get_triangle_area(largest_index) ? i : largest_index;
    return (points[largest_index] + points[largest_index + 1] + points[largest_index + 2]) / 3.0F;
}

/// Returns for each building the index of the outermost one that contains it, or its own. Sets Building::nesting_depth.
std::vector<int> find_outermost_buildings(std::vector<Building>& buildings) {
    constexpr float cell_size = 64;
    constexpr int max_extent_in_cells = 32;
    constexpr std::size_t max_buildings_per_cell = 256;  // keeps the largest; avoids quadratic time on many duplicates
    const auto make_cell_key = [](int x, int z) { return std::int64_t{x} * (1 << 20) + z; };
    std::vector<int> indices_by_area(buildings.size());
    std::iota(indices_by_area.begin(), indices_by_area.end(), 0);
    std::ranges::stable_sort(indices_by_area, std::greater(), [&](int i) { return buildings[i].outline.area; });

    std::unordered_map<std::int64_t, std::vector<int>> grid;
    std::vector<int> outermost(buildings.size());
    for (const int index : indices_by_area) {
        Building& building = buildings[index];
        const vec2 point = find_interior_point(building.outline);
        const glm::ivec2 cell = glm::floor(point / cell_size);
        outermost[index] = index;
        for (const int other : grid[make_cell_key(cell.x, cell.y)]) {
            const Aabb& box = buildings[other].bounds;
            if (point.x < box.min.x || point.x > box.max.x || point.y < box.min.z || point.y > box.max.z) continue;
            if (buildings[other].outline.contains(point) && building.nesting_depth++ == 0)
                outermost[index] = outermost[other];
        }
        const glm::ivec3 min_cell = glm::floor(building.bounds.min / cell_size);
        const glm::ivec3 max_cell = glm::floor(building.bounds.max / cell_size);
        if (std::max(max_cell.x - min_cell.x, max_cell.z - min_cell.z) > max_extent_in_cells) continue;
        for (int z = min_cell.z; z <= max_cell.z; ++z) {
            for (int x = min_cell.x; x <= max_cell.x; ++x) {
                if (std::vector<int>& cell_buildings = grid[make_cell_key(x, z)];
                    cell_buildings.size() < max_buildings_per_cell)
                    cell_buildings.push_back(index);
            }
        }
    }
    return outermost;
}

/// Copies each outermost building's style to those nested in it. Removes outlines that are filled by `building:part`
/// features, as OpenStreetMap specifies.
void group_buildings(BuildingSet& building_set) {
    std::vector<Building>& buildings = building_set.buildings;
    const std::vector<int> outermost = find_outermost_buildings(buildings);
    std::vector<float> max_heights(buildings.size());
    std::vector<float> part_areas(buildings.size());
    for (std::size_t i = 0; i < buildings.size(); ++i) {
        const Footprint& footprint = buildings[i].footprint;
        max_heights[outermost[i]] = std::max(max_heights[outermost[i]], footprint.top);
        if (footprint.is_part && footprint.base < story_height) part_areas[outermost[i]] += buildings[i].outline.area;
    }
    for (std::size_t i = 0; i < buildings.size(); ++i) {
        if (buildings[i].nesting_depth == 0)
            buildings[i].style = choose_style(building_set, buildings[i], max_heights[i], i);
    }
    for (std::size_t i = 0; i < buildings.size(); ++i) {
        Building& building = buildings[i];
        building.style = buildings[outermost[i]].style;
        if (!building.footprint.is_part && part_areas[i] > 0.75F * building.outline.area) building.outline = {};
    }
    std::erase_if(buildings, [](const Building& building) { return building.outline.rings.empty(); });
}

/// Returns u at the start and end of each edge of `ring`. Each nearly straight run gets a whole number of bays.
std::vector<vec2> compute_edge_u_ranges(const std::vector<vec2>& ring, const CityMaterial& material,
                                        std::uint32_t seed) {
    const std::size_t edge_count = ring.size();
    const auto get_edge = [&](std::size_t i) { return ring[(i + 1) % edge_count] - ring[i]; };
    const auto continues_run = [&](std::size_t i) {
        return glm::dot(glm::normalize(get_edge(i - 1)), glm::normalize(get_edge(i))) > 0.9F;
    };
    std::vector<vec2> u_ranges(edge_count);
    for (std::size_t first = 0, end = 0; first < edge_count; first = end) {
        float length = glm::length(get_edge(first));
        for (end = first + 1; end < edge_count && continues_run(end); ++end) length += glm::length(get_edge(end));
        const float bay_count = std::round(length / story_height - 0.15F);
        const bool fits_bays = material.has_stories && bay_count > 0;
        const float u_per_meter = fits_bays ? bay_count / bays_per_tile / length : 1 / material.tile_meters.x;
        // A wall too short for a window is mapped to the pier between two bays.
        float u = fits_bays ? static_cast<float>(hash_uint(seed, first) % bays_per_tile) / bays_per_tile
                            : -length * u_per_meter / 2;
        for (std::size_t i = first; i < end; ++i) {
            u_ranges[i] = {u, u + glm::length(get_edge(i)) * u_per_meter};
            u = u_ranges[i].y;
        }
    }
    return u_ranges;
}

void add_building(const BuildingSet& building_set, std::uint32_t index, std::vector<Triangle>& triangles) {
    const auto& [outline, footprint, bounds, style, nesting_depth] = building_set.buildings[index];
    // A part's walls are often coplanar with its building's. An inset of a few centimeters avoids z-fighting.
    const vec2 center(bounds.center().x, bounds.center().z);
    const vec2 inset_fraction = glm::min(
        0.06F * static_cast<float>(nesting_depth) / vec2(bounds.max.x - bounds.min.x, bounds.max.z - bounds.min.z),
        0.1F);
    const auto get_inset_position = [&](vec2 point, float y) {
        point += (center - point) * inset_fraction;
        return vec3(point.x, y, point.y);
    };

    const CityMaterial& facade = building_set.materials[style.facade];
    const float v_per_meter = -1 / (facade.has_stories ? bays_per_tile * style.floor_height : facade.tile_meters.y);
    const MaterialRef wall{.layer = style.facade, .has_stories = facade.has_stories};
    for (const std::vector<vec2>& ring : outline.rings) {
        const std::vector<vec2> u_ranges = compute_edge_u_ranges(ring, facade, index);
        for (std::size_t i = 0; i < ring.size(); ++i) {
            const std::array endpoints{ring[i], ring[(i + 1) % ring.size()]};
            const vec2 edge_direction = glm::normalize(endpoints[1] - endpoints[0]);
            const auto make_vertex = [&](int end, float y) {
                return TriangleVertex{get_inset_position(endpoints.at(end), y),
                                      {-edge_direction.y, 0, edge_direction.x},
                                      {u_ranges[i][end], y * v_per_meter},
                                      style.facade_tint};
            };
            const std::array quad{make_vertex(0, footprint.base), make_vertex(1, footprint.base),
                                  make_vertex(1, footprint.top), make_vertex(0, footprint.top)};
            triangles.push_back({{quad[0], quad[1], quad[2]}, wall, index});
            triangles.push_back({{quad[0], quad[2], quad[3]}, wall, index});
        }
    }

    const vec2 roof_bitangent(-style.roof_axis.y, style.roof_axis.x);
    const auto add_cap = [&](vec2 a, vec2 b, vec2 c, float y, float normal_y) {
        const auto make_vertex = [&](vec2 point) {
            const vec3 position = get_inset_position(point, y);
            const vec2 offset = vec2(position.x, position.z) - style.roof_origin;
            const vec2 roof_position(glm::dot(offset, style.roof_axis), glm::dot(offset, roof_bitangent));
            return TriangleVertex{position,
                                  {0, normal_y, 0},
                                  roof_position / building_set.materials[style.roof].tile_meters,
                                  style.roof_tint};
        };
        triangles.push_back({{make_vertex(a), make_vertex(b), make_vertex(c)}, {.layer = style.roof}, index});
    };
    for (const vec2* points = outline.triangles.data(); points != std::to_address(outline.triangles.end());
         points += 3) {
        add_cap(points[0], points[1], points[2], footprint.top, 1);
        if (footprint.base > 0) add_cap(points[0], points[2], points[1], footprint.base, -1);
    }
}

void add_materials(BuildingSet& building_set, const FacadeOptions& options, const Progress& progress) {
    progress.update("Baking materials", 0);
    building_set.has_custom_facades = !options.facades.empty();
    building_set.has_custom_roofs = !options.roofs.empty();
    const int resolution = building_set.has_custom_facades || building_set.has_custom_roofs ? 1024 : 512;
    std::vector<CityMaterial> roofs;
    if (building_set.has_custom_facades)
        building_set.materials = load_city_materials(options.facades, resolution, options.tile_meters, progress);
    if (building_set.has_custom_roofs)
        roofs = load_city_materials(options.roofs, resolution, options.tile_meters, progress);
    for (int i = 0; i < facade_count && !building_set.has_custom_facades; ++i)
        building_set.materials.push_back(make_facade(Facade{i}, resolution));
    for (int i = 0; i < roof_count && !building_set.has_custom_roofs; ++i)
        roofs.push_back(make_roof(Roof{i}, resolution));
    building_set.facade_material_count = static_cast<int>(building_set.materials.size());
    std::ranges::move(roofs, std::back_inserter(building_set.materials));
}

}  // namespace

GeometrySource make_geometry_source(Footprints& footprints, const FacadeOptions& options, const Progress& progress) {
    const auto building_set = std::make_shared<BuildingSet>();
    std::vector<Outline> outlines = triangulate_footprints(footprints.items, progress);
    for (std::size_t i = 0; i < outlines.size(); ++i) {
        Footprint& footprint = footprints.items[i];
        footprint.polygons = {};
        if (outlines[i].rings.empty()) {
            footprints.warnings.add(
                outlines[i].has_excess_intersections ? FeatureWarning::too_complex : FeatureWarning::no_area,
                footprint.name);
            footprint.top = 0;
            continue;
        }
        if (outlines[i].was_repaired) footprints.warnings.add(FeatureWarning::repaired, footprint.name);
        Building& building = building_set->buildings.emplace_back(Building{std::move(outlines[i]), footprint});
        for (const vec2 point : building.outline.triangles) building.bounds.extend({point.x, footprint.top, point.y});
        building.bounds.min.y = 0;
    }
    std::erase_if(footprints.items, [](const Footprint& footprint) { return footprint.top == 0; });
    if (building_set->buildings.empty()) return {};

    add_materials(*building_set, options, progress);
    group_buildings(*building_set);
    const TextureSet relief_textures = make_texture_set(building_set->materials, progress);
    const TextureSet distant_textures = extract_color_mip_tail(relief_textures, 128);
    GeometrySource source{.color_samplers = {ColorSampler(distant_textures)},
                          .texture_sets = {pack_chunk(distant_textures), pack_chunk(relief_textures)},
                          .leaf_size = leaf_size,
                          .has_ground = true};
    for (const Building& building : building_set->buildings) source.primitive_bounds.push_back(building.bounds);
    source.add_triangles = [building_set](int primitive, std::vector<Triangle>& triangles) {
        add_building(*building_set, primitive, triangles);
    };
    return source;
}

}  // namespace relief::city

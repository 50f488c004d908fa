// Projects a file's coordinates to meters from the city's center.
#include <algorithm>
#include <format>
#include <limits>
#include <span>
#include <utility>

#include <glm/glm.hpp>

#include "city/build/footprints.hpp"

namespace relief::city {
namespace {

namespace fs = std::filesystem;

constexpr double earth_radius = 6378137;
constexpr double eccentricity_squared = 6.69437999014e-3;
constexpr std::string_view meters_hint = "if the coordinates are metres, pass --coordinates metres";

void for_each_point(auto&& polygons, const auto& visit) {
    for (auto& polygon : polygons) {
        for (auto& ring : polygon) std::ranges::for_each(ring, visit);
    }
}

/// Converts longitude and latitude on the WGS 84 ellipsoid to Earth-centered, Earth-fixed coordinates in meters.
glm::dvec3 geodetic_to_ecef(glm::dvec2 degrees) {
    const glm::dvec2 angle = glm::radians(degrees);
    const double sine = std::sin(angle.y);
    const double prime_vertical_radius = earth_radius / std::sqrt(1 - eccentricity_squared * sine * sine);
    const double axis_distance = prime_vertical_radius * std::cos(angle.y);
    return {axis_distance * std::cos(angle.x), axis_distance * std::sin(angle.x),
            prime_vertical_radius * (1 - eccentricity_squared) * sine};
}

/// A double-precision bounding box, in meters.
struct DoubleAabb {
    glm::dvec3 min{std::numeric_limits<double>::infinity()};
    glm::dvec3 max = -min;

    void extend(const DoubleAabb& other) { *this = {glm::min(min, other.min), glm::max(max, other.max)}; }
    [[nodiscard]] double get_max_extent() const { return std::max({max.x - min.x, max.y - min.y, max.z - min.z}); }
    [[nodiscard]] glm::dvec3 get_center() const { return min / 2.0 + max / 2.0; }
};

DoubleAabb compute_bounds(std::span<const Polygon> polygons, Coordinates coordinates) {
    DoubleAabb box;
    for_each_point(polygons, [&](glm::dvec2 point) {
        const glm::dvec3 position =
            coordinates == Coordinates::degrees ? geodetic_to_ecef(point) : glm::dvec3(point, 0);
        box.extend({position, position});
    });
    return box;
}

/// Returns an error message with advice if any point is outside the range of longitude and latitude.
std::optional<std::string> find_degree_range_error(const Footprints& footprints) {
    std::optional<std::string> message;
    for (const Footprint& footprint : footprints.items) {
        for_each_point(footprint.polygons, [&](glm::dvec2 point) {
            if (message || (std::abs(point.x) <= 360 && std::abs(point.y) <= 90)) return;
            message = std::format("{}: ({:.10g}, {:.10g}) is out of range for longitude and latitude; ", footprint.name,
                                  point.x, point.y);
            if (std::abs(point.x) <= 90 && std::abs(point.y) <= 180) *message += "if latitude comes first, swap them; ";
            if (!footprints.crs.empty()) *message += std::format("the file's crs is {}; ", footprints.crs);
            *message += std::format("{}; if feet or Web Mercator, reproject them to EPSG:4326", meters_hint);
        });
    }
    return message;
}

/// Matches the EPSG codes, the Esri codes and the legacy code 900913.
bool is_web_mercator(std::string_view crs) {
    const std::string_view code = crs.substr(crs.find_last_not_of("0123456789") + 1);
    return std::ranges::contains(std::array{"3857", "3785", "102100", "102113", "900913"}, code);
}

/// Web Mercator has true scale only at the equator: in London, its lengths are 1.6 times too large.
void unproject_web_mercator(Footprints& footprints) {
    for (Footprint& footprint : footprints.items) {
        for_each_point(footprint.polygons, [](glm::dvec2& point) {
            point = glm::degrees(glm::dvec2(point.x / earth_radius, std::atan(std::sinh(point.y / earth_radius))));
        });
    }
}

/// Splits each footprint wider than max_building_extent into its polygons, and skips those that are still too wide.
/// Returns the bounds of the remaining footprints.
DoubleAabb remove_wide_polygons(Footprints& footprints, Coordinates coordinates, const fs::path& display_path) {
    DoubleAabb total_bounds;
    std::vector<Footprint> kept;
    kept.reserve(footprints.items.size());
    const auto try_to_keep = [&](Footprint& footprint) {
        const DoubleAabb box = compute_bounds(footprint.polygons, coordinates);
        if (box.get_max_extent() > max_building_extent) return false;
        total_bounds.extend(box);
        kept.push_back(std::move(footprint));
        return true;
    };
    for (Footprint& footprint : footprints.items) {
        if (try_to_keep(footprint)) continue;
        for (Polygon& polygon : std::exchange(footprint.polygons, {})) {
            Footprint part = footprint;
            part.polygons.push_back(std::move(polygon));
            if (!try_to_keep(part)) footprints.warnings.add(FeatureWarning::too_wide, footprint.name);
        }
    }
    if (footprints.warnings.get_count(FeatureWarning::too_wide) > kept.size()) {
        throw Error(display_path,
                    std::format("most of the buildings are wider than {:.0f} km; {}", max_building_extent / 1000,
                                coordinates == Coordinates::degrees ? meters_hint : "are these metres?"));
    }
    footprints.items = std::move(kept);
    return total_bounds;
}

/// The message names the building farthest from the median position, because a single outlier is a common cause.
[[noreturn]] void throw_extent_error(const Footprints& footprints, Coordinates coordinates,
                                     const fs::path& display_path, double extent_meters) {
    std::vector<std::pair<glm::dvec3, std::string_view>> positions;
    for (const Footprint& footprint : footprints.items) {
        const DoubleAabb box = compute_bounds(footprint.polygons, coordinates);
        if (box.get_max_extent() >= 0) positions.emplace_back(box.get_center(), footprint.name);
    }
    glm::dvec3 median(0);
    const auto median_iterator = positions.begin() + std::ssize(positions) / 2;
    for (int axis = 0; axis < 3; ++axis) {
        std::ranges::nth_element(positions, median_iterator, {},
                                 [&](const auto& position) { return position.first[axis]; });
        median[axis] = median_iterator->first[axis];
    }
    const auto outlier =
        std::ranges::max(positions, {}, [&](const auto& position) { return glm::distance(position.first, median); });
    throw Error(display_path,
                std::format("city extent of {:.5g} km exceeds the maximum of {:.0f} km; the farthest outlier is {}",
                            extent_meters / 1000, max_city_extent / 1000, outlier.second));
}

/// Projects onto the ellipsoid's tangent plane above `center`. At 100 km from it, lengths are 0.012% too short.
DoubleAabb project_to_tangent_plane(Footprints& footprints, glm::dvec3 center) {
    const double longitude = std::atan2(center.y, center.x);
    const glm::dvec3 east(-std::sin(longitude), std::cos(longitude), 0);
    const glm::dvec3 up = glm::normalize(center / glm::dvec3(1, 1, 1 - eccentricity_squared));
    const glm::dvec3 north = glm::cross(up, east);
    footprints.center_lon_lat = glm::degrees(glm::dvec2(longitude, std::asin(up.z)));
    DoubleAabb total_bounds;
    for (Footprint& footprint : footprints.items) {
        for_each_point(footprint.polygons, [&](glm::dvec2& point) {
            const glm::dvec3 offset = geodetic_to_ecef(point) - center;
            point = {glm::dot(offset, east), glm::dot(offset, north)};
        });
        total_bounds.extend(compute_bounds(footprint.polygons, Coordinates::meters));
    }
    return total_bounds;
}

}  // namespace

void project_footprints(Footprints& footprints, Coordinates coordinates, const fs::path& display_path) {
    if (is_web_mercator(footprints.crs) && find_degree_range_error(footprints)) {
        unproject_web_mercator(footprints);
        coordinates = Coordinates::degrees;
    }
    if (coordinates == Coordinates::degrees) {
        if (const std::optional<std::string> message = find_degree_range_error(footprints))
            throw Error(display_path, *message);
    }
    DoubleAabb total_bounds = remove_wide_polygons(footprints, coordinates, display_path);
    if (total_bounds.get_max_extent() < 0) return;
    if (coordinates == Coordinates::degrees) {
        if (total_bounds.get_max_extent() > 2 * max_city_extent)
            throw_extent_error(footprints, coordinates, display_path, total_bounds.get_max_extent());
        total_bounds = project_to_tangent_plane(footprints, total_bounds.get_center());
    }
    if (total_bounds.get_max_extent() > max_city_extent)
        throw_extent_error(footprints, Coordinates::meters, display_path, total_bounds.get_max_extent());
    const glm::dvec2 center = total_bounds.get_center();
    for (Footprint& footprint : footprints.items) {
        for_each_point(footprint.polygons, [&](glm::dvec2& point) { point = (point - center) * glm::dvec2(1, -1); });
    }
}

}  // namespace relief::city

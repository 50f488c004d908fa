// Building footprints and heights, from GeoJSON or OpenStreetMap. The readers are safe on untrusted input.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <glm/vec2.hpp>

#include "base/names.hpp"
#include "relief/progress.hpp"

namespace relief::city {

inline constexpr float max_building_height = 2000;
inline constexpr double max_building_extent = 10'000;  ///< meters; every leaf that the bounding box overlaps is built
inline constexpr double max_city_extent = 200'000;
inline constexpr std::size_t max_footprints = 5'000'000;
inline constexpr std::size_t max_footprint_points = 20'000;  ///< triangulation takes quadratic time
inline constexpr int max_self_intersections = 200;  ///< per outline; each adds a vertex to the repaired polygon
inline constexpr std::uintmax_t max_footprint_file_bytes = std::uintmax_t{4} << 30;

/// Meters. Converts between height and level count where a feature has only one of them.
inline constexpr float story_height = 3.2F;

using Ring = std::vector<glm::dvec2>;
using Polygon = std::vector<Ring>;  ///< the exterior ring, then the holes

struct Footprint {
    std::vector<Polygon> polygons;
    float base = 0;
    float top = 0;
    int story_count = 0;   ///< 0 if unknown
    bool is_part = false;  ///< OpenStreetMap's building:part, which replaces the enclosing outline
    std::string name;      ///< identifies the feature in messages
};

/// A defect of an input feature. Those before `repaired` cause the feature to be skipped.
enum class FeatureWarning {
    not_polygon,
    no_area,
    invalid_height,
    too_wide,
    too_complex,
    incomplete,
    repaired,
    unparsable_height,
    default_height,
};

/// For each kind of warning, its count and the first feature that caused it.
struct FeatureWarnings {
    struct Entry {
        std::size_t get_count = 0;
        std::string first_feature;
    };
    std::map<FeatureWarning, Entry> entries;

    void add(FeatureWarning warning, std::string_view feature_name);
    [[nodiscard]] std::size_t get_count(FeatureWarning warning) const;
    /// Returns the number of skipped features.
    [[nodiscard]] std::size_t get_skipped_count() const;
    /// Returns one message for each kind of warning that occurred.
    [[nodiscard]] std::vector<std::string> format_messages() const;
};

struct Footprints {
    std::vector<Footprint> items;
    std::string attribution;
    FeatureWarnings warnings;
    std::string crs;                           ///< the "crs" member of pre-RFC 7946 GeoJSON
    bool has_height_property = false;          ///< true if any feature has FootprintOptions::height_property
    std::optional<glm::dvec2> center_lon_lat;  ///< in degrees; set by project_footprints() for geographic coordinates
};

enum class Coordinates {
    degrees,  ///< longitude and latitude, on WGS 84
    meters,   ///< east and north, in any projection
};

struct FootprintOptions {
    Coordinates coordinates = Coordinates::degrees;
    std::string height_property;  ///< takes precedence over the standard height properties
    float default_height = 3 * story_height;
};

/// Parses a free-form length into meters: "17.5", "12 m", "12,5", "40 ft", "40'6\"".
std::optional<double> parse_length(std::string_view text);

/// Returns the first 40 bytes of `text` for use in a message, with '?' for each that is not printable ASCII.
std::string make_excerpt(std::string_view text);

/// Collects the properties of one feature and converts it to a footprint.
class FeatureTags {
public:
    explicit FeatureTags(const FootprintOptions& options) : options_(options) {}

    [[nodiscard]] bool is_relevant_key(std::string_view key) const { return key == other_tags || find_field(key); }
    void set(std::string_view key, std::string_view value);
    /// Appends the footprint, or records a warning if it is invalid. `name` identifies the feature in warnings.
    void add_footprint(Footprints& footprints, std::vector<Polygon> polygons, const std::string& name) const;

private:
    /// The property in which ogr2ogr and QGIS store the OpenStreetMap tags that have no column.
    static constexpr std::string_view other_tags = "other_tags";

    enum Field { custom_height, height, min_height, levels, roof_levels, min_level, part, field_count };
    [[nodiscard]] std::optional<Field> find_field(std::string_view key) const;
    void parse_hstore(std::string_view pairs);

    const FootprintOptions& options_;
    std::array<std::string, field_count> values_;
};

/// Neither reader projects the coordinates. `display_path` is used only in error messages; the extension of `file`
/// selects the OpenStreetMap format.
Footprints parse_geojson(std::string_view text, const std::filesystem::path& display_path,
                         const FootprintOptions& options = {}, const Progress& progress = {});
Footprints read_osm(const std::filesystem::path& file, const FootprintOptions& options = {},
                    const Progress& progress = {});

/// Converts the coordinates to meters east (x) and south (y) of the center of the data. Throws if they are out of range
/// for `coordinates`. Skips polygons wider than max_building_extent, with a warning.
void project_footprints(Footprints& footprints, Coordinates coordinates, const std::filesystem::path& display_path);

/// Reads either format, selected by the file extension, and projects the result.
Footprints read_footprints(const std::filesystem::path& file, const FootprintOptions& options = {},
                           const Progress& progress = {});

}  // namespace relief::city

template <>
inline constexpr auto relief::enum_names<relief::city::Coordinates> =
    std::to_array<std::string_view>({"degrees", "metres"});

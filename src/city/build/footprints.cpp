#include "city/build/footprints.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "base/files.hpp"

namespace relief::city {

void FeatureWarnings::add(FeatureWarning warning, std::string_view feature_name) {
    Entry& entry = entries[warning];
    if (entry.get_count++ == 0) entry.first_feature = feature_name;
}

std::size_t FeatureWarnings::get_count(FeatureWarning warning) const {
    return entries.contains(warning) ? entries.at(warning).get_count : 0;
}

std::size_t FeatureWarnings::get_skipped_count() const {
    std::size_t sum = 0;
    for (const auto& [warning, entry] : entries) sum += warning < FeatureWarning::repaired ? entry.get_count : 0;
    return sum;
}

std::vector<std::string> FeatureWarnings::format_messages() const {
    constexpr auto descriptions = std::to_array<std::string_view>(
        {"skipped: not a polygon", "skipped: degenerate, with no area",
         "skipped: degenerate, with height at or below min_height, or above 2000 m",
         "skipped: wider than 10 km, probably because of an outlier point",
         "skipped: more than 20000 points, or more than 200 self-intersections",
         "skipped: open or self-intersecting outline, or missing nodes", "repaired: self-intersecting outline",
         "with an unparsable height or level count", "with no height or levels, assigned the default height"});
    std::vector<std::string> result;
    result.reserve(entries.size());
    for (const auto& [warning, entry] : entries) {
        const std::string_view description = descriptions.at(std::to_underlying(warning));
        result.push_back(std::format("{} {} (first: {})", entry.get_count, description, entry.first_feature));
    }
    return result;
}

Footprints read_footprints(const std::filesystem::path& file, const FootprintOptions& options,
                           const Progress& progress) {
    std::error_code error_code;
    if (const auto bytes = file_size(file, error_code); !error_code && bytes > max_footprint_file_bytes) {
        throw Error(file,
                    std::format("file size of {} bytes exceeds the maximum of 4 GiB; extract a smaller region", bytes));
    }
    if (error_code) throw Error(file, "cannot read: " + error_code.message());
    const std::string name = to_lower(file.filename().string());
    const bool is_osm = std::ranges::any_of(std::array{".pbf", ".osm", ".xml", ".osm.gz", ".osm.bz2"},
                                            [&](const char* extension) { return name.ends_with(extension); });
    Footprints footprints =
        is_osm ? read_osm(file, options, progress) : parse_geojson(read_file(file), file, options, progress);
    if (!options.height_property.empty() && !footprints.has_height_property && !footprints.items.empty()) {
        throw Error(file, std::format("no building has the property \"{}\"", options.height_property));
    }
    project_footprints(footprints, is_osm ? Coordinates::degrees : options.coordinates, file);
    return footprints;
}

}  // namespace relief::city

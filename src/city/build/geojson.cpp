// GeoJSON (RFC 7946) and GeoJSON sequences. Features are discarded once parsed, so the full DOM is never in memory.
#include <algorithm>
#include <format>

#include <nlohmann/json.hpp>

#include "city/build/footprints.hpp"

namespace relief::city {
namespace {

using Json = nlohmann::json;

constexpr int max_nesting_depth = 64;
constexpr std::size_t max_attribution_bytes = 4096;
constexpr auto attribution_keys = std::to_array<const char*>({"attribution", "copyright", "license", "licence"});
constexpr auto structure_keys =
    std::to_array<std::string_view>({"type", "geometry", "coordinates", "properties", "features", "geometries", "tags",
                                     "crs", "name", "code", "rings"});

const Json& get_member(const Json& object, const char* key) {
    static const Json null;
    const auto found = object.find(key);
    return found == object.end() ? null : *found;
}

std::string get_string(const Json& value) {
    return value.is_string() ? value.get<std::string>() : "";
}

std::string get_type(const Json& object) {
    return to_lower(get_string(get_member(object, "type")));
}

/// Keeps the last 40 bytes: the authority and code are at the end of a URN or URL.
std::string shorten_crs_name(std::string_view name) {
    return make_excerpt(name.substr(name.size() - std::min<std::size_t>(name.size(), 40)));
}

/// [13,4051, 52,5201] is valid JSON, but a position of four integers indicates decimal commas.
bool has_decimal_commas(const Json& point) {
    return point.is_array() && point.size() >= 4 && point[3] != 0 &&
           std::all_of(point.begin(), point.end(), [](const Json& number) { return number.is_number_integer(); });
}

/// Returns true if the top-level member `key` lists the buildings. Some tools save shapes that have no properties as
/// one GeometryCollection.
bool is_feature_list_key(std::string_view key) {
    return key == "features" || key == "geometries";
}

class GeoJsonReader {
public:
    GeoJsonReader(const FootprintOptions& options, const Progress& progress) : options_(options), progress_(progress) {}

    void read(std::string_view text) {
        const auto on_event = [this](int depth, Json::parse_event_t event, const Json& value) {
            if (depth > max_nesting_depth) {
                throw std::length_error(std::format("JSON nesting depth exceeds the maximum of {}", max_nesting_depth));
            }
            if (event == Json::parse_event_t::key) return should_keep_key(value.get_ref<const std::string&>(), depth);
            const bool is_feature =
                depth == 1 ? top_level_key_.empty() : depth == 2 && is_feature_list_key(top_level_key_);
            if (event != Json::parse_event_t::object_end || !is_feature) return true;
            read_feature(value);
            return false;
        };
        top_level_key_.clear();
        const Json root = Json::parse(text, on_event, true, /*ignore_comments=*/true);
        if (get_type(root) == "topology") throw std::invalid_argument("TopoJSON is unsupported; convert it to GeoJSON");
        if (root.is_object() && !root.contains("features") && !root.contains("geometries")) {
            if (get_type(root).empty()) throw std::invalid_argument(R"(not GeoJSON: no "type" or "features" member)");
            read_feature(root);
        }
        if (const Json& crs = get_member(get_member(root, "crs"), "properties"); crs.is_object()) {
            footprints.crs = crs.contains("code") ? make_excerpt(get_member(crs, "code").dump())
                                                  : shorten_crs_name(get_string(get_member(crs, "name")));
        }
        for (const char* key : attribution_keys) {
            const std::string attribution = get_string(get_member(root, key));
            std::string& attributions = footprints.attribution;
            if (attributions.size() > max_attribution_bytes || attributions.contains(attribution)) continue;
            attributions += (attributions.empty() ? "" : "; ") + attribution;
        }
    }

    Footprints footprints;

private:
    /// The parser scans a container whenever an object in it ends, so keeping unused members takes quadratic time.
    bool should_keep_key(const std::string& key, int depth) {
        if (depth == 1) top_level_key_ = key;
        if (depth == 1 && key == "osm3s")
            throw std::invalid_argument("Overpass JSON is unsupported; export it as GeoJSON or XML");
        return std::ranges::contains(structure_keys, key) || FeatureTags(options_).is_relevant_key(key) ||
               (depth == 1 && std::ranges::contains(attribution_keys, key));
    }

    void read_feature(const Json& feature) {
        progress_.throw_if_cancelled();
        feature_name_ = std::format("feature {}", ++feature_count_);
        std::vector<Polygon> polygons;
        read_geometry(feature.contains("geometry") ? get_member(feature, "geometry") : feature, polygons);
        if (polygons.empty()) return footprints.warnings.add(FeatureWarning::not_polygon, feature_name_);

        FeatureTags tags(options_);
        const Json& properties = get_member(feature, "properties");
        for (const Json* table : {&properties, &get_member(properties, "tags")}) {
            if (!table->is_object()) continue;
            for (const auto& [key, value] : table->items()) {
                if (value.is_null() || !tags.is_relevant_key(key)) continue;
                tags.set(key, value.is_string() ? get_string(value) : value.dump());
            }
        }
        tags.add_footprint(footprints, std::move(polygons), feature_name_);
    }

    void read_geometry(const Json& geometry, std::vector<Polygon>& polygons) const {
        const std::string type = get_type(geometry);
        if (type == "polygon") {
            polygons.push_back(read_polygon(get_member(geometry, "coordinates")));
        } else if (type == "multipolygon") {
            for (const Json& rings : get_member(geometry, "coordinates")) polygons.push_back(read_polygon(rings));
        } else if (type == "geometrycollection") {
            for (const Json& part : get_member(geometry, "geometries")) read_geometry(part, polygons);
        } else if (geometry.contains("rings")) {
            throw std::invalid_argument("Esri JSON is unsupported; export it as GeoJSON");
        }
    }

    [[nodiscard]] Polygon read_polygon(const Json& rings) const {
        Polygon polygon;
        for (const Json& points : rings) {
            Ring& ring = polygon.emplace_back();
            ring.reserve(points.size());
            for (const Json& point : points) ring.emplace_back(read_coordinate(point, 0), read_coordinate(point, 1));
        }
        return polygon;
    }

    [[nodiscard]] double read_coordinate(const Json& point, std::size_t axis) const {
        if (has_decimal_commas(point)) {
            throw std::invalid_argument(
                std::format("{}: position {} appears to use decimal commas; JSON requires decimal points",
                            feature_name_, make_excerpt(point.dump())));
        }
        if (point.is_array() && point.size() >= 2) {
            if (point[axis].is_number()) return point[axis].get<double>();
            if (const std::optional<double> quoted = parse_length(get_string(point[axis]))) return *quoted;
        }
        throw std::invalid_argument(
            std::format("{}: expected an [x, y] position, found {:.60}", feature_name_, point.dump(-1, ' ', true)));
    }

    const FootprintOptions& options_;
    const Progress& progress_;
    std::string top_level_key_;
    std::string feature_name_;
    std::size_t feature_count_ = 0;
};

/// Detects newline-delimited features, each optionally preceded by a record separator (RFC 8142).
bool is_sequence(std::string_view text) {
    const std::size_t end = text.find('\n');
    return text.starts_with('\x1e') || (end != std::string_view::npos && text.substr(end + 1).starts_with('{') &&
                                        Json::accept(text.substr(0, end)));
}

/// Returns nlohmann/json's message without its error code, and with a sanitized excerpt instead of the raw bytes.
std::string format_json_error(const Json::exception& error, std::string_view text) {
    std::string_view library_message = error.what();
    library_message.remove_prefix(library_message.find("] ") + 2);
    std::string message =
        std::format("invalid JSON: {:.200}", library_message.substr(0, library_message.find("; last read")));
    const auto* parse_error = dynamic_cast<const Json::parse_error*>(&error);
    if (parse_error == nullptr || parse_error->byte > text.size()) return message;
    if (parse_error->byte <= 1) return "not GeoJSON, and the extension is not an OpenStreetMap or model format";
    const std::string_view context = text.substr(parse_error->byte - std::min<std::size_t>(parse_error->byte, 24), 40);
    const bool is_not_finite = context.contains("NaN") || context.contains("Infinity");
    return std::format("{}, near `{}`{}", message, make_excerpt(context),
                       is_not_finite ? "; write null for NaN and Infinity" : "");
}

}  // namespace

Footprints parse_geojson(std::string_view text, const std::filesystem::path& display_path,
                         const FootprintOptions& options, const Progress& progress) {
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
        throw Error(display_path, "UTF-16 is unsupported; save it as UTF-8");
    progress.update("Reading", 0);
    GeoJsonReader reader(options, progress);
    const bool is_line_delimited = is_sequence(text);
    std::string_view record = text;
    int line = 0;
    try {
        if (!is_line_delimited) reader.read(record);
        while (is_line_delimited && !text.empty()) {
            ++line;
            record = text.substr(0, text.find('\n'));
            text.remove_prefix(std::min(record.size() + 1, text.size()));
            record.remove_prefix(std::min(record.find_first_not_of("\x1e \t\r"), record.size()));
            if (!record.empty()) reader.read(record);
        }
    } catch (const Json::exception& error) {
        throw is_line_delimited ? Error(display_path, line, format_json_error(error, record))
                                : Error(display_path, format_json_error(error, record));
    } catch (const std::logic_error& error) {
        throw Error(display_path, error.what());
    }
    return std::move(reader.footprints);
}

}  // namespace relief::city

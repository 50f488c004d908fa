#include <format>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "city/build/outline.hpp"
#include "test_cities.hpp"

namespace relief::test {
namespace {

using namespace city;

const std::string square_ring = make_rectangle(0, 0, 10, 10);

Footprints parse_test_geojson(const std::string& text, const FootprintOptions& options = {}) {
    return parse_geojson(text, "town.geojson", options);
}

Outline triangulate_rings(const std::string& rings) {
    return triangulate_footprints(parse_test_geojson(make_feature(rings, "")).items).at(0);
}

TEST(ParseLength, AcceptsFreeFormUnitsAndRejectsInvalidText) {
    const std::map<std::string, double> cases{
        {"17.5", 17.5},      {"12 m", 12},          {"12m", 12},         {" 12 Metres ", 12},
        {"12,5", 12.5},      {"12,5\u00a0m", 12.5}, {"12,500", 12.5},    {"40 ft", 12.192},
        {"40 FEET", 12.192}, {"40'", 12.192},       {"40'6\"", 12.3444}, {"40 ft 6 in", 12.3444},
        {"1,250 ft", 381},   {"40,5 ft", 12.3444},  {"1e1", 10},         {"~9", 9},
        {"+3", 3},           {"950 cm", 9.5},       {"7 m.", 7}};
    for (const auto& [text, meters] : cases) EXPECT_NEAR(parse_length(text).value_or(-1), meters, 1e-9) << text;
    for (const char* text :
         {"", "tall", "10-12", "12;15", "nan", "inf", "1e999", "12 storeys", "1,2,3", "3 m 4", "."}) {
        EXPECT_EQ(parse_length(text), std::nullopt) << text;
    }
}

TEST(GeoJson, ParsesStandardHeightProperties) {
    const std::map<std::string, std::pair<float, float>> cases{
        {R"("height": 12)", {0, 12}},
        {R"("HEIGHT": "12 m", "min_height": "3,5")", {3.5, 12}},
        {R"("render_height": 12, "render_min_height": null)", {0, 12}},
        {R"("building:levels": "4", "roof:levels": 1, "building:min_level": 1)", {3.2, 16}},
        {R"("height": "", "levels": 2)", {0, 6.4}},
        {R"("tags": {"height": "40 ft"})", {0, 12.192}},
        {R"("height": 5, "Hoehe": 30)", {0, 30}},
        {R"("height": -1, "levels": 2)", {0, 6.4}},
        {R"("height": 0, "levels": 2)", {0, 6.4}},
        {R"("height": -9999)", {0, 9.6}},
        {R"("other_tags": "\"name\"=>\"The \\\"A, B\\\"\",\"height\"=>\"12,5\",\"min_height\"=>\"2\"")", {2, 12.5}},
        {R"("name": "東京タワー", "HGT": [{}], "height": 12)", {0, 12}},
        {R"("min_height": 10)", {10, 19.6}}};
    for (const auto& [properties, heights] : cases) {
        const Footprint footprint =
            parse_test_geojson(make_feature(square_ring, properties), {.height_property = "hoehe"}).items.at(0);
        EXPECT_FLOAT_EQ(footprint.base, heights.first) << properties;
        EXPECT_FLOAT_EQ(footprint.top, heights.second) << properties;
    }
}

TEST(GeoJson, ParsesEquivalentSerializations) {
    const std::string single_feature = make_feature(square_ring, R"("height": 12)");
    std::string bom_crlf_text = "\xef\xbb\xbf";
    for (const char c : make_feature_collection({single_feature, single_feature}))
        bom_crlf_text += c == '\n' ? "\r\n" : std::string(1, c);
    const std::string members_swapped =
        R"({"features": [)" + single_feature + "," + single_feature + R"(], "type": "FeatureCollection"})";
    const std::string nonstandard_feature =
        make_feature(R"([[-5,-5,0],["5","-5",0],[5.0,5,0],[-5,5e0,0],[-5,-5,0]])", R"("height": 12.0)");
    const std::array texts{
        bom_crlf_text, members_swapped, "[" + single_feature + ", // note\n" + nonstandard_feature + "]",
        single_feature + "\r\n" + single_feature + "\r\n\r\n", "\x1e" + single_feature + "\n\x1e" + single_feature};
    for (const std::string& text : texts) {
        const Footprints footprints = parse_test_geojson(text);
        ASSERT_EQ(footprints.items.size(), 2) << text;
        EXPECT_EQ(footprints.items[1].polygons, parse_test_geojson(single_feature).items.at(0).polygons);
        EXPECT_EQ(footprints.items[1].top, 12);
    }
}

TEST(GeoJson, SplitsTopLevelGeometryCollectionIntoBuildings) {
    const std::string shape = R"({"type": "Polygon", "coordinates": [)" + square_ring + "]}";
    const std::string geometry_collection =
        R"({"type": "GeometryCollection", "geometries": [)" + shape + "," + shape + "]}";
    EXPECT_EQ(parse_test_geojson(geometry_collection).items.size(), 2);
    EXPECT_EQ(parse_test_geojson(R"({"type": "Feature", "geometry": )" + geometry_collection + "}").items.size(), 1);
}

TEST(GeoJson, ParsesBuildingPartTag) {
    for (const std::string value : {R"("No")", "false", "0", "null", "true", R"("roof")"}) {
        EXPECT_EQ(parse_test_geojson(make_feature(square_ring, R"("building:part": )" + value)).items.at(0).is_part,
                  value == "true" || value == R"("roof")")
            << value;
    }
}

TEST(GeoJson, RejectsUnmatchedHeightProperty) {
    const TempDirectory directory;
    const auto file = directory.write("town.geojson", make_feature(square_ring, R"("height": 5, "Höhe": 30)"));
    EXPECT_EQ(read_footprints(file, {Coordinates::meters, "Höhe"}).items.at(0).top, 30);
    EXPECT_THAT(get_error_message([&] { read_footprints(file, {Coordinates::meters, "Hohe"}); }),
                HasSubstr("\"Hohe\""));
}

TEST(GeoJson, CountsSkippedFeatures) {
    Footprints footprints = parse_test_geojson(make_feature_collection(
        {make_feature(square_ring, R"("height": "very")"), make_feature(square_ring, R"("height": 0)"),
         make_feature(square_ring, R"("height": 1e30)"), make_feature(square_ring, R"("height": 5, "min_height": 5)"),
         make_feature("[[0,0],[5,5],[9,9],[0,0]]", R"("height": 5)"), make_feature("", R"("height": 5)"),
         R"({"type": "Feature", "geometry": null})", R"({"geometry": {"type": "Point", "coordinates": [1, 2]}})"}));
    make_geometry_source(footprints);
    EXPECT_EQ(footprints.items.size(), 1);
    EXPECT_EQ(footprints.warnings.get_skipped_count(), 7);
    EXPECT_EQ(footprints.warnings.get_count(FeatureWarning::invalid_height), 3);
    EXPECT_EQ(footprints.warnings.get_count(FeatureWarning::no_area), 2);
    EXPECT_THAT(footprints.warnings.format_messages(), testing::Contains(HasSubstr("feature 1, \"very\"")));
}

TEST(GeoJson, ReportsFileAndCauseForInvalidInput) {
    const std::string valid_text = make_feature_collection({make_feature(square_ring, "")});
    const std::map<std::string, std::string> cases{
        {valid_text.substr(0, 100), "line 2"},
        {"", "invalid JSON"},
        {std::string("\xff\xfe{\0", 4), "UTF-16"},
        {R"({"type": "Topology"})", "TopoJSON"},
        {R"({"name": "x"})", "not GeoJSON"},
        {"SQLite format 3", "not GeoJSON"},
        {R"({"version": 0.6, "osm3s": {}, "elements": []})", "Overpass JSON"},
        {R"({"features": [{"geometry": {"rings": []}}]})", "Esri JSON"},
        {make_feature(square_ring, R"("height": NaN)"), "null for NaN"},
        {make_feature(square_ring, R"("height": 12,5)"), R"("height": 12,5)"},
        {make_feature("[[13,4051, 52,5201]]", ""), "decimal commas"},
        {std::string(100000, '['), "nesting depth exceeds"},
        {make_feature("[0, 0], [1, 0]", ""), "feature 1: expected an [x, y] position, found 0"}};
    for (const auto& [text, message] : cases) {
        EXPECT_THAT(get_error_message([&] { parse_test_geojson(text); }),
                    AllOf(HasSubstr("town.geojson"), HasSubstr(message)));
    }
}

/// At 60° on WGS 84, a degree is 55,800 m of longitude and 111,412 m of latitude.
TEST(Projection, ProducesMetersWithNorthAlongNegativeZ) {
    for (const auto& [west, east] : {std::pair(24.0, 24.01), {179.995, -179.995}}) {
        Footprints footprints = parse_test_geojson(
            make_feature(std::format("[[{0},59.995],[{1},59.995],[{1},60.005],[{0},60.005]]", west, east), ""));
        project_footprints(footprints, Coordinates::degrees, "town.geojson");
        const Ring& ring = footprints.items[0].polygons[0][0];
        EXPECT_NEAR((ring[1].x - ring[0].x + ring[2].x - ring[3].x) / 2, 558.00, 0.01);
        EXPECT_NEAR(ring[2].y - ring[1].y, -1114.12, 0.01);
        EXPECT_LT(glm::length(ring[0] + ring[2]), 0.2);
    }
}

TEST(Projection, RejectsOutOfRangeCoordinates) {
    const auto get_projection_error = [](const std::string& rings, Coordinates coordinates) {
        Footprints footprints = parse_test_geojson(make_feature(rings, ""));
        return get_error_message([&] { project_footprints(footprints, coordinates, "town.geojson"); });
    };
    EXPECT_THAT(get_projection_error(make_rectangle(530000, 180000, 10, 10), Coordinates::degrees),
                AllOf(HasSubstr("out of range for longitude and latitude"), HasSubstr("--coordinates metres")));
    EXPECT_THAT(get_projection_error(square_ring, Coordinates::degrees), HasSubstr("--coordinates metres"));
    EXPECT_THAT(get_projection_error(make_rectangle(35.7, 139.7, 1e-4, 1e-4), Coordinates::degrees),
                HasSubstr("latitude comes first"));
    EXPECT_THAT(get_projection_error(make_rectangle(0, 0, 1e300, 1), Coordinates::meters),
                HasSubstr("wider than 10 km"));
}

/// In Web Mercator, latitude 60° is at y = 8,399,738 m, where the scale factor relative to its sphere is 2.
TEST(Projection, UnprojectsWebMercatorAndReportsOtherCrs) {
    const auto parse_with_crs = [](const std::string& properties) {
        return parse_test_geojson(make_feature_collection({make_feature(make_rectangle(1e6, 8399738, 200, 200), "")})
                                      .insert(1, R"("crs": {"properties": {)" + properties + "}}, "));
    };
    for (const char* name : {R"("name": "urn:ogc:def:crs:EPSG::3857")", R"("code": 900913)"}) {
        for (const Coordinates coordinates : {Coordinates::degrees, Coordinates::meters}) {
            Footprints footprints = parse_with_crs(name);
            project_footprints(footprints, coordinates, "town.geojson");
            const Ring& ring = footprints.items.at(0).polygons[0][0];
            EXPECT_NEAR(ring[1].x - ring[0].x, 100 * 55800 / 55660.0, 0.01);
            EXPECT_NEAR(ring[1].y - ring[2].y, 100 * 111412 / 111319.5, 0.01);
            EXPECT_NEAR(footprints.center_lon_lat.value_or(glm::dvec2(0)).y, 60, 1e-5);
        }
    }
    Footprints in_feet = parse_with_crs(R"("name": "EPSG:2263")");
    EXPECT_THAT(get_error_message([&] { project_footprints(in_feet, Coordinates::degrees, "town.geojson"); }),
                HasSubstr("EPSG:2263"));
}

TEST(Projection, SkipsOutlierPointAndReportsOutlierBuilding) {
    const std::string house = make_rectangle(13.4, 52.5, 1e-4, 1e-4);
    const std::string wide_multipolygon = R"({"type": "MultiPolygon", "coordinates": [[)" + house + "], [" +
                                          make_rectangle(13.9, 52.5, 1e-4, 1e-4) + "]]}";
    Footprints footprints = parse_test_geojson(
        make_feature_collection({wide_multipolygon, make_feature("[[13.4,52.5],[13.4001,52.5],[0,0]]", "")}));
    project_footprints(footprints, Coordinates::degrees, "town.geojson");
    EXPECT_EQ(footprints.items.size(), 2);
    EXPECT_THAT(footprints.warnings.format_messages().at(0),
                AllOf(HasSubstr("1 skipped: wider"), HasSubstr("feature 2")));

    footprints = parse_test_geojson(make_feature_collection(
        {make_feature(house, ""), make_feature(make_rectangle(0, 0, 0, 0), ""), make_feature(house, "")}));
    EXPECT_THAT(get_error_message([&] { project_footprints(footprints, Coordinates::degrees, "town.geojson"); }),
                AllOf(HasSubstr("maximum of 200 km"), HasSubstr("feature 2")));
}

/// The star polygon {n/2} has n self-intersections.
TEST(Outlines, RepairsUpToMaxSelfIntersections) {
    for (const int points : {max_self_intersections - 1, max_self_intersections + 1}) {
        Footprint star{{{{}}}};
        for (int i = 0; i < points; ++i) {
            const double angle = glm::radians(720.0) * i / points;
            star.polygons[0][0].emplace_back(1000 * std::cos(angle), 1000 * std::sin(angle));
        }
        const Outline outline = triangulate_footprints({&star, 1}).at(0);
        EXPECT_EQ(outline.has_excess_intersections, points > max_self_intersections);
        EXPECT_EQ(outline.triangles.empty(), outline.has_excess_intersections);
    }
}

TEST(Outlines, PreservesHolesAndRepairsBowTies) {
    const Outline courtyard = triangulate_rings(make_rectangle(0, 0, 30, 20) + "," + make_rectangle(0, 0, 10, 10));
    EXPECT_FLOAT_EQ(courtyard.area, 500);
    EXPECT_FALSE(courtyard.contains({0, 0}));
    EXPECT_TRUE(courtyard.contains({10, 0}));
    EXPECT_FALSE(courtyard.was_repaired);
    const Outline bow_tie = triangulate_rings("[[0,0],[10,10],[10,0],[0,10],[0,0]]");
    EXPECT_FLOAT_EQ(bow_tie.area, 50);
    EXPECT_TRUE(bow_tie.was_repaired);
}

RC_GTEST_PROP(Outlines, TriangulationCoversRingInterior, ()) {
    Footprint footprint{{{{}}}};
    for (int i = *rc::gen::inRange(3, 12); i > 0; --i) {
        footprint.polygons[0][0].emplace_back(*rc::gen::resize(100, rc::gen::inRange(0, 12)),
                                              *rc::gen::resize(100, rc::gen::inRange(0, 12)));
    }
    const Outline outline = triangulate_footprints({&footprint, 1}).at(0);
    float enclosed_area = 0;
    for (const std::vector<glm::vec2>& ring : outline.rings) {
        for (std::size_t i = 0; i < ring.size(); ++i)
            enclosed_area += compute_signed_area({}, ring[i], ring[(i + 1) % ring.size()]);
    }
    RC_ASSERT(std::abs(enclosed_area - outline.area) < 1e-2);
    for (std::size_t i = 0; i < outline.triangles.size(); i += 3) {
        const glm::vec2* vertices = &outline.triangles[i];
        if (compute_signed_area(vertices[0], vertices[1], vertices[2]) > 1e-2)
            RC_ASSERT(outline.contains((vertices[0] + vertices[1] + vertices[2]) / 3.0F));
    }
}

/// The objects are unsorted, some have an editor's negative IDs, and the outer ring is split into two ways.
TEST(Osm, AssemblesWaysAndMultipolygons) {
    const TempDirectory directory;
    const std::string text = R"(<?xml version="1.0"?><osm version="0.6">
<relation id="1"><member type="way" ref="11" role="outer"/><member type="way" ref="12" role="outer"/>
  <member type="way" ref="-13" role="inner"/><tag k="type" v="multipolygon"/><tag k="building" v="yes"/>
  <tag k="building:levels" v="5"/></relation>
<way id="12"><nd ref="3"/><nd ref="4"/><nd ref="1"/></way>
<way id="11"><nd ref="1"/><nd ref="2"/><nd ref="3"/></way>
<way id="-13"><nd ref="-5"/><nd ref="-6"/><nd ref="-7"/><nd ref="-5"/><tag k="building:part" v="yes"/>
  <tag k="height" v="12,5 m"/></way>
<way id="14"><nd ref="1"/><nd ref="2"/><nd ref="99"/><nd ref="1"/><tag k="building" v="yes"/></way>
<way id="15"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="1"/><tag k="building" v="no"/></way>
<node id="4" lat="0.001" lon="0"/><node id="1" lat="0" lon="0"/><node id="2" lat="0" lon="0.001"/>
<node id="3" lat="0.001" lon="0.001"/><node id="-5" lat="0.0002" lon="0.0002"/>
<node id="-6" lat="0.0002" lon="0.0006"/><node id="-7" lat="0.0007" lon="0.0002"/></osm>)";
    const Footprints footprints = read_footprints(directory.write("Map.OSM", text));
    ASSERT_EQ(footprints.items.size(), 2);
    EXPECT_TRUE(footprints.items[0].is_part);
    EXPECT_EQ(footprints.items[0].top, 12.5F);
    EXPECT_EQ(footprints.items[1].top, 16);
    EXPECT_NEAR(triangulate_footprints(footprints.items)[1].area, 111.319 * 110.574 * 0.9, 1);
    EXPECT_THAT(footprints.warnings.format_messages(), testing::ElementsAre(HasSubstr("way 14")));
    EXPECT_THAT(footprints.attribution, HasSubstr("OpenStreetMap contributors"));
    for (const char* name : {"cut.osm", "cut.osm.pbf"}) {
        EXPECT_THAT(get_error_message([&] { read_footprints(directory.write(name, text.substr(0, 300))); }),
                    HasSubstr(name));
    }
}

TEST(RealData, ReadsLondonAndHelsinkiFootprints) {
    SKIP_WITHOUT_DATA("city/london_central.geojson", "city/Helsinki.osm.pbf");
    const Footprints london = read_footprints(get_data_path("city/london_central.geojson"));
    EXPECT_EQ(london.items.size() + london.warnings.get_skipped_count(), 43878);
    EXPECT_EQ(london.warnings.get_skipped_count(), 14);
    EXPECT_GT(read_footprints(get_data_path("city/Helsinki.osm.pbf")).items.size(), 400);
}

}  // namespace
}  // namespace relief::test

// Reads OpenStreetMap PBF and XML with libosmium. Its headers are slow to compile, so only this file includes them.
#include <algorithm>
#include <format>

#include <osmium/area/assembler.hpp>
#include <osmium/handler/node_locations_for_ways.hpp>
#include <osmium/index/map/sparse_mem_array.hpp>
#include <osmium/io/bzip2_compression.hpp>
#include <osmium/io/gzip_compression.hpp>
#include <osmium/io/pbf_input.hpp>
#include <osmium/io/xml_input.hpp>

#include "city/build/footprints.hpp"

namespace relief::city {
namespace {

using LocationIndex = osmium::index::map::SparseMemArray<osmium::unsigned_object_id_type, osmium::Location>;

bool is_building(const osmium::OSMObject& object) {
    const osmium::TagList& tags = object.tags();
    const auto is_set = [&](const char* key) { return std::string_view(tags.get_value_by_key(key, "no")) != "no"; };
    return (is_set("building") || is_set("building:part")) && !tags.has_tag("location", "underground");
}

bool is_building_relation(const osmium::Relation& relation) {
    return is_building(relation) && relation.tags().has_tag("type", "multipolygon");
}

std::string get_feature_name(const osmium::OSMObject& object) {
    return std::format("{} {}", osmium::item_type_to_name(object.type()), object.id());
}

Ring to_ring(const osmium::NodeRefList& nodes) {
    Ring ring;
    for (const osmium::NodeRef& node : nodes) ring.emplace_back(node.lon(), node.lat());
    return ring;
}

/// Editors and Overpass write nodes, ways and relations in any order, so the file is read once per object type.
class OsmReader {
public:
    OsmReader(const std::filesystem::path& path, const FootprintOptions& options, const Progress& progress)
        // The path is made absolute, because libosmium would download a name that starts with a URL scheme.
        : file_(absolute(path).string(), get_osm_format(path)), options_(options), progress_(progress) {}

    Footprints read() {
        osmium::memory::Buffer relations(1024);
        for_each_object<osmium::Relation>(osmium::osm_entity_bits::relation, 0, [&](const osmium::Relation& relation) {
            if (!is_building_relation(relation)) return;
            relations.push_back(relation);
            for (const osmium::RelationMember& member : relation.members()) {
                if (member.type() == osmium::item_type::way) member_ways_[member.ref()];
            }
        });
        LocationIndex positive_id_index;
        LocationIndex negative_id_index;  // editors give new nodes negative IDs
        osmium::handler::NodeLocationsForWays<LocationIndex, LocationIndex> locations(positive_id_index,
                                                                                      negative_id_index);
        locations.ignore_errors();
        for_each_object<osmium::Node>(osmium::osm_entity_bits::node, 0.3F,
                                      [&](const auto& node) { locations.node(node); });
        positive_id_index.sort();
        negative_id_index.sort();
        for_each_object<osmium::Way>(osmium::osm_entity_bits::way, 0.6F,
                                     [&](osmium::Way& way) { read_way(way, locations); });
        for (const osmium::Relation& relation : relations.select<osmium::Relation>()) read_relation(relation);
        footprints_.attribution = "© OpenStreetMap contributors, ODbL 1.0";
        return std::move(footprints_);
    }

private:
    static std::string get_osm_format(const std::filesystem::path& path) {
        const std::string extension = to_lower(path.extension().string());
        return extension == ".pbf" ? "pbf" : extension == ".gz" || extension == ".bz2" ? "osm" + extension : "osm";
    }

    template <typename Object>
    void for_each_object(osmium::osm_entity_bits::type entity_type, float progress_fraction, const auto& visit) {
        osmium::io::Reader reader(file_, entity_type, osmium::io::read_meta::no);
        while (osmium::memory::Buffer buffer = reader.read()) {
            progress_.update("Reading", progress_fraction);
            for (Object& object : buffer.select<Object>()) {
                if (object.visible()) visit(object);
            }
        }
        reader.close();
    }

    void read_way(osmium::Way& way, auto& locations) {
        const auto member_entry = member_ways_.find(way.id());
        if (member_entry == member_ways_.end() && !is_building(way)) return;
        // Overpass's `out geom` embeds node locations in each way.
        const auto has_all_locations = [&] {
            return std::ranges::all_of(way.nodes(),
                                       [](const osmium::NodeRef& node) { return node.location().valid(); });
        };
        if (!has_all_locations()) locations.way(way);
        const bool is_complete = !way.nodes().empty() && has_all_locations();
        if (is_complete && member_entry != member_ways_.end()) {
            member_entry->second = ways_.committed();
            ways_.push_back(way);
        }
        if (!is_building(way)) return;
        if (!is_complete || !way.ends_have_same_location()) {
            return footprints_.warnings.add(FeatureWarning::incomplete, get_feature_name(way));
        }
        add_feature(way, {{to_ring(way.nodes())}});
    }

    void read_relation(const osmium::Relation& relation) {
        std::vector<const osmium::Way*> ways;
        for (const osmium::RelationMember& member : relation.members()) {
            if (member.type() != osmium::item_type::way) continue;
            const std::optional<std::size_t> offset = member_ways_.at(member.ref());
            if (!offset) return footprints_.warnings.add(FeatureWarning::incomplete, get_feature_name(relation));
            ways.push_back(&ways_.get<osmium::Way>(*offset));
        }
        osmium::memory::Buffer areas(1024);
        const osmium::area::AssemblerConfig config;
        if (!ways.empty()) osmium::area::Assembler{config}(relation, ways, areas);
        std::vector<Polygon> polygons;
        for (const osmium::Area& area : areas.select<osmium::Area>()) {
            for (const osmium::OuterRing& outer : area.outer_rings()) {
                polygons.push_back({to_ring(outer)});
                for (const osmium::InnerRing& inner : area.inner_rings(outer))
                    polygons.back().push_back(to_ring(inner));
            }
        }
        if (polygons.empty()) return footprints_.warnings.add(FeatureWarning::incomplete, get_feature_name(relation));
        add_feature(relation, std::move(polygons));
    }

    void add_feature(const osmium::OSMObject& object, std::vector<Polygon> polygons) {
        FeatureTags tags(options_);
        for (const osmium::Tag& tag : object.tags()) tags.set(tag.key(), tag.value());
        tags.add_footprint(footprints_, std::move(polygons), get_feature_name(object));
    }

    osmium::io::File file_;
    const FootprintOptions& options_;
    const Progress& progress_;
    std::map<osmium::object_id_type, std::optional<std::size_t>> member_ways_;  ///< offset of each in ways_
    osmium::memory::Buffer ways_{1024};
    Footprints footprints_;
};

}  // namespace

Footprints read_osm(const std::filesystem::path& file, const FootprintOptions& options, const Progress& progress) {
    try {
        return OsmReader(file, options, progress).read();
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        throw Error(file, std::format("cannot parse OpenStreetMap data: {}", error.what()));
    }
}

}  // namespace relief::city

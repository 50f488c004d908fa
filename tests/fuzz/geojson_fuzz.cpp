// Fuzzes GeoJSON parsing, projection and triangulation.
#include "city/build/outline.hpp"
#include "fuzzing.hpp"

namespace relief::fuzz {

void fuzz_one_input(std::string_view bytes) {
    const city::Footprints parsed = city::parse_geojson(bytes, "input");
    for (const city::Footprint& footprint : parsed.items) require(footprint.base < footprint.top);
    // Meters come first because they reject fewer inputs, and an Error ends the run.
    for (const city::Coordinates coordinates : {city::Coordinates::meters, city::Coordinates::degrees}) {
        city::Footprints footprints = parsed;
        project_footprints(footprints, coordinates, "input");
        for (const city::Outline& outline : triangulate_footprints(footprints.items)) {
            require(outline.triangles.size() % 3 == 0 && outline.rings.empty() == outline.triangles.empty());
            for (const std::vector<glm::vec2>& ring : outline.rings) require(ring.size() >= 3);
        }
    }
}

}  // namespace relief::fuzz

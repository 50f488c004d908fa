// `relief city`: converts footprints or a model to a directory that contains a scene. See docs/cities.md.
#pragma once

#include <set>

#include "city/build/buildings.hpp"

namespace relief::city {

struct BuildOptions {
    FootprintOptions footprints;
    FacadeOptions materials;
    std::string attribution;  ///< appended to the source file's attribution
    bool force = false;       ///< see OutputOptions
};

struct BuildReport {
    std::filesystem::path scene_file;
    std::size_t building_count = 0;  ///< footprints, or mesh instances for a model
    std::size_t node_count = 0;
    std::string attribution;
    FeatureWarnings warnings;
    std::set<std::string> missing_materials;   ///< for each undefined model material, the reason; it renders white
    std::optional<glm::dvec2> center_lon_lat;  ///< in degrees; empty unless the source is georeferenced
    std::vector<std::string> output_warnings;
};

/// Writes city.scene.toml and the files that it references to `output_directory`. On failure it writes nothing.
BuildReport build_city(const std::filesystem::path& source, const std::filesystem::path& output_directory,
                       const BuildOptions& options = {}, const Progress& progress = {});

}  // namespace relief::city

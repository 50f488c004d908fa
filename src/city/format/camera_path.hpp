// Procedural camera paths through any city, for previews and benchmarks.
#pragma once

#include "city/format/city_file.hpp"
#include "city/format/view_options.hpp"
#include "scene/scene.hpp"

namespace relief::city {

/// Loop duration of every path.
inline constexpr float path_duration_seconds = 60;

/// Returns a camera that frames `bounds` from the south.
Camera make_overview_camera(const Aabb& bounds);

class CameraPaths {
public:
    explicit CameraPaths(const CityFile& city);
    [[nodiscard]] Camera get_camera(CameraPathType path, float seconds) const;

private:
    void find_street(const CityFile& city, int leaf);

    Aabb bounds_;
    float leaf_size_;
    glm::vec3 street_start_{0};
    glm::vec3 street_end_{0};
};

}  // namespace relief::city

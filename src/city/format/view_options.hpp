// City rendering options. docs/cities.md lists the corresponding flags.
#pragma once

#include "base/names.hpp"

namespace relief::city {

/// The representation of distant buildings.
enum class FarLodMode {
    automatic,  ///< per node, whichever renders faster
    blocks,
    meshes,
};

enum class CameraPathType {
    street,   ///< at eye height, along the longest street of the densest leaf
    oblique,  ///< a low orbit of the center, with the horizon in view
    aerial,   ///< a steep view of the whole city
    descent,  ///< from the aerial view to the street, through every level of detail
};

struct ViewOptions {
    FarLodMode far = FarLodMode::automatic;
    float error = 1;  ///< maximum screen-space error in pixels; 0 draws the full-resolution meshes
    int budget_mib = 512;
    bool show_levels = false;
    std::optional<CameraPathType> path;  ///< if set, animates the camera by the frame's time
    /// If true, a frame never blocks on I/O: a parent is drawn until its children are resident.
    bool is_streaming = false;
    bool operator==(const ViewOptions&) const = default;
};

}  // namespace relief::city

template <>
inline constexpr auto relief::enum_names<relief::city::FarLodMode> =
    std::to_array<std::string_view>({"auto", "blocks", "meshes"});
template <>
inline constexpr auto relief::enum_names<relief::city::CameraPathType> =
    std::to_array<std::string_view>({"street", "oblique", "aerial", "descent"});

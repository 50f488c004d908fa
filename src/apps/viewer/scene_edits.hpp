// Converts changes to the camera and lighting into edits of a scene file.
#pragma once

#include "material/edit_toml.hpp"
#include "scene/scene.hpp"

namespace relief::viewer {

/// Ignores the far plane unless a file defines the camera, because it is then derived from the other fields.
bool is_same_view(const Camera& a, const Camera& b);

/// Rounds numbers to six significant digits, so that dragging a value does not write noise to the user's file.
Param::Value round_param_value(Param::Value value);

/// Returns the edits that change a file from `saved` to `live`. Both must have the same lights.
std::vector<TomlEdit> make_lighting_edits(const Lighting& saved, const Lighting& live);
std::vector<TomlEdit> make_camera_edits(const Camera& saved, const Camera& live);

/// Three-way merge with base `saved`: a field that the file changed comes from `next`, any other from `live`.
Lighting merge_lighting(const Lighting& saved, const Lighting& live, Lighting next);

}  // namespace relief::viewer

relief_library(build PUBLIC relief_base relief_assets PRIVATE relief_image relief_geometry nlohmann_json::nlohmann_json)
# TODO(layers): take the shader compiler as a callback, as the material check is.
target_link_libraries(relief_build PRIVATE relief_shader)

relief_library(assets
    PUBLIC relief_base relief_image relief_geometry relief_heightfield relief_material relief_scene
    PRIVATE nlohmann_json::nlohmann_json)

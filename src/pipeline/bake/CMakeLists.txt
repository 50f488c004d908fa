relief_library(bake
    PUBLIC relief_base relief_material
    PRIVATE relief_image relief_heightfield nlohmann_json::nlohmann_json)
target_compile_definitions(relief_bake PRIVATE RELIEF_VERSION="${PROJECT_VERSION}")

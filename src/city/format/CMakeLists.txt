pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
relief_library(city_format
    PUBLIC relief_base relief_geometry relief_scene
    PRIVATE nlohmann_json::nlohmann_json PkgConfig::zstd)

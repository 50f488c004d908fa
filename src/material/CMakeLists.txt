# minizip has random access to entries, and loads none of libarchive's dozen shared libraries.
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET minizip)
relief_library(material PUBLIC relief_bake relief_image PRIVATE PkgConfig::minizip nlohmann_json::nlohmann_json)
target_compile_definitions(relief_material PRIVATE RELIEF_VERSION="${PROJECT_VERSION}")

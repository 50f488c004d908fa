find_package(GEOS REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(osm_dependencies REQUIRED IMPORTED_TARGET expat zlib libzstd)
find_package(BZip2 REQUIRED)
relief_library(city_build
    PUBLIC relief_base relief_image relief_geometry relief_city_format
    PRIVATE relief_heightfield relief_material relief_scene GEOS::geos_c meshoptimizer::meshoptimizer
        PkgConfig::osm_dependencies BZip2::BZip2 Threads::Threads nlohmann_json::nlohmann_json)
# libosmium's templates are slow to compile at -O2, and its run time is spent in zlib and expat. GCC reports a false
# overread of the strings that it stores after an object's fixed-size header.
relief_set_source_options(osm.cpp -O1 $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)

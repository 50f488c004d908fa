find_package(TBB REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
relief_library(base PRIVATE TBB::tbb PkgConfig::xxhash)

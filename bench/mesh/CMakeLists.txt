pkg_check_modules(assimp REQUIRED IMPORTED_TARGET assimp)
target_sources(relief_bench PRIVATE f3d_bench.cpp import_bench.cpp)
target_link_libraries(relief_bench PRIVATE PkgConfig::assimp)

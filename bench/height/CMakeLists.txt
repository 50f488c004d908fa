pkg_check_modules(kissfft REQUIRED IMPORTED_TARGET kissfft-float)
target_sources(relief_bench PRIVATE fft_solve.cpp height_bench.cpp)
target_link_libraries(relief_bench PRIVATE PkgConfig::kissfft)

find_package(hwy REQUIRED)
target_sources(relief_bench PRIVATE cone_bench.cpp cone_gpu_bench.cpp ring_search.cpp)
target_link_libraries(relief_bench PRIVATE hwy::hwy)

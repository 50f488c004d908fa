target_sources(relief_bench PRIVATE city_bench.cpp)

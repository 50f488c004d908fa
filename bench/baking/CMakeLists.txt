find_package(PNG REQUIRED)
target_sources(relief_bench PRIVATE bake_bench.cpp images_bench.cpp)
target_link_libraries(relief_bench PRIVATE PNG::PNG)

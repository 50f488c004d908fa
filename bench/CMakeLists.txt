file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(relief_bench EXCLUDE_FROM_ALL ${sources})
target_include_directories(relief_bench PRIVATE .)
target_link_libraries(relief_bench PRIVATE relief_fixtures)
relief_use_pch(relief_bench library)
add_dependencies(relief_bench relief)
relief_embed(relief_bench bench_shaders ${CMAKE_CURRENT_SOURCE_DIR}/shaders)

# Benchmarks with additional dependencies each have a subdirectory.
file(GLOB subdirectories CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(subdirectory IN LISTS subdirectories)
    cmake_path(GET subdirectory PARENT_PATH subdirectory)
    add_subdirectory(${subdirectory})
endforeach()

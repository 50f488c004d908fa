cmake_minimum_required(VERSION 4.4)
project(Relief VERSION 0.1.0 DESCRIPTION "True depth for flat materials" LANGUAGES C CXX)

option(RELIEF_TESTS "Build the tests and benchmarks (targets relief_tests and relief_bench)" OFF)
option(RELIEF_BAKER_ONLY "Build only Relief::bake, which needs no Vulkan" OFF)
option(RELIEF_PYTHON "Build the Python module (target relief_python); the tests always do" OFF)
option(RELIEF_FUZZ "Build for libFuzzer, with Clang; scripts/fuzz sets this" OFF)
option(RELIEF_WERROR "Treat warnings as errors" OFF)
option(RELIEF_FAST_BUILD "Use precompiled headers and unity builds" ON)
option(RELIEF_UNITY_BUILD "Use unity builds; without them a clean build is slower and a one-file rebuild faster" ON)
option(RELIEF_PORTABLE_RUNTIME "Link so that the binaries run on the C++ runtime of GCC 12 or later" ON)
set(RELIEF_MAX_LAYER 5 CACHE STRING "The highest layer to build; 3 needs no Vulkan, shader compiler or GIS library")
set(RELIEF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/BuildSpeed.cmake)
include(cmake/Runtime.cmake)
include(cmake/Library.cmake)
include(cmake/Embed.cmake)

find_package(PkgConfig REQUIRED)
find_package(nlohmann_json REQUIRED)

include(cmake/Layers.cmake)

get_property(libraries GLOBAL PROPERTY RELIEF_LIBRARIES)
add_library(relief_all INTERFACE)
target_link_libraries(relief_all INTERFACE ${libraries})

include(cmake/Install.cmake)

if(RELIEF_PYTHON OR RELIEF_TESTS)
    add_subdirectory(src/bindings/python python)
endif()

# With RELIEF_TESTS these two are configured but not built, so that the linter checks their sources.
if(RELIEF_FUZZ OR RELIEF_TESTS)
    add_subdirectory(tests/fuzz)
endif()
if(RELIEF_SANITIZE STREQUAL "thread" OR RELIEF_TESTS)
    add_subdirectory(tests/races)
endif()

if(RELIEF_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_dependencies(test_libraries relief_installed relief_python)
    add_subdirectory(bench)
endif()

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Data and inputs that the tests and the benchmarks share.
file(GLOB fixtures CONFIGURE_DEPENDS fixtures/*.cpp)
add_library(relief_fixtures STATIC EXCLUDE_FROM_ALL ${fixtures})
target_include_directories(relief_fixtures PUBLIC .)
target_link_libraries(relief_fixtures PUBLIC relief_all nlohmann_json::nlohmann_json)
relief_use_pch(relief_fixtures library)
set_property(SOURCE fixtures/paths.cpp PROPERTY COMPILE_DEFINITIONS
    RELIEF_SOURCE_DIR="${PROJECT_SOURCE_DIR}" RELIEF_PROGRAM="$<TARGET_FILE:relief>")

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(relief_test_support OBJECT EXCLUDE_FROM_ALL ${support})
target_link_libraries(relief_test_support PUBLIC relief_fixtures GTest::gmock rapidcheck)
relief_use_pch(relief_test_support library)
set_property(SOURCE support/main.cpp PROPERTY COMPILE_DEFINITIONS
    RELIEF_LEAK_SUPPRESSIONS="${CMAKE_CURRENT_SOURCE_DIR}/support/leaks.supp")

# Test bodies compile three times faster at -O0; expensive reference computations belong in fixtures/.
relief_add_pch(tests OPTIONS -O0 HEADERS <chrono> <fstream> <random> <thread> <glm/glm.hpp> <gmock/gmock.h>
    <gtest/gtest.h> LIBRARIES glm::glm GTest::gmock)

# One program for each directory of *_test.cpp files: tests/image builds test_image.
add_custom_target(relief_tests DEPENDS relief)
file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp)
list(TRANSFORM areas REPLACE "/.*" "")
list(REMOVE_DUPLICATES areas)
foreach(area IN LISTS areas)
    file(GLOB sources CONFIGURE_DEPENDS ${area}/*.cpp)
    add_executable(test_${area} EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(test_${area} PRIVATE relief_test_support)
    relief_use_pch(test_${area} tests)
    if(NOT RELIEF_SANITIZE)
        target_link_options(test_${area} PRIVATE -fsanitize=leak)
    endif()
    add_test(NAME ${area} COMMAND test_${area} --gtest_brief=1)
    add_dependencies(relief_tests test_${area})
endforeach()

add_subdirectory(packaging)

find_package(X11 REQUIRED)
target_link_libraries(test_viewer PRIVATE X11::X11)

# A Vulkan layer that exhausts GPU memory or loses the device. It stays loaded, as it counts calls across instances.
add_library(fault_layer MODULE EXCLUDE_FROM_ALL faults/layer/fault_layer.cpp)
target_link_options(fault_layer PRIVATE LINKER:-z,nodelete)
file(GENERATE OUTPUT layers/fault_layer.json INPUT faults/layer/fault_layer.json)
target_compile_definitions(test_faults PRIVATE RELIEF_LAYERS="${CMAKE_CURRENT_BINARY_DIR}/layers")
add_dependencies(test_faults fault_layer)

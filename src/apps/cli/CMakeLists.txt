find_package(CLI11 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(relief ${sources})
relief_add_include_root(relief PRIVATE apps/cli)
target_compile_definitions(relief PRIVATE RELIEF_VERSION="${PROJECT_VERSION}")
# The front end has no hot path, and CLI11 and nlohmann/json take twice as long to compile at -O2.
relief_add_pch(cli OPTIONS -O1 HEADERS <CLI/App.hpp> <glm/glm.hpp> <nlohmann/json.hpp>
    LIBRARIES CLI11::CLI11 glm::glm nlohmann_json::nlohmann_json)
relief_use_pch(relief cli)
relief_enable_unity_build(relief)
target_link_libraries(relief PRIVATE relief_all CLI11::CLI11 nlohmann_json::nlohmann_json)

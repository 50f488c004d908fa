find_package(Threads REQUIRED)
find_package(SPIRV-Tools REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(SPIRV-Tools-link REQUIRED)
find_package(glslang CONFIG REQUIRED)
pkg_check_modules(spirv_cross REQUIRED IMPORTED_TARGET spirv-cross-c-shared)
relief_library(shader
    PUBLIC relief_base
    PRIVATE relief_shader_sources glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits
        PkgConfig::spirv_cross nlohmann_json::nlohmann_json)
if(RELIEF_SANITIZE)
    # glslang is built without the type information that this check needs.
    relief_set_source_options(shader_front_end.cpp -fno-sanitize=vptr)
endif()

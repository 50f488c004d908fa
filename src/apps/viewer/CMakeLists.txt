find_package(glfw3 3.3 REQUIRED)
find_package(Fontconfig REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
relief_library(viewer
    PUBLIC relief_base relief_geometry relief_heightfield relief_scene relief_assets relief_vulkan relief_render
        relief_city_format relief_inspect
    PRIVATE relief_image relief_material relief_city_runtime relief_demo glfw Fontconfig::Fontconfig PkgConfig::imgui)
target_compile_definitions(relief_viewer PRIVATE GLFW_INCLUDE_VULKAN)

foreach(weight Regular SemiBold)
    find_file(RELIEF_FONT_${weight} Inter-${weight}.otf PATHS /usr/share/fonts PATH_SUFFIXES opentype/inter REQUIRED)
    file(COPY ${RELIEF_FONT_${weight}} DESTINATION fonts)
endforeach()
relief_embed(relief_viewer viewer_fonts ${CMAKE_CURRENT_BINARY_DIR}/fonts)

# The contents of `cmake --install` and the .deb. The libraries are shared, so that their users need no -dev package.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_target(relief_installed)
set(exported_symbols ${CMAKE_CURRENT_LIST_DIR}/exported.map)

# relief_shared_library(NAME OBJECTS lib... [PUBLIC lib...]): Relief::NAME, from the objects of static libraries.
function(relief_shared_library name)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "OBJECTS;PUBLIC")
    set(target relief_shared_${name})
    list(TRANSFORM ARG_OBJECTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
    add_library(${target} SHARED ${objects})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} OUTPUT_NAME relief_${name} LINKER_LANGUAGE CXX
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH $ORIGIN
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    target_link_libraries(${target} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_OBJECTS})
    target_link_options(${target} PRIVATE LINKER:--version-script=${exported_symbols} LINKER:-Bsymbolic-functions)
    if(NOT RELIEF_SANITIZE)
        target_link_options(${target} PRIVATE LINKER:--no-undefined)
    endif()
    target_compile_features(${target} INTERFACE cxx_std_23)
    install(TARGETS ${target} EXPORT Relief INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    add_dependencies(relief_installed ${target})
endfunction()

relief_shared_library(bake OBJECTS ${baker_libraries})
if(TARGET relief_render_api)
    # The shared baker precedes the static libraries on the link line, so their objects are not linked twice.
    relief_shared_library(render OBJECTS relief_render_api PUBLIC relief_shared_bake)
    target_link_options(relief_shared_render PRIVATE LINKER:--no-as-needed)
endif()
if(TARGET relief)
    install(TARGETS relief)
    add_dependencies(relief_installed relief)
endif()

install(DIRECTORY include/relief TYPE INCLUDE)
set(doc_directory ${CMAKE_INSTALL_DATADIR}/doc/relief)
install(FILES README.md CHANGELOG.md DESTINATION ${doc_directory})
install(FILES LICENSE DESTINATION ${doc_directory} RENAME copyright)
install(DIRECTORY docs examples DESTINATION ${doc_directory} OPTIONAL)
# Licenses of statically linked or embedded code, which no run-time package installs.
foreach(package fonts-inter glslang-dev libcli11-dev libglm-dev libimgui-dev libkainjow-mustache-dev libosmium2-dev
        libprotozero-dev librenderdoc-dev libstb-dev nlohmann-json3-dev spirv-tools)
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${doc_directory}/licenses RENAME ${package}
        COMPONENT licenses OPTIONAL)
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/src/pipeline/export/three_js_files.cpp.license DESTINATION ${doc_directory}/licenses
    RENAME three.js COMPONENT licenses OPTIONAL)
set(config_directory ${CMAKE_INSTALL_LIBDIR}/cmake/Relief)
install(EXPORT Relief NAMESPACE Relief:: FILE ReliefConfig.cmake DESTINATION ${config_directory})
write_basic_package_version_file(ReliefConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ReliefConfigVersion.cmake DESTINATION ${config_directory})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Relief contributors")
set(CPACK_PACKAGE_DESCRIPTION "Bakes normal and height maps into cone maps, renders them, and exports them to engines.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")
include(CPack)

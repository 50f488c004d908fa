# The program, the installed shared libraries and the Python module all link the same objects, hence -fPIC.
find_package(glm REQUIRED)
relief_add_pch(library OPTIONS -fPIC -fno-semantic-interposition HEADERS <glm/glm.hpp> LIBRARIES glm::glm)

# relief_add_include_root(TARGET SCOPE DIRECTORY): lets TARGET include "DIRECTORY/...", and nothing else of src. The
# include root holds only a symbolic link to src/DIRECTORY, so that a header's path still ends in its source path.
function(relief_add_include_root target scope directory)
    string(REPLACE "/" "_" name ${directory})
    set(root ${PROJECT_BINARY_DIR}/include/${name}/src)
    cmake_path(GET directory PARENT_PATH parent)
    file(MAKE_DIRECTORY ${root}/${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${directory} ${root}/${directory} SYMBOLIC)
    target_include_directories(${target} ${scope} ${root})
endfunction()

# relief_library(NAME [NO_UNITY] [PUBLIC lib...] [PRIVATE lib...]): the static library relief_NAME, from the sources
# under the current directory. NO_UNITY compiles each source separately: Highway's dispatch requires that, and it keeps
# the inlining of inner loops independent of neighboring files.
function(relief_library name)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "NO_UNITY" "" "PUBLIC;PRIVATE")
    foreach(library IN LISTS ARG_PUBLIC ARG_PRIVATE)
        if(library MATCHES "^relief_" AND NOT TARGET ${library})
            message(FATAL_ERROR "relief_${name} links ${library}, which does not precede it in cmake/Layers.cmake")
        endif()
    endforeach()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    # A subdirectory with its own CMakeLists.txt is a separate library.
    file(GLOB nested_lists */CMakeLists.txt)
    foreach(nested_list IN LISTS nested_lists)
        cmake_path(GET nested_list PARENT_PATH nested_directory)
        file(GLOB_RECURSE nested_sources ${nested_directory}/*.cpp)
        list(REMOVE_ITEM sources ${nested_sources})
    endforeach()
    add_library(relief_${name} STATIC ${sources})
    target_include_directories(relief_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/shaders)
    file(RELATIVE_PATH directory ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
    relief_add_include_root(relief_${name} PUBLIC ${directory})
    target_link_libraries(relief_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE} relief_runtime)
    relief_use_pch(relief_${name} library)
    if(NOT ARG_NO_UNITY)
        relief_enable_unity_build(relief_${name})
    endif()
    set_property(GLOBAL APPEND PROPERTY RELIEF_LIBRARIES relief_${name})
endfunction()

# Compile time: ccache, precompiled headers and unity builds. The last two can hide a missing #include, so the linter
# configures with RELIEF_FAST_BUILD off.

# The settings are part of the launcher so that they also apply when ninja is run directly. With paths relative to
# the source directory, all clones and worktrees share cache entries.
find_program(RELIEF_CCACHE ccache DOC "The compiler cache, or OFF to build without one")
if(RELIEF_CCACHE AND (NOT CMAKE_CXX_COMPILER_LAUNCHER OR CMAKE_CXX_COMPILER_LAUNCHER STREQUAL "ccache"))
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_INODECACHE=1
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_ctime,include_file_mtime)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        # ccache cannot identify a compiler named c++, and then requires a precompiled header's inputs to have the
        # same modification times, which differ in every clone.
        list(APPEND CMAKE_CXX_COMPILER_LAUNCHER CCACHE_COMPILERTYPE=gcc)
    endif()
    list(APPEND CMAKE_CXX_COMPILER_LAUNCHER ${RELIEF_CCACHE})
endif()

set(RELIEF_USE_PCH OFF)
if(RELIEF_FAST_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(RELIEF_USE_PCH ON)
    # ccache needs -fpch-preprocess. Some dependencies add -pthread, whose macro must match the precompiled header's.
    # Deferring garbage collection until the compiler's heap reaches 1 GiB saves about 5% of its time.
    add_compile_options(-fpch-preprocess -pthread --param=ggc-min-heapsize=1048576)
endif()

add_library(relief_extern_format STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/precompiled/extern_format.cpp)
set_property(TARGET relief_extern_format PROPERTY POSITION_INDEPENDENT_CODE ON)
target_link_libraries(relief_extern_format PRIVATE relief_runtime)

# relief_add_pch(NAME [OPTIONS option...] [HEADERS <header>...] [LIBRARIES lib...]): a precompiled header of the common
# standard headers and HEADERS. GCC accepts it only with the options that it was compiled with, so every target that
# uses it gets OPTIONS too. List no project header: editing one would recompile everything.
function(relief_add_pch name)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "OPTIONS;HEADERS;LIBRARIES")
    set_property(GLOBAL PROPERTY RELIEF_PCH_OPTIONS_${name} ${ARG_OPTIONS})
    if(NOT RELIEF_USE_PCH)
        return()
    endif()
    # Angle brackets keep absolute paths, which would defeat ccache, out of the header that CMake generates.
    set(headers extern_format.hpp algorithm array atomic bit charconv cmath cstdint cstring deque expected filesystem
        functional limits map memory mutex numbers numeric optional ranges set span string string_view tuple
        unordered_map utility variant vector)
    list(TRANSFORM headers REPLACE ".+" "<\\0>")
    set(target relief_pch_${name})
    file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled)
    target_compile_options(${target} PRIVATE ${ARG_OPTIONS})
    target_link_libraries(${target} PRIVATE ${ARG_LIBRARIES})
    target_precompile_headers(${target} PRIVATE ${headers} ${ARG_HEADERS})
endfunction()

# relief_use_pch(TARGET NAME): compiles TARGET with the precompiled header NAME and its options.
function(relief_use_pch target name)
    get_property(options GLOBAL PROPERTY RELIEF_PCH_OPTIONS_${name})
    target_compile_options(${target} PRIVATE ${options})
    if(RELIEF_USE_PCH)
        target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled)
        target_precompile_headers(${target} REUSE_FROM relief_pch_${name})
        target_link_libraries(${target} PRIVATE relief_extern_format)
    endif()
endfunction()

# relief_use_extern_format(TARGET): for a target of one translation unit, where a precompiled header would cost more
# than it saves. It only suppresses the instantiation of std::format's engine.
function(relief_use_extern_format target)
    if(RELIEF_USE_PCH)
        target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/precompiled)
        target_compile_options(${target} PRIVATE "SHELL:-include extern_format.hpp")
        target_link_libraries(${target} PRIVATE relief_extern_format)
    endif()
endfunction()

# relief_set_source_options(SOURCE OPTION...): compiles SOURCE with additional options, and therefore outside its
# target's unity build and without its precompiled header.
function(relief_set_source_options source)
    set(options ${ARGN})
    if(RELIEF_USE_PCH)
        list(APPEND options -include extern_format.hpp)
    endif()
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${options}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# relief_enable_unity_build(TARGET): compiles TARGET's sources in batches, each of which instantiates the templates that
# they share once. Names with internal linkage must then be unique across the target.
function(relief_enable_unity_build target)
    if(RELIEF_FAST_BUILD AND RELIEF_UNITY_BUILD)
        set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24 UNITY_BUILD_RELOCATABLE ON)
    endif()
endfunction()

# relief_runtime lets binaries that GCC 16 builds run on GCC 12's libstdc++.so and libgcc_s.so, which Debian 12 has.
#
# It is a static archive of only the newer symbols, hidden in each binary. Everything else comes from the system's
# shared runtime, so a process has one set of typeinfo, exception state, streams and locale facets, shared with
# OpenEXR, assimp, the graphics driver and the host program. A whole static libstdc++ would duplicate those, and a
# bundled libstdc++.so would shadow a newer one that the driver needs.
add_library(relief_runtime INTERFACE)
if(NOT RELIEF_PORTABLE_RUNTIME OR RELIEF_SANITIZE OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR NOT LINUX)
    return()
endif()

block()
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
        OUTPUT_VARIABLE archive OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(NOT EXISTS "${archive}")
        message(FATAL_ERROR "${CMAKE_CXX_COMPILER} has no libstdc++.a. Install it, or set RELIEF_PORTABLE_RUNTIME=OFF.")
    endif()

    # When scripts/check-runtime reports a symbol, add the member that defines it (see `nm -AC libstdc++.a`), provided
    # that the member holds no state that libstdc++.so also uses. atomic.o holds a table of waiters, so wait() and
    # notify_all() on one std::atomic must be called from the same binary.
    set(member_names atomic floating_from_chars floating_to_chars format format-inst string-inst wstring-inst)
    list(JOIN member_names "|" alternatives)
    execute_process(COMMAND ${CMAKE_AR} t ${archive} OUTPUT_VARIABLE members COMMAND_ERROR_IS_FATAL ANY)
    string(REPLACE "\n" ";" members "${members}")
    # libtool prefixes a member's name if two directories have a source file of that name.
    list(FILTER members INCLUDE REGEX "^(lt[0-9]+-)?(${alternatives})\\.o$")

    set(directory ${PROJECT_BINARY_DIR}/runtime)
    file(MAKE_DIRECTORY ${directory})
    list(TRANSFORM members PREPEND ${directory}/ OUTPUT_VARIABLE objects)
    add_custom_command(OUTPUT ${objects} DEPENDS ${archive} COMMAND ${CMAKE_AR} x ${archive} ${members}
        WORKING_DIRECTORY ${directory} COMMENT "Extracting members of libstdc++.a" VERBATIM)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/runtime/*.cpp)
    add_library(relief_nonshared STATIC EXCLUDE_FROM_ALL ${sources} ${objects})
    set_property(TARGET relief_nonshared PROPERTY POSITION_INDEPENDENT_CODE ON)
    # libgcc.a has only arithmetic routines, such as the bfloat16 conversion of GCC 13; the unwinder stays shared.
    target_link_libraries(relief_nonshared PRIVATE gcc)
    target_link_options(relief_nonshared INTERFACE LINKER:--exclude-libs,librelief_nonshared.a)
    target_link_libraries(relief_runtime INTERFACE relief_nonshared)
endblock()

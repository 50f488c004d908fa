# scripts/races builds this with ThreadSanitizer, and runs it.
add_executable(races EXCLUDE_FROM_ALL races.cpp plain_threads.cpp)
if(NOT TARGET relief_demo)
    add_subdirectory(${PROJECT_SOURCE_DIR}/src/apps/demo demo)
endif()
target_link_libraries(races PRIVATE relief_bake relief_demo)

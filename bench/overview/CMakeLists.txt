target_sources(relief_bench PRIVATE commands_bench.cpp inputs.cpp libraries_bench.cpp)
add_dependencies(relief_bench relief_python)

# The system's Python has Debian's NumPy, and one that comes before it on the PATH may not.
set(Python_ROOT_DIR /usr CACHE PATH "The Python installation prefix, unless Python_EXECUTABLE is set")
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

# build/python holds the whole package, for the tests and benchmarks to import.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/relief)
Python_add_library(relief_python MODULE WITH_SOABI EXCLUDE_FROM_ALL module.cpp)
set_target_properties(relief_python PROPERTIES OUTPUT_NAME _native CXX_VISIBILITY_PRESET hidden)
target_compile_options(relief_python PRIVATE -O1)
target_link_libraries(relief_python PRIVATE relief_c_api relief_material pybind11::headers)
target_link_options(relief_python PRIVATE LINKER:--exclude-libs,ALL)
configure_file(${PROJECT_SOURCE_DIR}/python/relief/__init__.py relief/__init__.py COPYONLY)

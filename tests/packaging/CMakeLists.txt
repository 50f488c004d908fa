find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
add_test(NAME run_script COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run_script_test.py)
if(TARGET relief_nonshared)
    add_test(NAME runtime
        COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/runtime_test.py ${PROJECT_BINARY_DIR})
    add_dependencies(relief_tests relief_installed relief_python)
endif()

# relief_embed(TARGET FUNCTION DIRECTORY): compiles the files under DIRECTORY into TARGET, returned by
# `const EmbeddedFiles& relief::FUNCTION()` (base/embedded.hpp). In script mode, this file generates that source.
if(CMAKE_SCRIPT_MODE_FILE)
    file(GLOB_RECURSE names RELATIVE ${DIRECTORY} ${DIRECTORY}/*)
    set(entries "")
    foreach(name IN LISTS names)
        file(READ ${DIRECTORY}/${name} bytes HEX)
        string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
        string(APPEND entries "{\"${name}\", \"${bytes}\"sv},\n")
    endforeach()
    file(WRITE ${OUTPUT} "#include \"base/embedded.hpp\"\nusing namespace std::literals;\nnamespace relief {\n"
        "const EmbeddedFiles& ${FUNCTION}() {\nstatic const EmbeddedFiles files{\n${entries}};\nreturn files;\n}\n}\n")
    return()
endif()

function(relief_embed target function directory)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${directory}/*)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
    add_custom_command(OUTPUT ${output} DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${directory} -DFUNCTION=${function} -DOUTPUT=${output}
                -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        COMMENT "Embedding ${function}" VERBATIM)
    target_sources(${target} PRIVATE ${output})
endfunction()

find_package(glm REQUIRED)
relief_library(export
    PUBLIC relief_base relief_material glm::glm
    PRIVATE relief_image relief_heightfield relief_bake relief_shader_sources relief_page)
relief_embed(relief_export engine_templates ${PROJECT_SOURCE_DIR}/engines)

# The preview page embeds three.js. It is fetched when this library is built, so that no other target needs npm.
set(RELIEF_THREE_JS "" CACHE PATH "An unpacked three.js package to embed, instead of the one that npm would fetch")
set(three ${CMAKE_CURRENT_BINARY_DIR}/three_js_files.cpp)
add_custom_command(OUTPUT ${three} DEPENDS fetch_three.cmake ${PROJECT_SOURCE_DIR}/package-lock.json
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DPACKAGE=${RELIEF_THREE_JS} -DOUTPUT=${three}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/fetch_three.cmake
    COMMENT "Embedding three.js" VERBATIM)
target_sources(relief_export PRIVATE ${three})

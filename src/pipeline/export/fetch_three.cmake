# Writes OUTPUT, which embeds the parts of three.js that the preview page needs, from PACKAGE or else from the version
# that ROOT/package-lock.json pins. Only the preview page depends on them, so a failure is a warning.
set(work_directory ${OUTPUT}.work)
file(REMOVE_RECURSE ${work_directory})
file(MAKE_DIRECTORY ${work_directory}/files)
if(NOT PACKAGE)
    set(PACKAGE ${work_directory}/node_modules/three)
    file(COPY ${ROOT}/package.json ${ROOT}/package-lock.json DESTINATION ${work_directory})
    execute_process(COMMAND npm ci --omit=dev --ignore-scripts --prefer-offline --no-audit --no-fund --fetch-retries=0
        WORKING_DIRECTORY ${work_directory} TIMEOUT 180 RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE error_output)
endif()
if(status)
    message(WARNING "Exports to three.js will have no preview page, because `npm ci` failed: ${status}\n${error_output}"
        "To try again, delete ${OUTPUT}")
else()
    file(COPY_FILE ${PACKAGE}/LICENSE ${OUTPUT}.license)
    file(COPY ${PACKAGE}/LICENSE ${PACKAGE}/build/three.core.js ${PACKAGE}/build/three.module.js
        ${PACKAGE}/examples/jsm/controls/OrbitControls.js DESTINATION ${work_directory}/files)
endif()

set(DIRECTORY ${work_directory}/files)
set(FUNCTION three_js_files)
include(${ROOT}/cmake/Embed.cmake)
file(REMOVE_RECURSE ${work_directory})
